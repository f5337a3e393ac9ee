#include "compare/expected_memory.hpp"

#include <fmt/format.h>

#include "compare/process_pair.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

std::string place_of(const ProcessMemory& memory, const Sighting& sighting) {
  const std::string name = memory.name_of_buffer(sighting.buffer);
  switch (sighting.occasion) {
    case Occasion::launch:
    case Occasion::repeat:
      return fmt::format("in {}, after launch {} of {}", name, sighting.launch + 1,
                         split_signature(memory.name_of_kernel(sighting.kernel)).function);
    case Occasion::copy: return "in " + name + ", as it is copied to the host";
    case Occasion::synchronisation: return "in " + name + ", when the host has waited for the GPU";
    case Occasion::start:
    case Occasion::end: break;
  }
  return "in " + name + ", as it is freed or left at exit";
}

}  // namespace

// Compares the memory of one process.
class ExpectedMemory::Judge {
 public:
  Judge(const ExpectedMemory& expected, std::size_t process, const KnownEdit& edit, Comparison& comparison)
      : expected_(expected),
        process_(process),
        plain_(expected.first_[process]),
        edit_(edit),
        found_(comparison) {}

  double run(const ProcessMemory& other) {
    const ProcessPair runs(plain_, other, edit_, expected_.fresh_byte_);
    std::map<std::pair<std::uint32_t, std::uint64_t>, bool>
        launches;  // whether all that one wrote was compared
    for (std::size_t i = 0; i < plain_.log.sightings.size() && found_.difference.empty(); ++i) {
      const Sighting& sighting = plain_.log.sightings[i];
      const bool is_after_launch = follows_a_launch(sighting.occasion);
      if (is_after_launch) note_launch(sighting);
      if (is_after_launch && !edit_.keeps_launches) continue;
      if (sighting.was_written) written_.insert(sighting.buffer);
      const bool was_compared = compare(runs, i);
      if (was_compared && sighting.bytes == plain_.log.buffers[sighting.buffer].bytes) {
        for (auto& [kernel, buffers] : not_compared_yet_) buffers.erase(sighting.buffer);
      }
      if (is_after_launch && sighting.was_written)
        launches.try_emplace({sighting.kernel, sighting.launch}, true).first->second &= was_compared;
    }
    for (const auto& [launch, was_compared] : launches) {
      if (was_compared) found_.verified_kernels.insert(plain_.name_of_kernel(launch.first));
    }
    // An edit may have given the work to other launches.
    for (const auto& [kernel, buffers] : not_compared_yet_) {
      if (buffers.empty()) found_.verified_kernels.insert(plain_.name_of_kernel(kernel));
    }
    // Rounding that the windows show elsewhere explains it.
    if (found_.difference.empty() && found_.memory.bound == 0) found_.difference = unseen_difference_;
    found_.memory.count += compared_.size();
    found_.memory.unrepeatable += unrepeatable_.size();
    for (const std::uint32_t buffer : written_) {
      if (compared_.contains(buffer) || unrepeatable_.contains(buffer)) continue;
      ++found_.memory.unmatched;
      found_.misses_a_result |= plain_.facts_of(buffer).was_read_by_host;
    }
    return largest_excused_;
  }

 private:
  void note_launch(const Sighting& sighting) {
    if (sighting.was_written) not_compared_yet_[sighting.kernel].insert(sighting.buffer);
    if (!edit_.reorders_arithmetic || is_reordered_) return;
    is_reordered_ =
        edit_.reordering_kernels.contains(split_signature(plain_.name_of_kernel(sighting.kernel)).function);
  }

  // Returns whether every value was compared.
  bool compare(const ProcessPair& runs, std::size_t index) {
    const auto values = runs.results_at(index, expected_.lost_columns(process_, index));
    if (!values) return false;
    const Sighting& sighting = plain_.log.sightings[index];
    const auto is_far_off = [](const Deviation& each) { return each.largest > rounding_bound(each.kind); };
    if (values->is_guess && std::ranges::any_of(values->deviations, is_far_off)) return false;
    const auto lost = static_cast<std::size_t>(std::ranges::count_if(
        values->deviations, [&](const Deviation& each) { return !judge(each, index); }));
    if (values->differs_unseen && !expected_.unsteady_buffers_.contains({process_, sighting.buffer}))
      unseen_difference_ = place_of(plain_, sighting) + ", some of the bytes differ";
    if (lost > 0) unrepeatable_.insert(sighting.buffer);
    if (lost > 0 && lost == values->deviations.size()) return false;
    compared_.insert(sighting.buffer);
    ++found_.sightings;
    found_.memory.bytes += values->is_sampled ? sighting.kept_bytes : sighting.bytes;
    found_.memory.is_sampled |= values->is_sampled;
    return lost == 0;
  }

  // Returns whether the column repeats.
  bool judge(const Deviation& deviation, std::size_t index) {
    const Sighting& sighting = plain_.log.sightings[index];
    using Verdict = Variation::Verdict;
    const auto known = expected_.variations_.find({process_, sighting.buffer, deviation.column});
    const Variation variation = known != expected_.variations_.end() ? known->second : Variation();
    const Verdict verdict = variation.judge(deviation, index, found_.memory);
    const auto note_first = [&](std::string& text) {
      if (text.empty()) text = place_of(plain_, sighting) + ", " + deviation.example;
    };
    if (verdict == Verdict::differs) note_first(found_.difference);
    if (verdict == Verdict::within_rounding && is_reordered_) found_.is_reordered = true;
    if (verdict == Verdict::within_rounding && !is_reordered_) note_first(found_.rounding);
    if (verdict == Verdict::within_rounding || verdict == Verdict::within_spread)
      largest_excused_ = std::max(largest_excused_, deviation.largest * deviation.typical);
    return verdict != Verdict::unrepeatable;
  }

  const ExpectedMemory& expected_;
  std::size_t process_;
  const ProcessMemory& plain_;
  const KnownEdit& edit_;
  Comparison& found_;
  std::set<std::uint32_t> written_, compared_, unrepeatable_;
  std::map<std::uint32_t, std::set<std::uint32_t>> not_compared_yet_;  // of the buffers that a kernel wrote
  bool is_reordered_ = edit_.reorders_arithmetic && edit_.reordering_kernels.empty();  // by now
  std::string unseen_difference_;
  double largest_excused_ = 0;
};

ExpectedMemory::ExpectedMemory(RunMemory first_run, std::optional<std::uint8_t> fresh_byte)
    : first_(std::move(first_run)), fresh_byte_(fresh_byte) {}

// Once plain runs are far apart in a column, nothing that it holds later can count.
ColumnFilter ExpectedMemory::lost_columns(std::size_t process, std::size_t sighting) const {
  return [=, this](const std::string& column) {
    const auto known = variations_.find({process, first_[process].log.sightings[sighting].buffer, column});
    return known != variations_.end() && known->second.is_lost_by(sighting);
  };
}

void ExpectedMemory::learn(const RunMemory& plain_run) {
  const KnownEdit none;
  for (std::size_t process = 0; process < std::min(first_.size(), plain_run.size()); ++process) {
    const std::vector<Sighting>& sightings = first_[process].log.sightings;
    const ProcessPair runs(first_[process], plain_run[process], none, fresh_byte_);
    for (std::size_t i = 0; i < sightings.size(); ++i) {
      const auto values = runs.results_at(i, lost_columns(process, i));
      if (!values || values->is_identical) continue;
      unsteady_buffers_.emplace(process, sightings[i].buffer);
      for (const Deviation& deviation : values->deviations) {
        Variation& variation = variations_[{process, sightings[i].buffer, deviation.column}];
        variation.learn(deviation, i);
        varies_ |= variation.has_been_seen();
        repeats_ &= variation.always_repeats();
      }
    }
  }
}

bool ExpectedMemory::depends_on_thread_order() const {
  return std::ranges::any_of(first_, [](const ProcessMemory& process) {
    return std::ranges::any_of(process.log.kernels, &LaunchedKernel::has_float_atomics);
  });
}

std::vector<ElementLayout> ExpectedMemory::padded_layouts() const {
  std::vector<ElementLayout> padded;
  for (const ProcessMemory& process : first_) {
    std::ranges::copy_if(process.layouts(), std::back_inserter(padded), [](const ElementLayout& layout) {
      std::uint64_t used = 0;
      for (const Column& column : layout.columns) used += column.size * column.count;
      return used > 0 && used < layout.size;
    });
  }
  return padded;
}

double ExpectedMemory::compare(const RunMemory& run, const KnownEdit& edit, Comparison& comparison) const {
  double largest_excused = 0;
  for (std::size_t process = 0; process < std::min(first_.size(), run.size()); ++process) {
    largest_excused = std::max(largest_excused, Judge(*this, process, edit, comparison).run(run[process]));
    comparison.is_thinned |= first_[process].log.is_thinned;
    for (const std::string& why : {first_[process].log.why_incomplete, run[process].log.why_incomplete}) {
      if (!why.empty()) comparison.why_no_memory = why;
    }
  }
  if (run.size() < first_.size() && comparison.difference.empty())
    comparison.difference = run.empty() ? "it launches no kernel" : "fewer of its processes launch kernels";
  return largest_excused;
}

}  // namespace coalesce
