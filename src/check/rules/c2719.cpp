#include "check/rules/c2719.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace check {
namespace {

std::string advice(const AlignedParameter& parameter, const std::set<Msvc>& compilers) {
  if (parameter.vector_resize) return "hold pointers, or use another container";
  if (!parameter.of_kernel) return "pass it by const reference";
  unsigned limit = parameter.alignment;
  for (const Msvc& compiler : compilers) limit = std::min(limit, compiler.parameter_limit());
  return fmt::format("pass a device pointer, or request at most {} (a kernel cannot take a reference)",
                     limit);
}

}  // namespace

bool refuses(const Msvc& compiler, const AlignedParameter& parameter) {
  if (parameter.vector_resize && compiler.version > Msvc::vs2010) return false;
  if (parameter.in_x86_register && compiler.x86) return false;
  return parameter.alignment > compiler.parameter_limit();
}

const std::vector<Msvc>& representative_compilers() {
  static const std::vector<Msvc> compilers{{Msvc::current_version, true},
                                           {Msvc::vs2015, true},
                                           {Msvc::vs2010, true},
                                           {Msvc::current_version, false},
                                           {Msvc::vs2015, false}};
  return compilers;
}

Severity Refusals::severity(const Msvc& compiler, const AlignedParameter& parameter) const {
  if (named_ || compiler.is_current()) return Severity::error;
  return parameter.users_choice ? Severity::warning : Severity::note;
}

void Refusals::add(const Msvc& compiler, const std::vector<AlignedParameter>& parameters) {
  for (const AlignedParameter& parameter : parameters) {
    if (!refuses(compiler, parameter) || (parameter.never_called && !named_)) continue;
    const auto [entry, is_new] = entries_.try_emplace(parameter.where);
    const Severity level = severity(compiler, parameter);
    if (is_new || level > entry->second.severity) {
      entry->second.parameter = parameter;
      entry->second.severity = level;
    }
    entry->second.compilers.insert(compiler);
  }
}

std::string Refusals::names_of(const std::set<Msvc>& compilers) const {
  std::vector<std::string> names;
  for (auto compiler = compilers.rbegin(); compiler != compilers.rend(); ++compiler) {
    std::string name = compiler->name();
    if (!named_) {
      if (compiler->version < Msvc::vs2015 && compilers.contains({Msvc::vs2015, compiler->x86})) continue;
      name = compiler->is_current() ? "VS2017 and later" : name.substr(0, name.find(' ')) + " and older";
      name += compiler->x86 ? " x86" : " x64";
    }
    names.push_back(std::move(name));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::vector<Finding> Refusals::findings() const {
  std::vector<Finding> findings;
  for (const auto& [where, entry] : entries_) {
    const AlignedParameter& parameter = entry.parameter;
    findings.push_back({.rule = Rule::by_value_param,
                        .severity = entry.severity,
                        .where = where,
                        .message = fmt::format("{} takes '{}', aligned to {}, by value: C2719 with {}; {}",
                                               parameter.description, parameter.type, parameter.alignment,
                                               names_of(entry.compilers), advice(parameter, entry.compilers)),
                        .notes = parameter.notes,
                        .repair = parameter.repair});
  }
  return findings;
}

}  // namespace check
