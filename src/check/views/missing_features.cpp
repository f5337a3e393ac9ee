#include "check/views/missing_features.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace check {
namespace {

bool has_error_at(const ViewFacts& facts, const Location& where) {
  return llvm::any_of(facts.errors, [&](const ParseError& error) { return error.remark.where == where; });
}

bool works_in(const ViewFacts& facts, const Kernel& kernel) {
  return llvm::any_of(facts.kernels, [&](const Kernel& other) {
    return other.name == kernel.name && other.has_work &&
           (other.where == kernel.where || !kernel.depends_on_target);
  });
}

std::string subject_of(llvm::StringRef message) {
  const llvm::StringRef name = message.split('\'').second.split('\'').first;
  if (name.empty()) return "this code";
  return (message.starts_with("no matching") ? "this overload of '" : "this use of '") + name.str() + "'";
}

}  // namespace

ExplainedErrors explain_errors(UnitViews& views, const View& device) {
  const std::vector<ParseError>& errors = views[device].errors;
  if (llvm::none_of(errors, [](const ParseError& error) { return error.missing_name; })) return {{}, errors};
  const auto with_library_of = [&](GpuTarget level) -> const ViewFacts& {
    View probe = device;
    probe.library_target = level;
    return views[probe];
  };

  ExplainedErrors explained;
  for (const ParseError& error : errors) {
    const Location& where = error.remark.where;
    if (has_error_at(with_library_of(feature_levels().back()), where)) {
      explained.remaining.push_back(error);
      continue;
    }
    const bool line_is_reported = llvm::any_of(explained.findings, [&](const Finding& finding) {
      return finding.where.file == where.file && finding.where.line == where.line;
    });
    if (!error.missing_name || line_is_reported) continue;
    const auto needed =
        std::find_if(feature_levels().begin(), feature_levels().end() - 1, [&](GpuTarget level) {
          return level > device.target && !has_error_at(with_library_of(level), where);
        });
    explained.findings.push_back(
        {Rule::arch_feature, Severity::error, where,
         fmt::format("{} needs {}, but this code is built for {}", subject_of(error.remark.message),
                     needed->name(), device.target.name())});
  }
  return explained;
}

std::vector<Finding> find_empty_kernels(UnitViews& views, const std::vector<View>& built,
                                        const ViewFacts& host) {
  std::vector<std::string> built_names;
  std::vector<Kernel> kernels = host.kernels;
  for (const View& view : built) {
    built_names.push_back(view.target.name());
    llvm::append_range(kernels, views[view].kernels);
  }
  // Newer targets first, since they are the usual cause.
  std::vector<GpuTarget> levels = feature_levels();
  std::reverse(std::stable_partition(levels.begin(), levels.end(),
                                     [&](GpuTarget level) { return level > built[0].target; }),
               levels.end());

  std::vector<Finding> findings;
  for (const Kernel& kernel : kernels) {
    if (!kernel.has_work && !kernel.depends_on_target) continue;
    if (llvm::any_of(built, [&](const View& view) { return works_in(views[view], kernel); })) continue;
    const auto needed = llvm::find_if(levels, [&](GpuTarget level) {
      return works_in(views[{built[0].platform, Pass::device, level, {}, built[0].msvc_version}], kernel);
    });
    if (needed == levels.end()) continue;
    findings.push_back(
        {Rule::arch_feature, Severity::warning, kernel.where,
         fmt::format("the body of '{}' is compiled in for {}, but for none of the targets built ({})",
                     kernel.name, needed->name(), fmt::join(built_names, ", "))});
  }
  return findings;
}

}  // namespace check
