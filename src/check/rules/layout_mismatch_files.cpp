// A build may give a flag to one compiler and not to the other. It may also build several programs from the
// same sources, each with its own flags, and those need not agree.
#include "check/core/source_text.hpp"
#include "check/rules/layout_mismatch.hpp"

namespace check {
namespace {

// Whether either file calls a function of the other; with a key, one whose signature names that record.
bool are_linked(const FileLayouts& a, const FileLayouts& b, const std::string& key) {
  const auto calls = [&](const FileLayouts& caller, const FileLayouts& callee) {
    return llvm::any_of(caller.called, [&](const auto& call) {
      const auto defined = callee.defined.find(call.first);
      return defined != callee.defined.end() &&
             (key.empty() || call.second.contains(key) || defined->second.contains(key));
    });
  };
  return calls(a, b) || calls(b, a);
}

std::set<std::string> flags_of(const Unit& unit) {
  std::set<std::string> flags(unit.cpu_flags.begin(), unit.cpu_flags.end());
  if (unit.language != Language::cuda) flags.insert(unit.layout_flags.begin(), unit.layout_flags.end());
  for (const std::string& flag : unit.flags) {
    if ((flag.starts_with("-D") || flag.starts_with("-U")) && !flag.starts_with("-D__aligned"))
      flags.insert(flag);
  }
  return flags;
}

// The files that lay one record out alike.
using Camp = std::vector<const FileLayouts*>;

bool is_cuda(const FileLayouts* file) { return file->unit.language == Language::cuda; }

// How sure it is that `host` hands the record to `device`; nothing if they seem to be of different programs.
std::optional<Severity> judge(const FileLayouts& device, const Camp& its_camp, const FileLayouts& host,
                              const Camp& hosts_camp, const std::string& key) {
  if (device.view.platform != host.view.platform || device.unit.file == host.unit.file) return std::nullopt;
  const bool has_twin = llvm::any_of(hosts_camp, [&](const FileLayouts* other) {
    return other->unit.file == device.unit.file ||
           (is_cuda(other) && llvm::any_of(other->defined, [&](const auto& function) {
              return host.called.contains(function.first) && device.defined.contains(function.first);
            }));
  });
  if (has_twin) return std::nullopt;
  if (are_linked(device, host, is_cuda(&host) ? key : "")) return Severity::error;
  if (llvm::any_of(hosts_camp, is_cuda) || !llvm::all_of(its_camp, is_cuda)) return std::nullopt;
  return host.unit.layout_flags.empty() ? Severity::warning : Severity::error;
}

void compare_camps(const std::string& key, const Camp& devices, const Camp& hosts, Findings& findings) {
  for (const FileLayouts* device : devices) {
    const auto type = device->gpu_types.find(key);
    if (type == device->gpu_types.end()) continue;
    for (const FileLayouts* host : hosts) {
      const std::optional<Severity> severity = judge(*device, devices, *host, hosts, key);
      if (!severity) continue;
      llvm::append_range(findings, find_layout_mismatches({{*type},
                                                           device->layouts,
                                                           host->layouts,
                                                           device->view.name(),
                                                           host->view.name(),
                                                           host->view.on_windows(),
                                                           difference_in_flags(host->unit, device->unit),
                                                           *severity,
                                                           true}));
      if (*severity == Severity::error) return;
    }
  }
}

// A member may differ inside, and leave its holder's size and offsets as they were.
bool differs_within(const std::string& key, const Layouts& a, const Layouts& b) {
  const auto first = a.find(key);
  const auto second = b.find(key);
  if (first == a.end() || second == b.end()) return false;
  return differs(first->second, second->second) ||
         llvm::any_of(first->second.members,
                      [&](const Member& member) { return differs_within(member.record, a, b); });
}

}  // namespace

std::string difference_in_flags(const Unit& host, const Unit& device) {
  std::vector<std::string> clauses;
  for (const auto& [unit, other] : {std::pair(&host, &device), std::pair(&device, &host)}) {
    std::vector<std::string> own;
    std::ranges::set_difference(flags_of(*unit), flags_of(*other), std::back_inserter(own));
    if (!own.empty())
      clauses.push_back(
          fmt::format("'{}' is compiled with {}", display_path(unit->file), fmt::join(own, " ")));
  }
  if (!clauses.empty()) return fmt::format("{}", fmt::join(clauses, ", and "));
  return fmt::format("'{}' and '{}' see different definitions", display_path(host.file),
                     display_path(device.file));
}

Findings compare_layouts_of_files(const std::vector<RuleData>& files) {
  std::map<std::string, std::vector<Camp>> camps_of;
  for (const RuleData& data : files) {
    for (const auto& [key, type] : data.of<FileLayouts>().gpu_types) camps_of[key];
  }
  for (const RuleData& data : files) {
    const auto& file = data.of<FileLayouts>();
    for (const auto& entry : file.layouts) {
      const auto camps = camps_of.find(entry.first);
      if (camps == camps_of.end()) continue;
      const auto same = llvm::find_if(camps->second, [&](const Camp& camp) {
        return !differs_within(entry.first, camp.front()->layouts, file.layouts);
      });
      (same == camps->second.end() ? camps->second.emplace_back() : *same).push_back(&file);
    }
  }
  Findings findings;
  for (const auto& [key, camps] : camps_of) {
    for (const Camp& devices : camps) {
      for (const Camp& hosts : camps) {
        if (&devices != &hosts) compare_camps(key, devices, hosts, findings);
      }
    }
  }
  llvm::append_range(findings, compare_linked_types(files));
  return findings;
}

}  // namespace check
