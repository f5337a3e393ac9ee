#include <llvm/ADT/STLExtras.h>

#include "check/rules/c2719.hpp"
#include "check/views/unit_views.hpp"

namespace check {
namespace {

bool refuses_any(const Msvc& compiler, const ViewFacts& facts) {
  return llvm::any_of(facts.parameters,
                      [&](const AlignedParameter& parameter) { return refuses(compiler, parameter); });
}

View host_view(const UnitViews& views, bool x86) {
  return views.view_of(x86 ? Platform::windows_x86 : Platform::windows_x64,
                       views.is_cuda() ? Pass::nvcc_host : Pass::plain_host);
}

const ViewFacts& view_for_named(UnitViews& views, const Msvc& compiler) {
  View view = host_view(views, compiler.x86);
  const bool differs = view.msvc_version != compiler.version &&
                       (!views.parsed().contains(view) || views[view].asked_of_parameters.msvc_version);
  if (differs) view.msvc_version = compiler.version;
  return views.use(view, true);
}

// Current x86 answers for the others, unless it shows a reason to look.
const ViewFacts& view_for_unnamed(UnitViews& views, const Msvc& compiler) {
  View view = host_view(views, true);
  const ViewFacts& x86 = views.use(view, false);
  if (!compiler.x86) {
    if (!x86.asked_of_parameters.word_size && !refuses_any(compiler, x86)) return x86;
    view = host_view(views, false);
  }
  const ViewFacts& current = views.use(view, false);
  const bool for_notes_only = llvm::none_of(current.parameters, [&](const AlignedParameter& parameter) {
    return parameter.users_choice && refuses(compiler, parameter);
  });
  if (compiler.is_current() || !current.asked_of_parameters.msvc_version || for_notes_only) return current;
  view.msvc_version = Msvc::vs2015;
  return views.use(view, false);
}

}  // namespace

void check_parameters(UnitViews& views) {
  const View host = views.view_of(views.main_view().platform, Pass::nvcc_host);
  const ViewFacts& main = views[views.parsed().contains(host) ? host : views.main_view()];
  const bool portable = !main.asked_of_parameters.platform;
  const std::vector<Msvc> named(views.named_compilers.begin(), views.named_compilers.end());

  Refusals refusals(!named.empty());
  for (const Msvc& compiler : named.empty() ? representative_compilers() : named) {
    // A note is not worth a parse where nvcc aligns float4 on every platform.
    const bool suspect = llvm::any_of(main.parameters, [&](const AlignedParameter& parameter) {
      return refuses(compiler, parameter) &&
             (!views.is_cuda() || refusals.severity(compiler, parameter) != Severity::note);
    });
    if ((!suspect && portable) || !views.can_view_windows()) {
      refusals.add(compiler, main.parameters);
      continue;
    }
    const ViewFacts& facts =
        named.empty() ? view_for_unnamed(views, compiler) : view_for_named(views, compiler);
    refusals.add(compiler, facts.parameters);
    // Code that Windows cannot build yet still has its signatures.
    if (portable && !facts.errors.empty()) refusals.add(compiler, main.parameters);
  }
  views.add(refusals.findings());
}

}  // namespace check
