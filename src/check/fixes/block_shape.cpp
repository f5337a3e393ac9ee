// Gives a block another shape, or lets its x run along another axis. Every thread that did any work before
// has its counterpart afterwards, and a thread that is new does none.
#include "check/fixes/kernel_text.hpp"
#include "check/fixes/launch_edits.hpp"
#include "check/fixes/thread_guard.hpp"

namespace check {

using namespace clang;

namespace {

constexpr std::int64_t threads_in_a_warp = 32, usual_threads = 256, most_threads = 1024,
                       most_threads_in_z = 64;

// The axis along which the most accesses step by a constant, other than x.
std::size_t contiguous_axis(const SolitaryKernel& kernel) {
  std::array<int, 3> votes{};
  for (const PlacedAccess* access : kernel.wasteful) {
    std::array<std::int64_t, 3> steps{};
    for (const auto& [axis, step] : llvm::enumerate(steps))
      step =
          constant_step(access->address, coordinate_atom(Coordinate::thread_index, axis)).value_or(INT64_MAX);
    const auto* least = std::ranges::min_element(steps);
    if (*least != INT64_MAX) ++votes.at(static_cast<std::size_t>(least - steps.begin()));
  }
  return votes[2] > votes[1] ? 2 : 1;
}

// blockIdx or threadIdx, if the kernel has no use for any other coordinate along the axis.
std::optional<Coordinate> sole_coordinate(const AxisUse& use) {
  std::set<Coordinate> used;
  for (const ExpressionIn& mention : use.mentions)
    used.insert(coordinate_in(*mention.expression).value().first);
  for (const Coordinate index : {Coordinate::thread_index, Coordinate::block_index}) {
    if (used == std::set{index}) return index;
  }
  return std::nullopt;
}

// The axes here are the kernel's own, as it is written before the edit. The grid keeps them, since only its x
// may exceed 65535.
class BlockShaper {
 public:
  // `along` becomes the block's x. It is 0 if only the shape changes.
  BlockShaper(SolitaryKernel& kernel, std::size_t along, const common::OnBlock& fix, FixPlan& plan)
      : kernel_(kernel.values.program, kernel.function()),
        along_(along),
        wanted_{fix.block_x, fix.block_y},
        guard_(kernel) {
    KernelText text(kernel.values, "_swapped");
    for (const AxisUse& use : kernel.coordinates.axes) {
      text.rewrite(use.mentions, [&](Coordinate coordinate, std::size_t axis) {
        const bool is_of_block =
            coordinate == Coordinate::thread_index || coordinate == Coordinate::block_size;
        return is_of_block && moved(axis) != axis ? coordinate_atom(coordinate, moved(axis)).name : "";
      });
    }
    KernelText with_widths = text;
    const std::vector<Limit> limits = limits_on(kernel.values, kernel.accesses);
    for (const auto& [index, axis] : llvm::enumerate(axes_)) {
      axis = read_axis(kernel, index, limits, with_widths);
      if (along == 0) find_sole_coordinate(kernel, index, limits, plan);
    }
    kept_shape_ = text.finish(plan.called_less);
    new_shape_ = with_widths.finish(plan.called_less);
    plan.refuse(text.obstacle);
    keeps_shape_ = kernel.why_threads_meet.empty() ? with_widths.obstacle : kernel.why_threads_meet;
    if (is_marked(kernel.function(), "launch_bounds") || is_marked(kernel.function(), "cluster_dims"))
      keeps_shape_ = kernel.place() + " is compiled for a certain block";
  }

  void operator()(const ProjectFacts& facts, FixPlan& plan) const {
    const std::vector<LaunchSite> sites = launches_of(kernel_, facts, plan);
    std::string why_not = keeps_shape_;
    for (const LaunchSite& site : sites) {
      for (const auto& [axis, extent] : llvm::zip(axes_, site.block.extents)) {
        if (axis.width && site.evaluate(*axis.width) != extent)
          why_not = site.place + " is not shown to launch the block that the kernel counts on";
      }
    }
    const bool may_reshape = why_not.empty();
    std::vector<std::optional<NewLaunch>> launches(sites.size());
    // Tests at run time make a larger edit, so they are the last resort. A swap needs them only if its rows
    // stay short.
    const bool needs_shape =
        along_ == 0 || llvm::all_of(sites, [&](const LaunchSite& site) {
          return site.block.extents.at(along_).constant().value_or(threads_in_a_warp) < threads_in_a_warp / 4;
        });
    for (const auto& [site, launch] : llvm::zip(sites, launches)) {
      if (may_reshape) launch = reshaped({site, sites, false}, why_not);
      if (may_reshape && needs_shape && !launch) launch = reshaped({site, sites, true}, why_not);
    }
    const bool is_reshaped = llvm::any_of(launches, [](const auto& launch) { return launch.has_value(); });
    if (along_ == 0 && !is_reshaped)
      plan.refuse(why_not.empty() ? "its block has that shape already" : why_not);
    common::TextEdits edits = is_reshaped ? new_shape_ : kept_shape_;
    const std::vector<std::size_t> counted = adapt_kernel(launches, edits);
    guard_.add_to(edits, counted, along_, sites);
    for (const auto& [site, launch] : llvm::zip(sites, launches)) {
      if (!launch && along_ == 2 &&
          site.block.extents[0].constant().value_or(most_threads) > most_threads_in_z)
        plan.refuse(site.place + " may launch more than 64 threads along x, which z cannot have");
      NewLaunch edited = launch.value_or(NewLaunch{.block = {{{moved(0)}, {moved(1)}, {moved(2)}}}});
      edited.counted = counted;
      edit_launch(site, edited, sites, plan);
    }
    plan.agree_on(kernel_.place, edits);
  }

 private:
  struct Axis {
    std::string needs_blocks;
    bool is_unused = false;
    bool counts_threads = false;
    std::optional<Formula> width;
    std::vector<Formula> bounds;
    std::optional<Coordinate> sole;
    common::TextEdits with_position;  // in place of the sole coordinate
  };

  struct Occasion {
    const LaunchSite& site;
    const std::vector<LaunchSite>& all;
    bool may_test;
  };

  Axis read_axis(SolitaryKernel& kernel, std::size_t index, const std::vector<Limit>& limits,
                 KernelText& with_widths) const {
    const AxisUse& use = kernel.coordinates.axes.at(index);
    Axis axis{use.needs_blocks, use.mentions.empty(), use.counts_threads, std::nullopt,
              bounds_on(use.position, limits)};
    if (axis.is_unused)
      axis.needs_blocks = fmt::format("{} has no use for the block's {}", kernel.place(), axis_names[index]);
    for (const ExpressionIn& width :
         use.needs_blocks.empty() ? ArrayRef(use.widths) : ArrayRef<ExpressionIn>()) {
      axis.width = kernel.values.value(*width.expression, *width.frame);
      with_widths.replace(width, coordinate_atom(Coordinate::block_size, moved(index)).name);
    }
    return axis;
  }

  void find_sole_coordinate(SolitaryKernel& kernel, std::size_t index, const std::vector<Limit>& limits,
                            FixPlan& plan) {
    const AxisUse& use = kernel.coordinates.axes.at(index);
    const std::optional<Coordinate> sole = sole_coordinate(use);
    if (!sole) return;
    Axis& axis = axes_.at(index);
    axis.bounds = bounds_on(coordinate_atom(*sole, index), limits);
    KernelText as_position(kernel.values, "_spread");
    as_position.rewrite(use.mentions, [](Coordinate, std::size_t each) { return position_text(each); });
    axis.with_position = as_position.finish(plan.called_less);
    if (!axis.with_position.empty()) axis.sole = sole;
  }

  // blockIdx is a thread's position in blocks of one thread, and threadIdx is in a grid of one block.
  bool has_position(std::size_t index, const std::vector<LaunchSite>& sites) const {
    const Axis& axis = axes_.at(index);
    return axis.needs_blocks.empty() ||
           (axis.sole && llvm::all_of(sites, [&](const LaunchSite& site) {
              return (axis.sole == Coordinate::block_index ? site.block : site.grid).extents.at(index) == 1;
            }));
  }

  // Returns the axes along which some launch needs the guard.
  std::vector<std::size_t> adapt_kernel(const std::vector<std::optional<NewLaunch>>& launches,
                                        common::TextEdits& edits) const {
    std::set<std::size_t> counted;
    for (const std::optional<NewLaunch>& launch : launches) {
      if (!launch) continue;
      counted.insert(launch->counted.begin(), launch->counted.end());
      for (const auto& [axis, extent] : llvm::zip(axes_, launch->grid)) {
        if (extent.kind != NewGridExtent::Kind::kept)
          edits.insert(axis.with_position.begin(), axis.with_position.end());
      }
    }
    return {counted.begin(), counted.end()};
  }

  std::size_t moved(std::size_t axis) const { return axis_after_swap(axis, along_); }

  // The grid's extent for blocks of `size` threads along an axis.
  std::optional<NewGridExtent> grid_for(const Occasion& occasion, std::size_t index, std::int64_t size,
                                        NewLaunch& launch, std::string& why_not) const {
    const LaunchSite& site = occasion.site;
    using Kind = NewGridExtent::Kind;
    const Axis& axis = axes_.at(index);
    const std::int64_t old = site.block.extents.at(index).constant().value_or(0);
    const std::optional<std::int64_t> threads = site.threads_along(index).constant();
    const auto refuse = [&](const std::string& reason) { return why_not = reason, std::nullopt; };
    if (old == size) return NewGridExtent();
    // The old launch is the fallback, and it does not suit a kernel whose axes have changed places.
    const bool may_fall_back = occasion.may_test && along_ == 0 && site.statement;
    if (old == 0 && size == 1 && axis.is_unused && may_fall_back) {
      launch.maybe_not_flat.push_back(index);
      return NewGridExtent();
    }
    if (!has_position(index, occasion.all)) return refuse(axis.needs_blocks);
    if (index != 0 && (old == 0 || old > size) && threads.value_or(INT64_MAX) / size >= most_blocks_in_y) {
      if (!may_fall_back)
        return refuse(
            fmt::format("{} might need more than 65535 blocks along {}", site.place, axis_names[index]));
      launch.maybe_too_long.push_back(index);
    }
    for (const Formula& bound : axis.counts_threads ? ArrayRef<Formula>() : ArrayRef(axis.bounds)) {
      const std::optional<Formula> count = site.evaluate(bound);
      if (count && site.covers(index, *count)) return NewGridExtent{Kind::threads, size, count};
    }
    if (old != 0 && old % size == 0) return NewGridExtent{Kind::times, old / size};
    if (threads && *threads % size == 0) return NewGridExtent{Kind::threads, size};
    if (occasion.may_test && !axis.counts_threads && guard_.can_serve(occasion.all)) {
      launch.counted.push_back(index);
      return NewGridExtent{Kind::threads, size};
    }
    return refuse(
        fmt::format("{} would launch other threads along {}, which no bounds check is shown to stop",
                    site.place, axis_names[index]));
  }

  std::optional<NewLaunch> reshaped(const Occasion& occasion, std::string& why_not) const {
    if (along_ == 0 && wanted_[0] != 0) return reshaped(occasion, wanted_[0], why_not);
    // After a swap, one block follows another down the rows, so each should take a long piece of them.
    const std::optional<NewLaunch> wide =
        along_ != 0 ? reshaped(occasion, usual_threads / 2, why_not) : std::nullopt;
    return wide ? wide : reshaped(occasion, threads_in_a_warp, why_not);
  }

  std::optional<NewLaunch> reshaped(const Occasion& occasion, std::int64_t width,
                                    std::string& why_not) const {
    const LaunchSite& site = occasion.site;
    const std::size_t across = along_ == 0 ? 1 : 0, third = 3 - along_ - across;
    const auto old = [&](std::size_t axis) { return site.block.extents.at(axis).constant().value_or(0); };
    const std::int64_t depth = std::max<std::int64_t>(old(third), 1);
    if (along_ != 0 && old(along_) >= width && old(0) <= most_threads_in_z) return std::nullopt;
    const std::int64_t rows = along_ == 0 && wanted_[1] != 0 ? wanted_[1] : usual_threads / width;
    for (const std::int64_t height : {std::max<std::int64_t>(1, rows / depth), old(across)}) {
      NewLaunch launch;
      const auto fits = [&](std::size_t axis, std::int64_t size) {
        const std::optional<NewGridExtent> extent = grid_for(occasion, axis, size, launch, why_not);
        launch.grid.at(axis) = extent.value_or(NewGridExtent());
        return extent.has_value();
      };
      if (height == 0 || width * height * depth > most_threads || !fits(along_, width) ||
          !fits(across, height) || !fits(third, depth) ||
          (along_ == 0 && old(0) == width && old(1) == height))
        continue;
      if (old(third) == 0) launch.block.at(third).number = depth;
      launch.block.at(0).number = width;
      launch.block.at(moved(across)).number = height;
      return launch;
    }
    return std::nullopt;
  }

  LaunchedKernel kernel_;
  std::size_t along_;
  std::array<std::int64_t, 2> wanted_;
  ThreadGuard guard_;
  std::array<Axis, 3> axes_;
  common::TextEdits kept_shape_, new_shape_;  // of the kernel
  std::string keeps_shape_;                   // why it must
};

}  // namespace

void plan_fix(const Program& program, const common::SwapXAndY& fix, FixPlan& plan) {
  for_each_kernel(program, fix, plan, [&](SolitaryKernel& kernel) {
    // Each block keeps its threads, so they may still meet at barriers.
    if (!kernel.why_lanes_matter.empty()) return plan.refuse(kernel.why_lanes_matter);
    kernel.require_plain_outside_calls(plan);
    const std::size_t along = contiguous_axis(kernel);
    const Atom index = coordinate_atom(Coordinate::thread_index, along);
    if (llvm::none_of(kernel.coordinates.axes.at(along).mentions, [&](const ExpressionIn& each) {
          return kernel.values.value(*each.expression, *each.frame) == index;
        }))
      return plan.refuse(kernel.place() + " does not use " + index.name);
    plan.completions.emplace_back(BlockShaper(kernel, along, fix, plan));
  });
}

void plan_fix(const Program& program, const common::WidenBlock& fix, FixPlan& plan) {
  for_each_solitary_kernel(program, fix, plan, [&](SolitaryKernel& kernel) {
    plan.completions.emplace_back(BlockShaper(kernel, 0, fix, plan));
  });
}

}  // namespace check
