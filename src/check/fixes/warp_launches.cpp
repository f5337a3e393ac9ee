#include "check/fixes/warp_launches.hpp"

#include "check/fixes/launch_edits.hpp"

namespace check {

using namespace clang;

namespace {

constexpr std::int64_t lanes = 32;

// Each launch gets 32 threads for each that it had, in blocks of whole warps.
class WarpLaunches {
 public:
  WarpLaunches(SolitaryKernel& kernel, const AxisUse& x, WarpNumbering numbering)
      : kernel_(kernel.values.program, kernel.function()),
        numbering_(numbering),
        needs_blocks_(x.needs_blocks) {
    const bool has_position = numbering == WarpNumbering::by_position;
    if (has_position && !x.widths.empty())
      width_ = kernel.values.value(*x.widths.front().expression, *x.widths.front().frame);
    if (has_position && !x.counts_threads)
      bounds_ = bounds_on(x.position, limits_on(kernel.values, kernel.accesses));
    for (const auto& [is_idle, use] : llvm::zip(is_idle_, kernel.coordinates.axes))
      is_idle = use.mentions.empty() && !kernel.has_atomics_or_prints;
    keeps_block_ = is_marked(kernel.function(), "launch_bounds") || !kernel.why_threads_meet.empty();
  }

  void operator()(const ProjectFacts& facts, FixPlan& plan) const {
    const std::vector<LaunchSite> sites = launches_of(kernel_, facts, plan);
    for (const LaunchSite& site : sites) {
      if (width_ && site.evaluate(*width_) != site.block.extents[0])
        return plan.refuse(site.place + " is not shown to launch the block that the kernel counts on");
      edit_launch(site, for_warps(site, plan), sites, plan);
    }
  }

 private:
  NewLaunch for_warps(const LaunchSite& site, Plan& plan) const {
    using Kind = NewGridExtent::Kind;
    constexpr std::int64_t warps_in_a_block = 4;
    NewLaunch launch;
    std::optional<std::int64_t> rows = 1;
    for (const std::size_t axis : {1U, 2U}) {
      // Threads that the kernel cannot tell apart do the same work, and at best leave what one of them would.
      if (is_idle_.at(axis))
        std::tie(launch.grid.at(axis), launch.block.at(axis).number) =
            std::pair(NewGridExtent{Kind::fixed, 1}, 1);
      const auto extent = site.block.extents.at(axis).constant();
      if (!is_idle_.at(axis)) rows = rows && extent ? std::optional(*rows * *extent) : std::nullopt;
    }
    if (numbering_ == WarpNumbering::by_block) {
      const std::int64_t threads = site.block.extents[0].constant().value_or(0);
      if (threads <= 0 || !rows || threads * *rows > lanes || keeps_block_) plan.refuse(needs_blocks_);
      launch.block[0].number = lanes * threads;
      return launch;
    }
    if (numbering_ == WarpNumbering::over_grid && site.grid.extents[0] != 1) plan.refuse(needs_blocks_);
    if (site.block.extents[0].divided_by(lanes)) {
      launch.grid[0] = {Kind::times, lanes};
      return launch;
    }
    if (rows.value_or(INT64_MAX) > lanes || keeps_block_)
      plan.refuse(site.place + " launches blocks that may not be whole warps");
    launch.grid[0] = {Kind::threads, 1};
    for (const Formula& bound : rows == 1 ? ArrayRef(bounds_) : ArrayRef<Formula>()) {
      const std::optional<Formula> count = site.evaluate(bound);
      if (count && site.covers(0, *count)) launch.grid[0] = {Kind::threads, warps_in_a_block, count};
    }
    launch.block[0].number = lanes * launch.grid[0].number;
    return launch;
  }

  LaunchedKernel kernel_;
  WarpNumbering numbering_;
  std::string needs_blocks_;
  std::optional<Formula> width_;
  std::vector<Formula> bounds_;
  std::array<bool, 3> is_idle_{};
  bool keeps_block_ = false;
};

}  // namespace

std::vector<WarpNumbering> warp_numberings_for(const AxisUse& x) {
  if (x.needs_blocks.empty()) return {WarpNumbering::by_position};
  const bool knows_only_its_block = llvm::all_of(x.mentions, [](const ExpressionIn& mention) {
    return llvm::is_contained({Coordinate::thread_index, Coordinate::block_size},
                              coordinate_in(*mention.expression).value().first);
  });
  if (knows_only_its_block) return {WarpNumbering::over_grid, WarpNumbering::by_block};
  return {WarpNumbering::by_block};
}

void count_warps_for_threads(KernelText& text, const AxisUse& x, WarpNumbering numbering) {
  text.rewrite(x.mentions, [&](Coordinate coordinate, std::size_t axis) -> std::string {
    const bool is_index = coordinate == Coordinate::thread_index;
    if (axis != 0 || (!is_index && coordinate != Coordinate::block_size)) return "";
    if (numbering != WarpNumbering::over_grid) return coordinate_atom(coordinate, 0).name + " / 32";
    return is_index ? "(blockIdx.x * blockDim.x + threadIdx.x) / 32" : "gridDim.x * blockDim.x / 32";
  });
  if (numbering != WarpNumbering::by_position) return;
  for (const ExpressionIn& width : x.widths) text.replace(width, "blockDim.x / 32");
}

void launch_warps_for_threads(SolitaryKernel& kernel, const AxisUse& x, WarpNumbering numbering,
                              FixPlan& plan) {
  plan.completions.emplace_back(WarpLaunches(kernel, x, numbering));
}

}  // namespace check
