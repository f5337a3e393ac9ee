// What both ways of giving a row a warp do to the loop along it.
#pragma once

#include "check/fixes/kernel_text.hpp"
#include "check/fixes/solitary_kernel.hpp"
#include "check/flow/shared_loop.hpp"

namespace check {

// Whether a wasteful access moves to its neighbour in each iteration, of which there may be many.
bool runs_along_row(const SolitaryKernel& kernel, const SharedLoop& loop);

// What starts each lane at an iteration of its own, and steps over those of the others.
struct LaneHeader {
  std::vector<Splice> edits;
  std::vector<std::string> before;  // the statements that the loop needs
};
LaneHeader header_for_lanes(KernelText& text, const Program& program, const SharedLoop& loop,
                            const std::string& lane, const std::string& lanes);

// Tests that all of the loop's arrays are apart, to be made before it. Empty if one cannot be written.
std::vector<std::string> overlap_tests(const Program& program, const SharedLoop& loop);

// The same without a test: it is shown from the source, or else assumed.
void require_apart(const Program& program, const SharedLoop& loop, FixPlan& plan);

bool starts_at_zero(const SharedLoop& loop, const clang::Expr& total);

void note_reordered_sums(const SharedLoop& loop, FixPlan& plan);

}  // namespace check
