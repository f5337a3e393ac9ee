#include "analysis/merge/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "analysis/merge/ranks.hpp"
#include "analysis/results/like_launches.hpp"
#include "recording/collections.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

constexpr std::size_t most_remarks = 100;

// Returns whether all fitted. A remark may hold an address or a process id, and so differ on every rank.
template <class T>
bool add_remarks(std::vector<T>& into, const std::vector<T>& remarks) {
  bool all_fit = true;
  for (const T& remark : remarks) {
    if (add_unique(into, remark) < most_remarks) continue;
    into.pop_back();
    all_fit = false;
  }
  return all_fit;
}

bool is_measured(const Kernel& kernel) {
  return !kernel.counters.empty() ||
         std::ranges::count(kernel.profiles, Engine::addresses, &AccessProfile::engine) > 0;
}

auto claim_to_be_kept(const Kernel& kernel) {
  return std::tuple(kernel.has_samples(), kernel.ranks->least_waste_share.most, !kernel.profiles.empty());
}

// Returns the id that the table's first type got.
TypeId append_types(std::vector<Type>& into, const std::vector<Type>& table) {
  const auto first = static_cast<TypeId>(into.size());
  for (Type type : table) {
    if (type.element) *type.element += first;
    for (Field& field : type.fields) field.type += first;
    into.push_back(std::move(type));
  }
  return first;
}

}  // namespace

void Merger::check_provenance(const Recording& recording, const std::string& file) {
  if (std::ranges::none_of(recording.kernels, &Kernel::has_samples)) return;
  std::string& first = std::ranges::any_of(recording.kernels, is_measured) ? measured_file_ : predicted_file_;
  if (first.empty()) first = file;
  if (!measured_file_.empty() && !predicted_file_.empty()) {
    throw InputError(fmt::format("cannot merge {}, which the model predicted, with {}, which was measured",
                                 predicted_file_, measured_file_));
  }
}

void Merger::add_outcome(const Recording& recording, const std::string& rank) {
  if (merged_.merged_ranks == 0) merged_.command = recording.command;
  merged_.merged_ranks += std::max<std::uint64_t>(recording.merged_ranks, 1);
  merged_.unselected_seconds += recording.unselected_seconds;
  merged_.partial = merged_.partial || recording.partial;
  if (recording.exit_status && merged_.exit_status.value_or(0) == 0)
    merged_.exit_status = recording.exit_status;
  const bool failed = recording.exit_status.value_or(0) != 0 || !recording.failures.empty();
  if (failed && failed_ranks_++ == 0) first_failed_rank_ = rank;
  if (std::ranges::none_of(recording.kernels, &Kernel::has_samples) && empty_ranks_++ == 0)
    first_empty_rank_ = rank;
  if (!add_remarks(merged_.failures, recording.failures)) left_out_remarks_ = true;
  if (!add_remarks(merged_.notes, recording.notes)) left_out_remarks_ = true;
}

// Code can be compared only if it is known, and for one architecture. Otherwise namesakes pair up in order.
void Merger::add_kernel(Kernel kernel, std::uint32_t architecture, const TypeTable& types) {
  std::vector<Namesake>& namesakes = kernels_by_symbol_[kernel.symbol];
  const auto twin = std::ranges::find_if(namesakes, [&](const Namesake& each) {
    const bool is_comparable = each.code != 0 && kernel.code != 0 && each.architecture == architecture;
    return is_comparable ? each.code == kernel.code : each.last_merged < merged_.merged_ranks;
  });
  if (twin == namesakes.end()) {
    namesakes.push_back({merged_.kernels.size(), kernel.code, architecture, merged_.merged_ranks});
    merged_.kernels.push_back(std::move(kernel));
    types_of_kernel_.push_back(types);
    return;
  }
  twin->last_merged = merged_.merged_ranks;
  Kernel& kept = merged_.kernels[twin->index];
  if (claim_to_be_kept(kernel) > claim_to_be_kept(kept)) {
    std::swap(kept, kernel);
    types_of_kernel_[twin->index] = types;
  }
  pool(*kept.ranks, *kernel.ranks);
  kept.debug_build = kept.debug_build || kernel.debug_build;
  if (!add_remarks(kept.unmeasured, kernel.unmeasured)) left_out_remarks_ = true;
}

void Merger::add(Recording recording, const std::string& file) {
  check_provenance(recording, file);
  const std::string rank = recording.rank ? fmt::format("rank {}", *recording.rank)
                                          : std::filesystem::path(file).filename().string();
  add_outcome(recording, rank);
  merged_.source_lines.merge(recording.source_lines);
  std::vector<std::uint32_t> devices;
  devices.reserve(recording.devices.size());
  for (const Device& device : recording.devices)
    devices.push_back(static_cast<std::uint32_t>(add_unique(merged_.devices, device)));
  const auto types = std::make_shared<const std::vector<Type>>(std::move(recording.types));
  for (Kernel& kernel : recording.kernels) {
    if (!kernel.is_worth_listing()) continue;
    pool_like_launches(kernel);
    if (!kernel.ranks) kernel.ranks = summarise(recording, kernel, rank);
    for (CounterSample& sample : kernel.counters) sample.launch.device = devices.at(sample.launch.device);
    for (AccessProfile& profile : kernel.profiles) {
      if (profile.launch.device < devices.size()) profile.launch.device = devices[profile.launch.device];
    }
    add_kernel(std::move(kernel), recording.devices.empty() ? 0 : recording.devices.front().architecture,
               types);
  }
}

Recording Merger::finish() && {
  std::map<TypeTable, TypeId> first_ids;
  for (std::size_t i = 0; i < merged_.kernels.size(); ++i) {
    const auto [entry, is_new] = first_ids.try_emplace(types_of_kernel_[i]);
    if (is_new) entry->second = append_types(merged_.types, *entry->first);
    for (TypeId& parameter : merged_.kernels[i].parameters) parameter += entry->second;
    for (AccessProfile& profile : merged_.kernels[i].profiles) {
      for (ModuleVariable& variable : profile.launch.variables) {
        if (variable.type) *variable.type += entry->second;
      }
    }
  }
  const auto note = [&](std::string text) {
    merged_.notes.push_back({NoteKind::detail_missing, std::move(text)});
  };
  if (failed_ranks_ > 0)
    note(fmt::format("{} of the recordings had failures; the first is {}.", failed_ranks_,
                     first_failed_rank_));
  if (empty_ranks_ > 0)
    note(fmt::format("{} of the recordings had no figures; the first is {}.", empty_ranks_,
                     first_empty_rank_));
  if (left_out_remarks_) note(fmt::format("Only the first {} failures and notes were kept.", most_remarks));
  return std::move(merged_);
}

}  // namespace coalesce
