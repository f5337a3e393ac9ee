#include "check/fixes/defining_text.hpp"

#include "check/flow/ranges.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

bool is_being_defined(const Mention& word) {
  std::ptrdiff_t start = 0;
  while (!word.at(start - 1).empty() && !llvm::is_contained({";", "{", "typedef"}, word.at(start))) --start;
  const bool is_constant =
      word.at(1) == "=" && !llvm::is_contained({".", "->", ";", "{", "}", ")"}, word.at(-1));
  return llvm::is_contained({"define", "using"}, word.at(-1)) || is_constant ||
         (word.at(start) == "typedef" && llvm::is_contained({";", "[", ","}, word.at(1))) ||
         (llvm::is_contained({"struct", "class", "union"}, word.at(-1)) && word.at(1) == "{");
}

// Numbers of one size have one alignment, so a test of the size tells all. A struct of that size might not.
bool is_defined_as_number(const Mention& word) {
  static const llvm::Regex numeric(
      "^(typedef|using|define|static|const|constexpr|enum|(un)?signed|char|short|int|long|float|double|size_"
      "t|"
      "_*(nv_)?(half|bfloat16)|u?int[0-9]+_t|std)$");
  const StringRef directive = word.tokens[word.index].directive;
  const auto is_within = [&](std::ptrdiff_t distance) {
    return !word.at(distance).empty() && word.at(distance) != ";" &&
           word.tokens[word.index + static_cast<std::size_t>(distance)].directive.data() == directive.data();
  };
  std::ptrdiff_t distance = 0;
  while (is_within(distance - 1)) --distance;
  for (; is_within(distance); ++distance) {
    const RawToken& token = word.tokens[word.index + static_cast<std::size_t>(distance)];
    if (distance != 0 && token.is_word && !numeric.match(token.text)) return false;
  }
  return true;
}

void add_words_of(const Program& program, StringRef written, std::set<std::string>& words) {
  const std::string text = written.str();
  for (const RawToken& token : raw_tokens(text)) {
    if (token.is_word && !program.context.Idents.get(token.text).isKeyword(program.context.getLangOpts()))
      words.insert(token.text.str());
  }
}

}  // namespace

std::string scalar_type_text(const Program& program, const FieldDecl& field) {
  if (field.getTypeSourceInfo() == nullptr) return "";
  TypeLoc type = field.getTypeSourceInfo()->getTypeLoc();
  while (const auto array = type.getUnqualifiedLoc().getAs<ArrayTypeLoc>()) type = array.getElementLoc();
  const bool is_number = !field.isBitField() && type.getType()->isArithmeticType();
  return is_number ? program.text(type.getSourceRange()).str() : "";
}

DefiningText::DefiningText(const Program& program, const RecordDecl& record)
    : subject_(region_of(program, as_written(record).getSourceRange())) {
  for (const RecordDecl* holder : program.records) {
    if (contains(*holder, record)) add(program, *holder);
  }
}

void DefiningText::add(const Program& program, const RecordDecl& record) {
  if (!program.sources.is_users(record)) return;
  const RecordDecl& written = as_written(record);
  if (!definitions_.insert({"", region_of(program, written.getSourceRange())}).second) return;
  for (const Decl* member : written.decls()) {
    const FunctionDecl* function = member->getAsFunction();
    if (function != nullptr && !function->isImplicit() && function->doesThisDeclarationHaveABody() &&
        function->getBody())
      bodies_.push_back(region_of(program, function->getBody()->getSourceRange()));
    if (isa<FieldDecl>(member)) add_field(program, *cast<FieldDecl>(member));
  }
  for (QualType part : parts_of(record)) {
    const auto field =
        llvm::find_if(written.fields(), [&](const FieldDecl* each) { return each->getType() == part; });
    const std::string type = field != written.field_end() ? scalar_type_text(program, **field) : "";
    const std::string test =
        type.empty() ? ""
                     : fmt::format("sizeof({}) == {}", type,
                                   program.context.getTypeSize(program.context.getBaseElementType(part)) / 8);
    // Every word of the aliases that the type goes through counts too.
    for (part = program.context.getBaseElementType(part); const auto* alias = part->getAs<TypedefType>();
         part = program.context.getBaseElementType(alias->desugar())) {
      if (program.sources.is_users(*alias->getDecl()) && record_of(part) == nullptr)
        add_words_of(program, program.text(alias->getDecl()->getSourceRange()), words_[test]);
    }
    if (const RecordDecl* inner = record_of(part)) add(program, *inner);
  }
}

void DefiningText::add_field(const Program& program, const FieldDecl& field) {
  std::set<std::string> words;
  add_words_of(program, program.text(field.getSourceRange()), words);
  for (const FieldDecl* each : field.getParent()->fields()) words.erase(plain_name(*each).str());
  const auto cover = [&](StringRef text, const std::string& test) {
    add_words_of(program, text, words_[test]);
    for (const std::string& word : words_[test]) words.erase(word);
  };
  if (const std::string type = scalar_type_text(program, field); !type.empty())
    cover(type,
          fmt::format("sizeof({}) == {}", type,
                      program.context.getTypeSize(program.context.getBaseElementType(field.getType())) / 8));
  const TypeSourceInfo* written = field.getTypeSourceInfo();
  for (auto array = written != nullptr ? written->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>()
                                       : ArrayTypeLoc();
       array; array = array.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>()) {
    const std::optional<double> length = constant_value(array.getSizeExpr(), program.context);
    if (!length || !array.getLBracketLoc().isFileID()) continue;
    const StringRef text = program.text(array.getSizeExpr()->getSourceRange());
    cover(text, fmt::format("({}) == {}", text.str(), *length));
  }
  words_[""].merge(words);
}

std::string DefiningText::redefinition(const ProjectFacts& facts, const std::set<std::string>& words,
                                       bool allows_numbers) const {
  std::set<Name> names;
  for (const std::string& word : facts.unseen.with_expansions(words)) names.insert({word});
  return facts.unseen.obstacle({subject_, {}, names, [&](const Name& name, const Mention& word) {
                                  // The search adds the macros that expand to these names, and no layout
                                  // depends on those.
                                  return !names.contains(name) || !is_being_defined(word) ||
                                         (allows_numbers && is_defined_as_number(word));
                                }});
}

bool DefiningText::is_in_a_function(const Name& definition, const Mention& word) const {
  return word.at(0) != "this" && llvm::any_of(bodies_, [&](const Region& body) {
           return body.covers(definition.scope.file, word.tokens[word.index].offset);
         });
}

std::set<std::string> DefiningText::other_branches(const ProjectFacts& facts) const {
  std::set<std::string> conditions;
  const auto note = [&](const Name& definition, const Mention& word) {
    std::set<std::string> words;
    const std::string condition = word.condition.str();
    for (const RawToken& token : raw_tokens(condition)) words.insert(token.text.str());
    // The passes of one build must agree on the alignment.
    const auto tells_passes_apart = [](StringRef name) {
      return name.starts_with("__CUDA") || name.starts_with("__NV") || name == "__cplusplus";
    };
    if (word.branch_start > subject_.begin && !is_in_a_function(definition, word) &&
        llvm::none_of(facts.unseen.with_expansions(words), tells_passes_apart))
      conditions.insert(condition);
    return true;
  };
  facts.unseen.obstacle({subject_, {}, {{"", subject_}}, note});
  return conditions;
}

std::string DefiningText::unseen_definition(const ProjectFacts& facts, bool is_tested) const {
  std::string obstacle = facts.unseen.obstacle({subject_,
                                                {},
                                                definitions_,
                                                std::bind_front(&DefiningText::is_in_a_function, this),
                                                is_tested ? other_branches(facts) : std::set<std::string>()});
  for (const auto& [test, words] : words_) {
    if (obstacle.empty() && !words.empty()) obstacle = redefinition(facts, words, is_tested && !test.empty());
  }
  return obstacle;
}

std::vector<std::string> DefiningText::tests_of_this_configuration(const ProjectFacts& facts) const {
  std::vector<std::string> tests;
  for (const auto& [test, words] : words_) {
    if (!test.empty() && !words.empty() && !redefinition(facts, words, false).empty()) tests.push_back(test);
  }
  return tests;
}

}  // namespace check
