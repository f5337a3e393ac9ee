#include <algorithm>
#include <bit>

#include "analysis/access/thread_plans.hpp"
#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

// A row's spans are all alike, so a few rows and the start of each stand for the rest.
PlanAfter along_rows(const AccessGroup& group) {
  constexpr unsigned most_rows = 8;
  AccessPlan plan{{}, {{0, group.spans.front().width}}};
  for (const WarpRequest& rows : group.elements) {
    std::uint32_t left = rows.active;
    for (unsigned taken = 0; taken < most_rows && left != 0; ++taken, left &= left - 1) {
      WarpRequest& request = plan.elements.emplace_back();
      for (unsigned lane = 0; lane < std::min<std::size_t>(warp_size, group.spans.size()); ++lane) {
        request.active |= 1U << lane;
        request.addresses[lane] = rows.addresses[std::countr_zero(left)] + group.spans[lane].offset;
      }
    }
  }
  return {{plan}};
}

// A warp does the work of one thread, and its lanes share out the rounds of the loop.
PlanAfter with_a_warp_per_thread(const Evidence& /*launch*/, const AccessGroup& group) {
  if (group.loops_over_element || group.spans.size() >= warp_size) return along_rows(group);
  AccessPlan plan{{}, group.spans};
  const auto width = static_cast<std::int64_t>(group.spans.front().width);
  const std::int64_t step = std::abs(group.round_step) <= most_unrolled * width ? width : group.round_step;
  // All lanes read one element of a row that they share, so there the loop starts with the row.
  const bool is_shared = group.traffic.sectors == group.traffic.requests;
  for (const WarpRequest& request : group.elements) {
    const std::uint64_t start = first_address(request);
    plan.elements.push_back(stepping_lanes(is_shared ? start / sector_bytes * sector_bytes : start,
                                           group.round_step == 0 ? 0 : step));
  }
  // What stays in place during the loop, such as a sum, is moved once, by one lane.
  // Its first instruction may lie before the loop, and an unrolled loop has several.
  const double warps = static_cast<double>(group.instructions.front()->traffic->requests) / group.rounds;
  const double moves =
      static_cast<double>(group.traffic.requests) / warps / static_cast<double>(group.spans.size());
  return {{plan}, active_share(group) * (group.round_step == 0 ? warp_size / std::max(moves, 1.0) : 1)};
}

void add_reduction(const WorkloadChange& change) {
  constexpr double instructions_a_reduction = 30;
  change.fixed.instructions += instructions_a_reduction * change.fixed.warps();
  change.fixed.closing_seconds = change.gpu.timing.exchange_seconds;
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::WarpPerRow& /*fix*/) {
  return {.reach = Reach::threads,
          .replay = with_a_warp_per_thread,
          .change_workload = add_reduction,
          .thread_factor = [](const ReplayedLaunch& /*launch*/) { return double{warp_size}; },
          .shares_loop = true};
}

template <>
FixWords words_of_kind(const common::WarpPerRow& /*fix*/, const Places& places) {
  FixWords words{
      .summary = places.launch ? "give each thread's row of work to a warp, whose 32 lanes share the loop"
                               : "give each row a warp, whose lanes take neighbouring elements",
      .steps = {fmt::format("index: take the row from the warp's number, not the thread's ({}); a stride "
                            "over the rows counts warps too",
                            thread_indices_text(places)),
                fmt::format("loop: give each lane every 32nd iteration of {}, from its own on, and likewise "
                            "in any other loop over the columns",
                            loop_text(places)),
                fmt::format(
                    "reduction: combine {} across the warp before it is used, counting its start once; "
                    "one lane alone makes each write that is not to a column of its own",
                    totals_text(places)),
                "launch: 32 times the threads, in blocks of whole warps, at every launch of the kernel; drop "
                "any dimension that it ignores"},
      .needs = "the loop's iterations share nothing but those sums, minima or maxima",
      .price = {"32 times the threads; any floating-point sums round differently"},
      .name = "a warp for each row"};
  if (places.launch && places.totals.empty())
    words.steps[2] +=
        "; if the loop is a search, let each lane stop at its first hit, and take the lowest index among "
        "those";
  if (places.keeps_best)
    words.steps[2] +=
        "; a value that goes with the least or greatest comes from the lane that has it, or on a tie from "
        "the earliest iteration";
  if (places.has_block_barriers) {
    words.steps.insert(words.steps.begin(),
                       "barriers: the threads will no longer fit in one block, so end the kernel at each "
                       "__syncthreads and launch the rest as "
                       "another; keep in an array what a thread carries across");
    words.name.clear();
  }
  if (places.tile) {
    words.steps.insert(
        words.steps.begin(),
        fmt::format(
            "tile: drop {} and its barriers, and let one loop read all the elements from global memory",
            name_or(as_code(*places.tile), "the shared tile")));
    words.name.clear();
  }
  add_sketch(words, R"(
__global__ void example(float* a, float* sums, int rows, int n) {
  size_t row = (size_t{blockIdx.x} * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int k = lane; k < n; k += 32) sum += a[row * n + k];
  for (int step = 16; step > 0; step /= 2)
    sum += __shfl_xor_sync(~0U, sum, step);
  if (lane == 0) sums[row] += sum;
}
void launch_example(float* a, float* sums, int rows, int n) {
  example<<<(rows + 7) / 8, 256>>>(a, sums, rows, n);
})");
  return words;
}

}  // namespace coalesce
