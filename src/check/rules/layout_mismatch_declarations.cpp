// A kernel's parameter or a GPU variable can have another type in each pass, though no struct differs.

#include "check/ast/dependence.hpp"
#include "check/rules/layout_mismatch.hpp"

namespace check {
namespace {

struct DeclaredType {
  std::string subject, type;
  Severity severity;
};

struct DeclaredTypes {
  // A macro can declare several things in one place.
  std::map<std::pair<Location, std::string>, DeclaredType> by_place;
  bool may_differ = false;
};

}  // namespace

bool is_shared_with_host(const clang::ValueDecl& variable) {
  return !is_marked(variable, "shared") &&
         (is_marked(variable, "device") || is_marked(variable, "constant") || is_marked(variable, "managed"));
}

void list_declared_types(const Program& program, ViewFacts& facts) {
  if (program.request.view.pass == Pass::plain_host) return;
  auto& declared = facts.rules.of<DeclaredTypes>();
  Tracer tracer(program, Tracer::Packing::ignored);
  const auto add = [&](const clang::ValueDecl& value, const clang::Decl& owner, std::string subject,
                       Severity severity) {
    const clang::QualType type = value.getType().getCanonicalType().getUnqualifiedType();
    if (type->isDependentType() || value.isInvalidDecl() || !program.sources.is_users(value.getLocation()))
      return;
    declared.by_place[{program.locate(value.getLocation()), value.getNameAsString()}] = {
        std::move(subject), type_name(type, program.context), severity};
    declared.may_differ |= tracer.of_text(program.text(value.getSourceRange()), &owner).device_pass;
  };
  for (const clang::FunctionDecl* kernel : program.written_kernels) {
    for (const clang::ParmVarDecl* parameter : kernel->parameters())
      add(*parameter, *kernel, "this parameter of '" + function_name(*kernel) + "'", Severity::error);
  }
  // A variable's type does harm only if the host copies it.
  for (const clang::ValueDecl* variable : program.variables) {
    if (variable->getParentFunctionOrMethod() == nullptr && is_shared_with_host(*variable))
      add(*variable, *variable, "'" + variable->getNameAsString() + "'", Severity::warning);
  }
}

Findings compare_declared_types(UnitViews& views) {
  std::map<Location, Finding> findings;
  for (const View& device : views.built_devices) {
    const auto& on_device = views[device].rules.of<DeclaredTypes>();
    if (!on_device.may_differ) continue;
    const View host = views.view_of(device.platform, Pass::nvcc_host);
    for (const auto& [place, on_host] : views.use(host, true).rules.of<DeclaredTypes>().by_place) {
      const auto twin = on_device.by_place.find(place);
      if (twin == on_device.by_place.end() || twin->second.type == on_host.type) continue;
      findings.try_emplace(
          place.first,
          Finding{.severity = on_host.severity,
                  .where = place.first,
                  .message = fmt::format("{} is '{}' in {} and '{}' in {}: its type depends on __CUDA_ARCH__",
                                         on_host.subject, on_host.type, host.name(), twin->second.type,
                                         device.name())});
    }
  }
  const auto found = llvm::make_second_range(findings);
  return {found.begin(), found.end()};
}

}  // namespace check
