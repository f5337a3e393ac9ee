#include "fixes/parts/guesses.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "analysis/causes/block_sizes.hpp"

namespace coalesce {
namespace {

// Of the kernel's sectors. Less is left to the edit that the analysis chooses.
constexpr double notable_waste = 0.08;

bool has_cause(const Finding& finding, std::initializer_list<std::string_view> causes) {
  return std::ranges::count(causes, finding.cause) > 0;
}

bool has_only(AccessKind kind, const Finding& finding) {
  return std::ranges::all_of(finding.sites, [&](const Site& site) {
    return std::ranges::count(site.kinds, kind) == std::ssize(site.kinds);
  });
}

class Guesses {
 public:
  void add_for(const Finding& finding) {
    const common::OnLines lines{common::accesses_of(finding.advice.fix)};
    if (lines.accesses.empty() || !finding.advice.places.library.empty() ||
        finding.advice.places.language != Language::cuda)
      return;
    finding_ = &finding;
    if (has_cause(finding, {"narrow-access"})) add(common::MorePerThread{lines});
    if (has_cause(finding, {"repeated-access"})) {
      for (const bool keeps_order : {false, true}) add(common::HoldInRegisters{lines, keeps_order});
    }
    // A sample that was cut short may not show that scattered atomics contend.
    if (has_cause(finding, {"atomic-contention"}) ||
        (has_cause(finding, {"scattered"}) && has_only(AccessKind::atomic, finding))) {
      add(common::ReduceInWarp{{lines}});
      add(common::ReduceInBlock{{lines}});
    }
    if (finding.waste_share < notable_waste) return;
    // A sum that lives in memory is stored in each iteration, with the stride of its row.
    if (has_cause(finding, {"strided"}) && !has_only(AccessKind::load, finding))
      add(common::HoldInRegisters{lines});
    if (has_cause(finding, {"strided", "scattered", "idle-lanes", "partial-struct"}))
      add_other_threads(lines);
    if (has_cause(finding, {"strided", "partial-struct", "odd-size", "under-aligned", "split-access"}))
      add_other_layouts(lines);
    const auto* of_struct = common::part_of<common::OnStruct>(finding.advice.fix);
    if (of_struct != nullptr && has_cause(finding, {"odd-size"})) add(common::WarpAccess{*of_struct});
  }

  std::vector<Advice> all;

 private:
  void add(Fix fix) {
    if (common::as_mechanical(fix)) all.push_back({std::move(fix), finding_->advice.places});
  }

  // Such an edit is to the whole kernel, so it is asked for once, with all the lines that it might serve.
  void add_once(Fix fix) {
    const auto known =
        std::ranges::find_if(all, [&](const Advice& each) { return each.fix.index() == fix.index(); });
    if (known == all.end()) return add(std::move(fix));
    common::absorb(known->fix, fix);
  }

  void add_other_threads(const common::OnLines& lines) {
    const std::uint64_t step = step_bytes();
    // Lanes that take neighbouring structs are already in the best order.
    if (finding_->type && step > 0 && step <= finding_->type->size.value_or(0)) return;
    const Call& call = finding_->call;
    if (call.block.y > 1 || (call.grid && call.grid->y > 1))
      add_once(common::SwapXAndY{{lines, call.block.x, call.block.y}});
    add_once(common::FollowContiguous{lines});
    add_once(common::WarpPerRow{lines});
  }

  void add_other_layouts(const common::OnLines& lines) {
    if (const auto& type = finding_->type; type && type->size && type->definition) {
      add(common::SplitFields{
          {{lines, *type->size}, type->name, {type->definition->file, type->definition->line}}});
      if (step_bytes() <= *type->size) return;
    }
    if (step_bytes() <= finding_->picture.width) return;
    const common::OnRows rows{{lines, step_bytes()}};
    add(common::Interleave{rows});
    if (has_only(AccessKind::load, *finding_)) add(common::TransposedCopy{rows});
  }

  std::uint64_t step_bytes() const {
    return static_cast<std::uint64_t>(std::abs(finding_->step_bytes.value_or(0)));
  }

  const Finding* finding_ = nullptr;
};

// It splits its warps over rows, or leaves SMs or their threads unused.
bool has_awkward_blocks(const Launch& launch, std::uint64_t multiprocessors) {
  // An SM holds at most 32 blocks, and a large block keeps its place until its last warp ends.
  constexpr std::uint64_t resident_blocks = 32, fewest_threads = 2 * warp_size, most_threads = 512;
  const std::uint64_t blocks = launch.grid.value_or(Dim3()).volume(), threads = launch.block.volume();
  return launch.block.x % warp_size != 0 || threads > most_threads ||
         (blocks < multiprocessors && threads > warp_size) ||
         (threads < fewest_threads && blocks > resident_blocks * multiprocessors);
}

// A build is cheap beside what such a kernel might gain.
bool is_worth_a_sweep(const KernelResult& kernel) {
  constexpr double least_time_share = 0.2, most_dram_share = 0.6;
  return kernel.time_share >= least_time_share && kernel.dram_share < most_dram_share;
}

std::vector<Fix> other_launches(const KernelResult& kernel, const Launch& launch, const Device& device,
                                const common::OnLines& lines) {
  const std::uint64_t multiprocessors = std::max(device.multiprocessors, 1U);
  std::vector<Fix> all;
  const bool is_swept = is_worth_a_sweep(kernel);
  for (common::WidenBlock block : blocks_to_try(launch, multiprocessors)) {
    block.accesses = lines.accesses;
    const bool is_new = block.block_x != launch.block.x || block.block_y != launch.block.y;
    if (is_new && (is_swept || has_awkward_blocks(launch, multiprocessors))) all.emplace_back(block);
    if (!is_swept) break;
  }
  constexpr std::uint64_t threads_of_an_sm = 2048, usual_threads = 256, most_filled_part = 4;
  if (kernel.seconds && launch.grid &&
      threads_of(launch) * most_filled_part <= threads_of_an_sm * multiprocessors) {
    all.emplace_back(
        common::SpreadLoop{lines, multiprocessors * threads_of_an_sm / usual_threads, usual_threads});
    all.emplace_back(common::WarpPerRow{lines});
  }
  return all;
}

}  // namespace

std::vector<Advice> launch_guesses_for(const KernelResult& result, const Recording& recording) {
  const Kernel& kernel = recording.kernels.at(result.first_seen);
  const auto threads_in = [](const AccessProfile& profile) { return threads_of(profile.launch); };
  const auto largest = std::ranges::max_element(kernel.profiles, {}, threads_in);
  if (largest == kernel.profiles.end() || !kernel.launched_by.empty() || !result.library.empty()) return {};
  std::set<common::SourceLine> lines;
  for (const Instruction& access : largest->global()) {
    if (!access.source.empty()) lines.insert({access.source.back().file, access.source.back().line});
  }
  if (lines.empty()) return {};
  const Launch& launch = largest->launch;
  const Device device =
      launch.device < recording.devices.size() ? recording.devices[launch.device] : Device();
  std::vector<Advice> all;
  for (Fix& fix : other_launches(result, launch, device, {{lines.begin(), lines.end()}}))
    all.push_back({std::move(fix)});
  return all;
}

std::optional<Advice> prefetch_guess_for(const Kernel& kernel) {
  std::set<common::SourceLine> lines;
  for (const AccessProfile& profile : kernel.profiles) {
    if (std::ranges::none_of(profile.launch.pointers, &PointerArgument::is_managed)) continue;
    for (const Instruction& access : profile.global()) {
      if (!access.source.empty()) lines.insert({access.source.back().file, access.source.back().line});
    }
  }
  if (lines.empty() || !kernel.launched_by.empty()) return std::nullopt;
  return Advice{common::KeepOnDevice{{{lines.begin(), lines.end()}}}};
}

std::vector<Advice> guesses_for(std::span<const Finding> findings) {
  Guesses guesses;
  for (const Finding& finding : findings) guesses.add_for(finding);
  return std::move(guesses.all);
}

}  // namespace coalesce
