#include "check/fixes/struct_conditions.hpp"

#include <llvm/ADT/StringExtras.h>

#include "check/core/source_text.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/known_functions.hpp"
#include "check/flow/symbols.hpp"
#include "check/output/suppression.hpp"

namespace check {

using namespace clang;

namespace {

// Debug information and Clang spell a name with different spaces, and only one shows unnamed namespaces.
std::string comparable_name(StringRef name) {
  std::string text = llvm::join(llvm::split(name, "(anonymous namespace)::"), "");
  std::erase(text, ' ');
  return text;
}

bool is_same_on_every_platform(QualType type) {
  const RecordDecl* record = record_of(type);
  if (record == nullptr) {
    const auto* number = type->getBaseElementTypeUnsafe()->getAs<BuiltinType>();
    using enum BuiltinType::Kind;
    return number != nullptr &&
           !llvm::is_contained({Long, ULong, LongDouble, WChar_S, WChar_U}, number->getKind());
  }
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  return (derived == nullptr || (derived->getNumBases() == 0 && !derived->isPolymorphic())) &&
         llvm::all_of(record->fields(), [](const FieldDecl* field) {
           return !field->isBitField() && is_same_on_every_platform(field->getType());
         });
}

// The text that decides the layout of a struct and of those that hold it.
struct DefiningText {
  std::set<Name> definitions;  // any word in them
  std::vector<Region> bodies;  // of their functions
  std::set<std::string> words;

  void add(const Program& program, const RecordDecl& record) {
    if (!program.sources.is_users(record)) return;
    const RecordDecl& written = as_written(record);
    if (!definitions.insert({"", region_of(program, written.getSourceRange())}).second) return;
    for (const Decl* member : written.decls()) {
      const FunctionDecl* function = member->getAsFunction();
      if (function != nullptr && !function->isImplicit() && function->doesThisDeclarationHaveABody() &&
          function->getBody())
        bodies.push_back(region_of(program, function->getBody()->getSourceRange()));
      if (isa<FieldDecl>(member)) add_words(program, *cast<FieldDecl>(member));
    }
    for (QualType part : parts_of(record)) {
      for (part = program.context.getBaseElementType(part); const auto* alias = part->getAs<TypedefType>();
           part = program.context.getBaseElementType(alias->desugar())) {
        if (program.sources.is_users(*alias->getDecl()) && record_of(part) == nullptr)
          add_words(program, *alias->getDecl());
      }
      if (const RecordDecl* inner = record_of(part)) add(program, *inner);
    }
  }

 private:
  void add_words(const Program& program, const NamedDecl& declaration) {
    for (const RawToken& token : raw_tokens(program.text(declaration.getSourceRange()))) {
      const auto* field = dyn_cast<FieldDecl>(&declaration);
      const bool is_own_name =
          field != nullptr &&
          llvm::is_contained(llvm::map_range(field->getParent()->fields(),
                                             [](const FieldDecl* each) { return plain_name(*each); }),
                             token.text);
      if (token.is_word && !is_own_name &&
          !program.context.Idents.get(token.text).isKeyword(program.context.getLangOpts()))
        words.insert(token.text.str());
    }
  }
};

bool is_being_defined(const Mention& word) {
  std::ptrdiff_t start = 0;
  while (!word.at(start - 1).empty() && !llvm::is_contained({";", "{", "typedef"}, word.at(start))) --start;
  const bool is_constant =
      word.at(1) == "=" && !llvm::is_contained({".", "->", ";", "{", "}", ")"}, word.at(-1));
  return llvm::is_contained({"define", "using"}, word.at(-1)) || is_constant ||
         (word.at(start) == "typedef" && llvm::is_contained({";", "[", ","}, word.at(1))) ||
         (llvm::is_contained({"struct", "class", "union"}, word.at(-1)) && word.at(1) == "{");
}

std::string unseen_definition(const ProjectFacts& facts, const Region& subject, const DefiningText& text) {
  const auto is_in_a_function = [&](const Name& name, const Mention& word) {
    return word.at(0) != "this" && llvm::any_of(text.bodies, [&](const Region& body) {
             return body.covers(name.scope.file, word.tokens[word.index].offset);
           });
  };
  std::string within = facts.unseen.obstacle({subject, {}, text.definitions, is_in_a_function});
  if (!within.empty()) return within;
  std::set<Name> names;
  for (const std::string& word : facts.unseen.with_expansions(text.words)) names.insert({word});
  return facts.unseen.obstacle(
      {subject, {}, names, [](const Name&, const Mention& word) { return !is_being_defined(word); }});
}

bool has_address_taken(const Mention& word) {
  std::ptrdiff_t before = -1;
  while (word.at(before) == "." || word.at(before) == "->") before -= 2;
  while (word.at(before) == "(") --before;
  return word.at(before) == "&";
}

// As in `all[i].mass`, which means the same in any layout.
bool only_names_a_field(const Mention& word) {
  std::ptrdiff_t next = 1;
  while (word.at(next) == "[") next = word.closing(next) + 1;
  return (word.at(next) == "." || word.at(next) == "->") && word.at(next + 2) != "(" &&
         !has_address_taken(word);
}

// It is indexed, called, or given to a function that cannot make it point elsewhere.
bool cannot_be_redirected(const Mention& word) {
  const bool is_argument =
      known_function(word.enclosing_call()) != nullptr && llvm::is_contained({",", ")"}, word.at(1));
  return !has_address_taken(word) && (is_argument || llvm::is_contained({"[", "->", "."}, word.at(1)));
}

std::string unseen_use(const ProjectFacts& facts, const Region& subject, const std::string& family,
                       Exposure::To side) {
  const PointerGraph& pointers = facts.pointers;
  const bool for_order = side == Exposure::To::order;
  std::vector<Node> converted;
  for (const PointerUse& use : pointers.uses) {
    if (use.kind == PointerUse::Kind::cast && use.type->holds.contains(family))
      converted.push_back(use.value);
  }
  const std::set<Node> feeding = pointers.sources_of(converted);
  const auto is_ours = [&](const auto& value) { return value.first->type->holds.contains(family); };
  std::set<Name> types, typed, untyped;
  for (const auto& [word, type] : facts.type_names) {
    if (!word.empty() && (for_order ? type->reaches : type->holds).contains(family)) types.insert({word});
    if (!word.empty() && !type->is_record && type->reaches.contains(family)) types.insert({word});
  }
  for (const auto& [key, object] : pointers.objects()) {
    const bool is_typed = object.type->reaches.contains(family);
    if (!is_typed && !feeding.contains(object.contents) &&
        !(for_order && llvm::any_of(pointers[object.contents], is_ours)))
      continue;
    for (const Name& name : object.names) {
      if (!name.word.empty() && (for_order || !is_typed || !object.type->is_record))
        (is_typed ? typed : untyped).insert(name);
    }
  }
  // Files without a main are a library, whose callers may declare the struct again.
  std::set<std::string> linked_by;
  for (const Name& name : pointers.has_main() ? std::set<Name>() : typed) {
    if (name.scope.file.empty()) linked_by.insert(name.word);
  }
  const std::array<UnseenCode::Search, 3> searches{
      {{subject, linked_by, types,
        [&](const Name&, const Mention& word) {
          return !for_order && word.at(-2) == "sizeof" && word.at(1) == ")";
        }},
       {subject,
        {},
        typed,
        [&](const Name&, const Mention& word) {
          return for_order ? only_names_a_field(word) : word.at(1) == "(" || cannot_be_redirected(word);
        }},
       {subject, {}, untyped, [&](const Name&, const Mention& word) {
          return !for_order && word.at(1) != "[" && cannot_be_redirected(word);
        }}}};
  for (const UnseenCode::Search& search : searches) {
    if (std::string found = facts.unseen.obstacle(search); !found.empty()) return found;
  }
  return "";
}

std::string second_definition(const ProjectFacts& facts, const std::string& family, const Location& ours) {
  const auto [first, last] = facts.definitions.equal_range(family);
  const auto all = llvm::make_second_range(llvm::make_range(first, last));
  const bool is_beside_main =
      llvm::any_of(all, [&](const auto& each) { return each.place == ours && each.beside_main; });
  FirstObstacle obstacle;
  for (const ProjectFacts::Definition& other : all) {
    // Two files that each have a main are two programs.
    if (other.place.file != ours.file && !(is_beside_main && other.beside_main))
      obstacle.note(other.place, "defines it a second time");
  }
  return obstacle.text();
}

std::string exposure_of(const ProjectFacts& facts, const std::string& family, Exposure::To side) {
  FirstObstacle obstacle;
  for (const Exposure& exposure : facts.pointers.exposures) {
    if ((exposure.to == side || exposure.to == Exposure::To::both) &&
        (exposure.type == nullptr || exposure.type->reaches.contains(family)) &&
        facts.pointers.happens(exposure.only_if))
      obstacle.note(exposure.place, exposure.what);
  }
  return obstacle.text();
}

bool is_marked_ignore(const Location& definition) {
  Outcome outcome{.findings = {{.where = definition, .rule = "under-aligned"}}};
  apply_suppressions(outcome);
  return outcome.findings.empty();
}

}  // namespace

void FirstObstacle::note(const Location& place, const std::string& what) {
  first_ = std::min(first_.value_or(Remark{place, what}), Remark{place, what});
}

std::vector<const RecordDecl*> find_struct(const Program& program, const common::OnStruct& fix,
                                           FixPlan& plan) {
  plan.reaches_every_file = true;
  plan.if_never_found = fix.type.empty() ? "the profile does not name it; build with -lineinfo -g"
                                         : "its definition is in none of the project's own files";
  const std::string wanted = comparable_name(fix.type);
  std::vector<const RecordDecl*> named, placed;
  for (const RecordDecl* record : program.records) {
    const RecordDecl* written = &as_written(*record);
    if (!fix.definition.file.empty() && program.locate(written->getLocation()).file != fix.definition.file)
      continue;
    if (comparable_name(record_name(*record)) == wanted) named.push_back(record);
    if (placed.empty() && size_in_bytes(*record) == fix.size &&
        covers_any(program, {written->getBeginLoc(), written->getBraceRange().getBegin()}, fix.definition))
      placed.push_back(record);
  }
  plan.is_found |= !named.empty() || !placed.empty();
  // The name may be an alias, or spell a template's arguments in another way.
  return named.empty() ? placed : named;
}

void require_all_uses_known(const Program& program, const RecordDecl& record, Exposure::To side,
                            FixPlan& plan) {
  const Location place = program.locate(as_written(record).getLocation());
  if (is_marked_ignore(place)) plan.refuse(line_of(place) + " has an 'aligned-check: ignore' comment");
  DefiningText text;
  for (const RecordDecl* holder : program.records) {
    if (!contains(*holder, record)) continue;
    text.add(program, *holder);
    plan.depends_on_platform |= !is_same_on_every_platform(program.context.getRecordType(holder));
  }
  plan.conditions.emplace_back(
      [=, family = family_of(record),
       subject = region_of(program, as_written(record).getSourceRange())](const ProjectFacts& facts) {
        std::string obstacle = second_definition(facts, family, place);
        if (obstacle.empty()) obstacle = exposure_of(facts, family, side);
        if (obstacle.empty()) obstacle = unseen_definition(facts, subject, text);
        return obstacle.empty() ? unseen_use(facts, subject, family, side) : obstacle;
      });
}

}  // namespace check
