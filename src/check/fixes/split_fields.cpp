#include "check/fixes/array_web.hpp"
#include "check/fixes/places.hpp"
#include "check/flow/effects.hpp"

namespace check {

using namespace clang;

namespace {

// The header lists the fields of these.
bool is_listed_vector_type(const RecordDecl& record) {
  return llvm::is_contained({"float3", "float4", "double3", "int3", "int4"}, record_name(record));
}

// A file that only declares the struct may still hold pointers to it.
const RecordDecl* declared_struct(const Program& program, StringRef name) {
  const DeclContext* scope = program.context.getTranslationUnitDecl();
  const RecordDecl* found = nullptr;
  for (const StringRef part : llvm::split(name, "::")) {
    const auto named =
        scope != nullptr ? scope->lookup(&program.context.Idents.get(part)) : DeclContextLookupResult();
    scope = named.find_first<NamespaceDecl>();
    found = named.find_first<RecordDecl>();
  }
  return found;
}

std::string why_no_columns(const Program& program, const RecordDecl& record) {
  const auto* known = dyn_cast<CXXRecordDecl>(&record);
  if (known == nullptr) return "is compiled as C in " + display_path(program.request.unit.file);
  if (&as_written(record) != &record || !record.getDeclContext()->isFileContext())
    return "is a template, or is defined in a class, a function or extern \"C\"";
  if (record.isUnion() || known->getNumBases() != 0 || !known->isTriviallyCopyable() ||
      !known->isStandardLayout() || record.hasAttr<PackedAttr>() || record.hasAttr<MaxFieldAlignmentAttr>())
    return "is a union, is packed, or has a base class or a copy of its own";
  const auto is_unfit = [&](const FieldDecl* field) {
    return field->isBitField() || plain_name(*field).empty() || field->getAccess() != AS_public ||
           field->isMutable() || field->hasAttr<PackedAttr>() || field->getType()->isIncompleteType() ||
           program.context.getBaseElementType(field->getType()).hasQualifiers();
  };
  return llvm::any_of(record.fields(), is_unfit)
             ? "has a field that is private, constant, unnamed or a bit-field"
             : "";
}

// Another configuration might have other fields than those in the list. The bodies of functions have none.
bool may_choose_fields(const Program& program, const RecordDecl& record) {
  SourceLocation from = record.getBraceRange().getBegin();
  for (const Decl* member : record.decls()) {
    const FunctionDecl* function = member->getAsFunction();
    if (function == nullptr || function->isImplicit() || !function->doesThisDeclarationHaveABody()) continue;
    if (may_hide_code(program, {from, function->getLocation()})) return true;
    from = function->getEndLoc();
  }
  return may_hide_code(program, {from, record.getBraceRange().getEnd()});
}

struct FieldChoice {
  std::string directive;
  std::vector<std::string> fields;
};

// The fields in each branch of the one #if among plain declarations. Empty for any other body.
std::vector<FieldChoice> field_choices(const std::string& body) {
  const std::vector<RawToken> tokens = raw_tokens(body);
  std::vector<std::string> before;
  std::vector<FieldChoice> choices;
  bool has_ended = false;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Mention word{tokens, i};
    if (word.at(0) == "#") {
      const StringRef name = word.at(1);
      const StringRef line = StringRef(body).drop_front(tokens[i].offset).split('\n').first.rtrim();
      if (has_ended || name.starts_with("if") != choices.empty() || line.ends_with("\\") ||
          (line.contains("/*") && !line.contains("*/")))
        return {};
      has_ended = name == "endif";
      if (!has_ended) choices.push_back({line.str(), before});
      if (has_ended && !StringRef(choices.back().directive).contains("else"))
        choices.push_back({"#else", before});
      if (!has_ended && !name.starts_with("if") && !name.starts_with("el")) return {};
    } else if (!tokens[i].directive.empty()) {
      continue;
    } else if (word.at(0) == "[") {
      i += static_cast<std::size_t>(word.closing(0));
    } else if (llvm::is_contained({"(", "{", "=", ":", "<", "static", "const", "typedef"}, word.at(0))) {
      return {};
    } else if (tokens[i].is_word && llvm::is_contained({",", ";", "["}, word.at(1))) {
      if (choices.empty()) before.push_back(word.at(0).str());
      for (FieldChoice& choice : choices) {
        if (has_ended || &choice == &choices.back()) choice.fields.push_back(word.at(0).str());
      }
    }
  }
  return choices;
}

// The list of fields follows the struct's definition.
void list_columns(const Program& program, const RecordDecl& record, FixPlan& plan) {
  const std::string place = program.place_name(record.getLocation());
  if (const std::string reason = why_no_columns(program, record); !reason.empty())
    return plan.refuse(place + " " + reason);
  const TypedefNameDecl* alias = record.getTypedefNameForAnonDecl();
  if (!is_written_out(record.getBraceRange())) return plan.refuse(place + " declares it by a macro");
  const StringRef text = file_text(program, record.getBraceRange().getEnd());
  const std::string name = alias != nullptr ? alias->getNameAsString() : record.getNameAsString();
  if (text.contains("ALIGNED_COLUMNS(" + name + ",")) return;
  const SourceLocation start = program.manager.getExpansionLoc(
      (alias != nullptr ? cast<Decl>(*alias) : cast<Decl>(record)).getBeginLoc());
  const std::size_t end = text.find(';', program.manager.getFileOffset(record.getBraceRange().getEnd())) + 1;
  const StringRef rest = text.drop_front(end).take_until([](char c) { return c == '\r' || c == '\n'; });
  const std::string line_break = break_before(program, start);
  std::vector<std::string> fields;
  for (const FieldDecl* field : record.fields()) fields.push_back(field->getNameAsString());
  std::vector<FieldChoice> choices{{"", fields}};
  if (may_choose_fields(program, record)) choices = field_choices(program.text(record.getBraceRange()).str());
  if (!llvm::is_contained(llvm::map_range(choices, std::mem_fn(&FieldChoice::fields)), fields))
    return plan.refuse(place + " chooses its fields with more than a plain #if");
  std::string lists;
  for (const FieldChoice& choice : choices) {
    if (!choice.directive.empty()) lists += with_line_ends_of(text, "\n") + choice.directive;
    lists += fmt::format("{}ALIGNED_COLUMNS({}, ", line_break, name);
    constexpr std::size_t longest_line = 100;
    for (const std::string& field : choice.fields) {
      if (lists.size() - lists.rfind('\n') + field.size() > longest_line)
        lists += line_break + "                ";
      lists += "(" + field + ")";
    }
    lists += ");";
  }
  if (choices.size() > 1) lists += with_line_ends_of(text, "\n#endif");
  const bool ends_line = rest.trim().empty() || rest.trim().starts_with("//");
  if (choices.size() > 1 && !ends_line) lists += line_break;
  plan.edits.insert({program.locate(start).file, end + (ends_line ? rest.size() : 0), 0, lists});
  add_include(program, start, "aligned/soa_ptr.hpp", plan.edits);
  plan.conditions.emplace_back([place, file = program.locate(start).file](const ProjectFacts& facts) {
    const std::string in_c = facts.unseen.c_file_with(file);
    return in_c.empty() ? "" : place + " is compiled as C in " + display_path(in_c);
  });
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> cells_of(const RecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  std::vector<std::pair<std::uint64_t, std::uint64_t>> cells;
  for (const FieldDecl* field : record.fields()) {
    const std::uint64_t first = context.getFieldOffset(field) / 8,
                        size = context.getTypeSize(context.getBaseElementType(field->getType())) / 8;
    for (std::uint64_t at = 0; at < context.getTypeSize(field->getType()) / 8; at += size)
      cells.emplace_back(first + at, size);
  }
  return cells;
}

}  // namespace

void plan_fix(const Program& program, const common::SplitFields& fix, FixPlan& plan) {
  const std::vector<const RecordDecl*> defined = find_struct(program, fix, plan);
  const RecordDecl* record = defined.empty() ? declared_struct(program, fix.type) : defined.front();
  plan.is_found = false;
  if (!fix.type.empty()) plan.if_never_found = "its lines do not index a pointer to " + fix.type;
  if (record == nullptr) return;
  if (record->getDefinition() != nullptr) record = record->getDefinition();
  if (!defined.empty()) {
    list_columns(program, *record, plan);
  } else if (record->isCompleteDefinition() && !is_listed_vector_type(*record)) {
    return plan.refuse(program.sources.is_users(*record)
                           ? program.place_name(record->getLocation()) + " defines it a second time"
                           : "its definition is in none of the project's own files");
  }
  if (record->isCompleteDefinition() && is_profiled_view(program)) {
    plan.completions.emplace_back([cells = cells_of(*record)](const ProjectFacts& /*facts*/, FixPlan& whole) {
      whole.gathered.of<common::BufferChange>().fields = cells;
    });
  }
  const auto rewrite = [](const ArrayWeb& web, const HolderKeys& array, FixPlan& whole,
                          HolderKeys& to_retype) {
    common::BufferChange change = web.change_of(array);
    change.kind = common::BufferChange::Kind::split;
    change.fields = whole.gathered.of<common::BufferChange>().fields;
    whole.buffer_changes.insert(change);
    to_retype.insert(array.begin(), array.end());
    return std::string();
  };
  plan_arrays(program, fix, record, {rewrite, ArrayLayout::columns}, plan);
}

}  // namespace check
