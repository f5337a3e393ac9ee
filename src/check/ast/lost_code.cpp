#include "check/ast/lost_code.hpp"

namespace check {

using namespace clang;

namespace {

bool is_damaged(const Stmt& statement) {
  if (const auto* expression = dyn_cast<Expr>(&statement)) return expression->containsErrors();
  const auto* declarations = dyn_cast<DeclStmt>(&statement);
  return declarations != nullptr && llvm::any_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl));
}

bool has_pointer_cast(ArrayRef<StringRef> words) {
  return std::ranges::adjacent_find(words, [](StringRef word, StringRef next) {
           return word == "reinterpret_cast" || (word == "*" && (next == ")" || next == ">"));
         }) != words.end();
}

bool lives_on_gpu(const Decl& declaration) {
  return llvm::any_of(std::array{"global", "device", "constant", "managed"},
                      [&](StringRef space) { return is_marked(declaration, space); });
}

// The name under which others depend on the size of a declaration's type, or on its value.
std::vector<StringRef> names_given_by(const Decl& declaration) {
  if (const auto* field = dyn_cast<FieldDecl>(&declaration)) return names_given_by(*field->getParent());
  const auto* named = dyn_cast<NamedDecl>(&declaration);
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (named == nullptr || (variable != nullptr && !variable->getType().isConstQualified())) return {};
  std::vector<StringRef> names{plain_name(*named)};
  if (const auto* tag = dyn_cast<TagDecl>(named); tag != nullptr && tag->getTypedefNameForAnonDecl())
    names.push_back(plain_name(*tag->getTypedefNameForAnonDecl()));
  if (const auto* enumeration = dyn_cast<EnumDecl>(named)) {
    for (const EnumConstantDecl* constant : enumeration->enumerators())
      names.push_back(plain_name(*constant));
  }
  const auto* outer = dyn_cast<RecordDecl>(declaration.getDeclContext());
  if (outer != nullptr && names.front().empty()) llvm::append_range(names, names_given_by(*outer));
  return names;
}

}  // namespace

LostCode::LostCode(const Program& program, ArrayRef<SourceLocation> errors)
    : program_(program), outline_(program), mentions_(program, outline_) {
  for (const SourceLocation place : errors) errors_.push_back(outline_.span_at(place));
}

bool LostCode::holds_error(const Span& span) const {
  return llvm::any_of(errors_, [&](const Span& error) { return span.contains(error); });
}

void LostCode::find_sound_statements(const Stmt* statement, std::vector<Span>& sound) const {
  if (statement == nullptr) return;
  const bool from_one_macro =
      statement->getBeginLoc().isMacroID() &&
      outline_.span_at(statement->getBeginLoc()).begin == outline_.span_at(statement->getEndLoc()).begin;
  if (!isa<Expr, DeclStmt, AsmStmt>(statement) && !from_one_macro) {
    for (const Stmt* child : statement->children()) find_sound_statements(child, sound);
    return;
  }
  const Span span = outline_.span_of(statement->getSourceRange());
  if (!holds_error(span) && !holds_statement(statement, is_damaged)) sound.push_back(span);
}

// A template whose instantiation failed is missing from the list of device functions.
bool LostCode::runs_on_gpu(const FunctionDecl& function) const {
  if (program_.request.view.pass != Pass::device) return false;
  return is_kernel(function) || (function.isTemplated() && is_marked(function, "device")) ||
         llvm::any_of(program_.device_functions, [&](const FunctionDecl* reached) {
           return as_written(*reached).getCanonicalDecl() == function.getCanonicalDecl();
         });
}

bool LostCode::words_matter(const Words& words, const FunctionDecl* function) {
  for (const auto& word : mentions_.expanded(words)) words_.insert(word.getKey());
  if (function != nullptr && mentions_.leads_to_gpu(*function) && has_pointer_cast(words)) return true;
  return mentions_.in(words, function).could_change_a_finding();
}

bool LostCode::body_matters(const FunctionDecl& function) {
  if (const auto known = bodies_.find(&function); known != bodies_.end()) return known->second;
  const Span whole = outline_.span_of(function.getSourceRange());
  const Stmt* body = function.doesThisDeclarationHaveABody() ? function.getBody() : nullptr;
  if (!holds_error(whole) && !holds_statement(body, is_damaged) && !names_broken(whole)) return false;
  // Every rule but one reads all of device code, and only in the device pass.
  if (runs_on_gpu(function)) return true;
  if (is_kernel(function) || is_device_only(function)) return false;

  std::vector<Span> sound;
  // One error drops the whole body of an instantiation.
  if (!function.isTemplated() && !function.isInvalidDecl()) find_sound_statements(body, sound);
  std::erase_if(sound, [&](const Span& span) { return span.file != whole.file || names_broken(span); });
  std::ranges::sort(sound, {}, &Span::begin);
  sound.push_back({whole.file, whole.end, whole.end});
  const bool head_is_sound = body != nullptr && !function.isTemplated() && !function.isInvalidDecl();
  unsigned from = head_is_sound ? outline_.span_at(body->getBeginLoc()).begin : whole.begin;
  Words lost;
  for (const Span& span : sound) {
    if (from < span.begin) llvm::append_range(lost, outline_.words({whole.file, from, span.begin}));
    from = std::max(from, span.end);
  }
  return bodies_[&function] = words_matter(lost, &function);
}

bool LostCode::is_in_body(const OutlineItem* item, const Span& error) const {
  const auto* function = item != nullptr ? dyn_cast<FunctionDecl>(item->declaration) : nullptr;
  return function != nullptr && function->doesThisDeclarationHaveABody() && function->getBody() != nullptr &&
         outline_.span_of(function->getBody()->getSourceRange()).contains(error);
}

bool LostCode::names_broken(const Span& span) const {
  return !broken_names_.empty() &&
         llvm::any_of(mentions_.expanded(outline_.words(span)),
                      [&](const auto& word) { return broken_names_.contains(word.getKey()); });
}

// Also records the names that it leaves broken.
bool LostCode::broken_declaration_matters(const Span& error) {
  const OutlineItem* item = outline_.item_at(error);
  if (item == nullptr || isa<RecordDecl>(item->declaration)) {
    const Words skipped = outline_.words(outline_.gap_around(error));
    // What the parser skipped may be a signature, with any types in it.
    if (llvm::is_contained(skipped, "(") || words_matter(skipped, nullptr)) return true;
    if (item == nullptr) return false;
  } else if (lives_on_gpu(*item->declaration) ||
             words_matter(outline_.words(item->span), item->declaration->getAsFunction())) {
    return true;
  }
  for (const StringRef name : names_given_by(*item->declaration)) {
    if (!name.empty()) broken_names_.insert(name);
  }
  return false;
}

bool LostCode::use_of_broken_name_matters(const OutlineItem& item) {
  const Decl& declaration = *item.declaration;
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    // A type that is not known may be aligned.
    const bool takes_unknown_value = llvm::any_of(function->parameters(), [&](const ParmVarDecl* parameter) {
      const Span span = outline_.span_of(parameter->getSourceRange());
      if (!parameter->isInvalidDecl() && (parameter->getType()->isPointerType() || !names_broken(span)))
        return false;
      return llvm::none_of(outline_.words(span), [](StringRef word) {
        return word == "*" || word == "&" || word == "&&" || word == "[";
      });
    });
    return takes_unknown_value || body_matters(*function);
  }
  const auto* record = dyn_cast<RecordDecl>(&declaration);
  if (record == nullptr) return lives_on_gpu(declaration) && names_broken(item.span);
  const std::vector<StringRef> names = names_given_by(*record);
  if (llvm::none_of(names, [&](StringRef name) { return broken_names_.contains(name); })) return false;
  // With a conditional in it, two files may disagree on it.
  return outline_.has_conditional(item.span) || mentions_.in(names, nullptr).could_change_a_finding();
}

// The parser drops the uses of a broken declaration without a word, so these errors are judged together.
bool LostCode::declarations_matter() {
  for (const Span& error : errors_) {
    if (!is_in_body(outline_.item_at(error), error) && broken_declaration_matters(error)) return true;
  }
  for (std::size_t known = 0; std::exchange(known, broken_names_.size()) != broken_names_.size();) {
    for (const auto& [declaration, span] : outline_.items()) {
      const auto* field = dyn_cast<FieldDecl>(declaration);
      if (isa<FunctionDecl>(declaration) || (field != nullptr && field->getType()->isPointerType())) continue;
      // Of a class, this leaves the head with its bases.
      const Span own = isa<RecordDecl>(declaration) ? outline_.gap_around(span) : span;
      if (!names_broken(own)) continue;
      for (const StringRef name : names_given_by(*declaration)) {
        if (!name.empty()) broken_names_.insert(name);
      }
    }
  }
  bodies_.clear();
  return llvm::any_of(outline_.items(),
                      [&](const OutlineItem& item) { return use_of_broken_name_matters(item); });
}

LostCode::Verdict LostCode::judge(SourceLocation error) {
  const Span place = outline_.span_at(error);
  const OutlineItem* item = outline_.item_at(place);
  const Span holder = item != nullptr ? item->span : outline_.gap_around(place);
  Verdict verdict{.begin = outline_.locate(holder.file, holder.begin),
                  .end = outline_.locate(holder.file, holder.end)};
  if (is_in_body(item, place)) {
    const auto& function = *cast<FunctionDecl>(item->declaration);
    verdict.harmless = !body_matters(function);
    verdict.in_host_code = verdict.harmless && !lives_on_gpu(function);
    return verdict;
  }
  if (!declarations_matter_) declarations_matter_ = declarations_matter();
  verdict.harmless = !*declarations_matter_;
  return verdict;
}

}  // namespace check
