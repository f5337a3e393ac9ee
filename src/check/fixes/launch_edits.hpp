// Changes the grid and the block of a kernel, at every place that launches it.
#pragma once

#include "check/fixes/plan.hpp"

namespace check {

// What outlasts a view of a kernel.
struct LaunchedKernel {
  LaunchedKernel(const Program& program, const clang::FunctionDecl& kernel);

  std::string key, symbol, name, place;
  Region region;
  bool is_exported = false;
};

// Refuses the plan unless these are all of them, and each can be edited. For use in a completion.
std::vector<LaunchSite> launches_of(const LaunchedKernel& kernel, const ProjectFacts& facts, Plan& plan);

struct NewGridExtent {
  enum class Kind : std::uint8_t {
    kept,
    fixed,    // `number` blocks
    times,    // `number` times as many blocks
    divided,  // by `number`, rounded up
    threads,  // a block for every `number` of the threads that it had, rounded up
  };
  Kind kind = Kind::kept;
  std::int64_t number = 0;
  // With `threads`: it is enough to cover so many of them. In the launching function's terms.
  std::optional<Formula> count;
};

struct NewBlockExtent {
  std::size_t axis;         // whose old extent it takes,
  std::int64_t number = 0;  // unless this is given
};

struct NewLaunch {
  std::array<NewGridExtent, 3> grid;
  std::array<NewBlockExtent, 3> block{{{0}, {1}, {2}}};
  // The axes along which the kernel is told how many threads the launch had, in new last arguments.
  std::vector<std::size_t> counted;
  // The launch stays as it was, by a test at run time, if the new grid has too many blocks along one of these
  // axes,
  std::vector<std::size_t> maybe_too_long;
  // or if its block has several threads along one of these.
  std::vector<std::size_t> maybe_not_flat;

  bool is_tested() const { return !maybe_too_long.empty() || !maybe_not_flat.empty(); }
};

inline constexpr std::int64_t most_blocks_in_y = 65535;

// A variable that serves only the kernel's launches is edited where it is defined.
void edit_launch(const LaunchSite& site, const NewLaunch& launch, const std::vector<LaunchSite>& all,
                 FixPlan& plan);

}  // namespace check
