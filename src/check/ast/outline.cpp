#include "check/ast/outline.hpp"

#include <clang/AST/DeclFriend.h>

#include "check/ast/words.hpp"

namespace check {

using namespace clang;

Outline::Outline(const Program& program) : program_(program) {
  add(*program.context.getTranslationUnitDecl());
}

void Outline::add(const DeclContext& scope) {
  for (const Decl* written : scope.decls()) {
    if (written->isImplicit() || !program_.sources.is_users(*written)) continue;
    if (isa<NamespaceDecl, LinkageSpecDecl>(written)) {
      add(*cast<DeclContext>(written));
      continue;
    }
    const Decl* declaration = written;
    if (const auto* befriended = dyn_cast<FriendDecl>(declaration); befriended && befriended->getFriendDecl())
      declaration = befriended->getFriendDecl();
    if (const auto* family = dyn_cast<TemplateDecl>(declaration); family && family->getTemplatedDecl())
      declaration = family->getTemplatedDecl();
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration);
    const bool is_instance = instance != nullptr && !instance->isExplicitSpecialization();
    if (const Span span = span_of(written->getSourceRange()); span.file.isValid())
      items_.push_back({declaration, span});
    if (const auto* record = dyn_cast<RecordDecl>(declaration); record != nullptr && !is_instance)
      add(*record);
  }
}

Span Outline::span_of(SourceRange range) const {
  if (range.isInvalid()) return {};
  const SourceManager& manager = program_.manager;
  const CharSourceRange expanded = manager.getExpansionRange(range);
  const auto [file, begin] = manager.getDecomposedLoc(expanded.getBegin());
  const auto [last_file, last] = manager.getDecomposedLoc(expanded.getEnd());
  if (file != last_file || last < begin) return {};
  return {file, begin,
          last + Lexer::MeasureTokenLength(expanded.getEnd(), manager, program_.context.getLangOpts())};
}

Span Outline::span_at(SourceLocation place) const {
  const auto [file, offset] = program_.manager.getDecomposedExpansionLoc(place);
  return {file, offset, offset};
}

const OutlineItem* Outline::item_at(const Span& place) const {
  const OutlineItem* found = nullptr;
  for (const OutlineItem& item : items_) {
    if (item.span.contains(place) && (found == nullptr || found->span.contains(item.span))) found = &item;
  }
  return found;
}

Span Outline::gap_around(const Span& place) const {
  Span gap{place.file, 0, static_cast<unsigned>(program_.manager.getBufferData(place.file).size())};
  for (const OutlineItem& item : items_) {
    if (item.span.file != place.file) continue;
    for (const unsigned edge : {item.span.begin, item.span.end}) {
      if (edge <= place.begin) gap.begin = std::max(gap.begin, edge);
      if (edge > place.begin) gap.end = std::min(gap.end, edge);
    }
  }
  return gap;
}

std::vector<StringRef> Outline::words(const Span& span) const {
  std::vector<StringRef> found;
  if (span.file.isInvalid()) return found;
  std::vector<Span> skipped;
  for (const SourceRange range : program_.conditionals.skipped) {
    if (!program_.manager.isInFileID(range.getBegin(), span.file)) continue;
    skipped.push_back({span.file, span_at(range.getBegin()).begin, span_at(range.getEnd()).begin});
  }
  for (const RawToken& token :
       raw_tokens(program_.manager.getBufferData(span.file).slice(span.begin, span.end))) {
    const auto offset = span.begin + static_cast<unsigned>(token.offset);
    const auto skips_it = [&](const Span& branch) { return branch.begin <= offset && offset < branch.end; };
    if (token.directive.empty() && llvm::none_of(skipped, skips_it)) found.push_back(token.text);
  }
  return found;
}

bool Outline::has_conditional(const Span& span) const {
  return llvm::any_of(raw_tokens(program_.manager.getBufferData(span.file).slice(span.begin, span.end)),
                      [](const RawToken& token) { return token.directive.starts_with("if"); });
}

Location Outline::locate(FileID file, unsigned offset) const {
  return program_.locate(program_.manager.getComposedLoc(file, offset));
}

}  // namespace check
