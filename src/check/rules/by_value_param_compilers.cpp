#include "check/rules/by_value_param.hpp"

namespace check {
namespace {

std::string advice(const AlignedParameter& parameter, const std::set<Msvc>& compilers) {
  if (parameter.old_library) return "hold pointers, or request less alignment";
  if (!parameter.of_kernel) return parameter.in_c ? "pass a pointer to const" : "pass it by const reference";
  unsigned limit = parameter.alignment;
  for (const Msvc& compiler : compilers) limit = std::min(limit, compiler.parameter_limit());
  if (limit >= 64 && llvm::StringRef(parameter.type).contains("CUtensorMap"))
    return "take it as aligned::tensor_map, from <aligned/tensor_map.hpp>, or pass a device pointer";
  return fmt::format("pass a device pointer, or request at most {} (a kernel cannot take a reference)",
                     limit);
}

bool refuses(const Msvc& compiler, const AlignedParameter& parameter) {
  const auto [first, last] = parameter.old_library.value_or(std::pair(0U, UINT_MAX));
  if (compiler.version < first || compiler.version > last) return false;
  if (parameter.in_x86_register && compiler.x86) return false;
  return parameter.alignment > compiler.parameter_limit();
}

// One compiler of each kind, for when the user names none.
const std::vector<Msvc> representative_compilers{{Msvc::current_version, true},
                                                 {Msvc::vs2015, true},
                                                 {Msvc::vs2010, true},
                                                 {Msvc::current_version, false},
                                                 {Msvc::vs2015, false}};

// Gathers which compilers refuse which parameters, and words one finding for each parameter.
class Refusals {
 public:
  explicit Refusals(bool compilers_were_named) : named_(compilers_were_named) {}

  void add(const Msvc& compiler, const std::vector<AlignedParameter>& parameters) {
    for (const AlignedParameter& parameter : parameters) {
      if (!refuses(compiler, parameter) || (parameter.never_called && !named_)) continue;
      Severity severity = parameter.users_choice ? Severity::warning : Severity::note;
      if (named_ || compiler.is_current()) severity = Severity::error;
      Entry& entry = entries_.try_emplace(parameter.where, Entry{parameter, severity}).first->second;
      if (severity > entry.severity) entry = {parameter, severity, entry.compilers};
      entry.compilers.insert(compiler);
    }
  }

  Findings findings() const {
    Findings found;
    for (const auto& [where, entry] : entries_) {
      const AlignedParameter& parameter = entry.parameter;
      found.push_back({.severity = entry.severity,
                       .where = where,
                       .message = fmt::format("{} takes '{}', aligned to {}, by value: C2719 with {}; {}",
                                              parameter.description, parameter.type, parameter.alignment,
                                              names_of(entry.compilers), advice(parameter, entry.compilers)),
                       .notes = parameter.notes,
                       .repair = parameter.repair,
                       .on_request = entry.severity == Severity::note});
    }
    return found;
  }

 private:
  struct Entry {
    AlignedParameter parameter;
    Severity severity = Severity::note;
    std::set<Msvc> compilers;
  };

  std::string names_of(const std::set<Msvc>& compilers) const {
    std::vector<std::string> names;
    for (const Msvc& compiler : llvm::reverse(compilers)) {
      std::string name = compiler.name();
      if (!named_) {
        if (compiler.version < Msvc::vs2015 && compilers.contains({Msvc::vs2015, compiler.x86})) continue;
        name = compiler.is_current() ? "VS2017 and later" : name.substr(0, name.find(' ')) + " and older";
        name += compiler.x86 ? " x86" : " x64";
      }
      names.push_back(std::move(name));
    }
    return fmt::to_string(fmt::join(names, ", "));
  }

  bool named_;
  std::map<Location, Entry> entries_;
};

bool refuses_any(const Msvc& compiler, const ParameterFacts& facts) {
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
                       (!views.parsed().contains(view) || views[view].asked.msvc_version);
  if (differs) view.msvc_version = compiler.version;
  return views.use(view, true);
}

// Current x86 answers for the others, unless it shows a reason to look.
const ViewFacts& view_for_unnamed(UnitViews& views, const Msvc& compiler) {
  View view = host_view(views, true);
  const ParameterFacts& x86 = views.use(view, false).rules.of<ParameterFacts>();
  if (!compiler.x86) {
    if (!x86.asked.word_size && (views.is_cuda() || !refuses_any(compiler, x86))) return views[view];
    view = host_view(views, false);
  }
  const ParameterFacts& current = views.use(view, false).rules.of<ParameterFacts>();
  const bool for_notes_only = llvm::none_of(current.parameters, [&](const AlignedParameter& parameter) {
    return parameter.users_choice && refuses(compiler, parameter);
  });
  if (compiler.is_current() || !current.asked.msvc_version || for_notes_only) return views[view];
  view.msvc_version = Msvc::vs2015;
  return views.use(view, false);
}

}  // namespace

Findings find_refused_parameters(UnitViews& views) {
  const View host = views.view_of(views.main_view().platform, Pass::nvcc_host);
  const bool host_differs =
      views.is_cuda() && views[views.main_view()].rules.of<ParameterFacts>().asked.device_pass;
  const auto& main = views.use(host_differs || views.parsed().contains(host) ? host : views.main_view(), true)
                         .rules.of<ParameterFacts>();
  const std::vector<Msvc> named(views.named_compilers.begin(), views.named_compilers.end());
  // For a compiler that was named, any branch of its own is read.
  const bool portable = !(named.empty() ? main.asked : views[views.main_view()].asked).platform;

  Refusals refusals(!named.empty());
  for (const Msvc& compiler : named.empty() ? representative_compilers : named) {
    if (named.empty() && !compiler.is_current() && (main.uses_cxx17 || needs_current_msvc(views.unit)))
      continue;
    // nvcc aligns the toolkit's types alike on every platform, so CUDA needs a reason to look.
    const bool suspect = refuses_any(compiler, main) && (!views.is_cuda() || !named.empty());
    if ((!suspect && portable) || !views.can_view_windows()) {
      refusals.add(compiler, main.parameters);
      continue;
    }
    const ViewFacts& facts =
        named.empty() ? view_for_unnamed(views, compiler) : view_for_named(views, compiler);
    refusals.add(compiler, facts.rules.of<ParameterFacts>().parameters);
    // Code that Windows cannot build yet still has its signatures.
    if (portable && !facts.errors.empty()) refusals.add(compiler, main.parameters);
  }
  return refusals.findings();
}

}  // namespace check
