#include "analysis/edits/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/access/behaviour.hpp"
#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

// Faults that share any of these are served by one edit.
std::vector<std::string> ties_of(const Fault& fault) {
  const Diagnosis& lead = fault.lead();
  const Evidence& launch = *fault.launch;
  if (lead.of_struct && !lead.of_struct->name.empty())
    return {fmt::format("struct {} {}", lead.of_struct->name, lead.of_struct->size)};
  const std::string kind =
      fmt::format("{} {} {}", common::kind_of(lead.fix), common::size_in(lead.fix), lead.cause);
  // One conversion of the model serves all of its lines.
  if (std::holds_alternative<common::PassContiguous>(lead.fix) && launch.script &&
      launch.script->mixes_channel_orders)
    return {"channels"};
  if (!lead.library.empty() && launch.script && launch.script->site)
    return {kind + " script " + launch.script->identity};
  if (!lead.library.empty() && launch.script)
    return {fmt::format("{} call {} {}", kind, launch.kernel_index, launch.script->identity)};
  if (!lead.library.empty())
    return {
        fmt::format("{} call {} {}", kind, launch.kernel_index, operator_in(launch.profile.launch.range))};
  std::vector<std::string> ties{fmt::format("{} kernel {}", kind, launch.kernel_index)};
  const bool is_about_data = behaviour_of(lead.fix).moves_data || lead.of_struct;
  for (const Diagnosis& each : fault.diagnoses) {
    if (is_about_data) ties.push_back(kind + " array " + array_of(launch, *each.group));
    // The instantiations of a template share their lines.
    const auto line = user_line(each.group->instructions.front()->source);
    if (line) ties.push_back(fmt::format("{} line {} {}", kind, line->file, line->line));
  }
  return ties;
}

// Without lines, nothing ties one kernel's instructions to another's.
bool needs_same_edit(const Fault& a, const Fault& b) {
  const Fix& fix = a.finding->advice.fix;
  // Managed memory is mended where it is allocated, for all kernels.
  const auto* kept = std::get_if<common::KeepOnDevice>(&fix);
  if (const auto* too = std::get_if<common::KeepOnDevice>(&b.finding->advice.fix);
      kept != nullptr && too != nullptr)
    return kept->by_copies == too->by_copies;
  // Kernels on one volume usually share their block.
  if (a.finding->seen.kind == RemarkKind::rows_are_short &&
      b.finding->seen.kind == RemarkKind::rows_are_short)
    return a.launch->profile.launch.block == b.launch->profile.launch.block;
  if (!common::is_same_edit(fix, b.finding->advice.fix)) return false;
  if (!common::accesses_of(fix).empty() || !common::definition_in(fix).file.empty()) return true;
  return a.launch->kernel_index == b.launch->kernel_index &&
         a.finding->sites.front().offset == b.finding->sites.front().offset;
}

}  // namespace

std::string array_of(const Evidence& launch, const AccessGroup& group) {
  const Pointee& pointee = group.pointee;
  // The model makes its addresses up, so only a struct's name can tie its kernels' arrays together.
  if (launch.is_predicted() && launch.kernel.counters.empty()) {
    if (pointee.kind == Pointee::Kind::structure) return pointee.name;
    return fmt::format("{} {}", launch.kernel_index, pointee.start);
  }
  // An address that is freed and given out again tends to get another size or type.
  if (pointee.pointer != nullptr)
    return fmt::format("{} {} {}", pointee.start, pointee.pointer->allocation_bytes, pointee.name);
  if (pointee.is_located()) return fmt::format("{} {}", pointee.start, pointee.name);
  const auto& allocation = group.instructions.front()->allocation;
  return allocation ? fmt::format("{} {}", allocation->base, allocation->bytes)
                    : fmt::format("in {}", launch.kernel_index);
}

std::set<std::string> arrays_of(const Subject& subject) {
  std::set<std::string> arrays;
  for (const Fault* fault : subject) {
    for (const Diagnosis& each : fault->diagnoses) arrays.insert(array_of(*fault->launch, *each.group));
  }
  return arrays;
}

bool has_fault_in(const Subject& subject, const Evidence& launch) {
  return std::ranges::count(subject, &launch, &Fault::launch) > 0;
}

std::vector<Subject> find_subjects(const std::vector<Fault>& faults) {
  std::vector<const Fault*> ranked;
  for (const Fault& fault : faults) {
    if (!fault.finding) ranked.push_back(&fault);
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Fault* fault) { return fault->waste * fault->launch->scale_to_run(); });

  // Each fault points to an earlier one of its subject, and the first to itself.
  std::vector<std::size_t> earlier(ranked.size());
  std::iota(earlier.begin(), earlier.end(), 0);
  const auto first_of = [&](std::size_t i) {
    while (earlier[i] != i) i = earlier[i];
    return i;
  };
  std::map<std::string, std::size_t> first_with;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    for (const std::string& tie : ties_of(*ranked[i])) {
      const auto [low, high] =
          std::minmax({first_of(i), first_of(first_with.try_emplace(tie, i).first->second)});
      earlier[high] = low;
    }
  }
  std::vector<Subject> subjects(ranked.size());
  for (std::size_t i = 0; i < ranked.size(); ++i) subjects[first_of(i)].push_back(ranked[i]);
  std::erase(subjects, Subject());
  std::ranges::stable_partition(subjects, [](const Subject& subject) {
    return behaviour_of(subject.front()->lead().fix).reach == Reach::threads;
  });
  return subjects;
}

std::vector<Subject> join_findings(const std::vector<Fault>& faults) {
  std::vector<Subject> subjects;
  for (const Fault& fault : faults) {
    if (!fault.finding) continue;
    const auto known = std::ranges::find_if(
        subjects, [&](const Subject& each) { return needs_same_edit(*each.front(), fault); });
    (known != subjects.end() ? *known : subjects.emplace_back()).push_back(&fault);
  }
  std::ranges::stable_sort(subjects, {},
                           [](const Subject& each) { return each.front()->finding->advice.fix.index(); });
  return subjects;
}

}  // namespace coalesce
