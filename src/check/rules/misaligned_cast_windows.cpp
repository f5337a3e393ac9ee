// MSVC ignores [[gnu::aligned]], and portable code often gives it an empty macro in place of GCC's attribute.
#include "check/ast/dependence.hpp"
#include "check/rules/misaligned_cast.hpp"

namespace check {

bool msvc_may_drop_alignment(const Program& program) {
  Tracer tracer(program, Tracer::Packing::ignored);
  const auto may_lose_it = [&](const clang::Decl* declaration) {
    return llvm::any_of(declaration->specific_attrs<clang::AlignedAttr>(),
                        [&](const clang::AlignedAttr* request) {
                          if (request->isCXX11Attribute() && request->hasScope()) return true;
                          const clang::SourceRange range =
                              program.manager.getExpansionRange(request->getRange()).getAsRange();
                          const std::string text =
                              program.text(range).str() + (request->isGNUAttribute() ? " __attribute__" : "");
                          return tracer.of_text(text, declaration).platform ||
                                 llvm::any_of(program.conditionals.overlapping(range),
                                              [](const Conditional* group) { return group->asks.platform; });
                        });
  };
  return llvm::any_of(program.variables, may_lose_it) || llvm::any_of(program.records, may_lose_it) ||
         llvm::any_of(program.aliases, may_lose_it);
}

Findings find_casts_misaligned_on_windows(UnitViews& views) {
  const ViewFacts& main = views[views.main_view()];
  if (views.main_view().on_windows() || !main.rules.of<CastFacts>().msvc_may_drop_alignment ||
      views.is_only_for_linux() || !views.can_view_windows())
    return {};
  const auto is_alarm = [](const Finding& finding) {
    return finding.rule == misaligned_cast_rule.info.name && finding.severity != Severity::note;
  };
  Findings findings;
  for (Finding finding : views.use(views.view_of(Platform::windows_x64, Pass::device), false).findings) {
    const auto is_same = [&](const Finding& other) {
      return is_alarm(other) && other.where == finding.where;
    };
    if (!is_alarm(finding) || llvm::any_of(main.findings, is_same)) continue;
    finding.message = "on Windows, where MSVC does not get a request for alignment, " + finding.message;
    finding.severity = std::min(finding.severity, views.severity_on_windows());
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace check
