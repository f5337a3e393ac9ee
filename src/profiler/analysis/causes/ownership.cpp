#include "analysis/causes/ownership.hpp"

#include <algorithm>

#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

bool is_users_line(const std::optional<SourceLocation>& line, const Origin& origin) {
  return origin.library.empty() || (line ? !is_library_file(line->file) : origin.runs_users_code);
}

// In double precision, sin and cos load their coefficients from one of two rows, on their caller's line.
bool reads_sine_coefficients(const AccessGroup& group) {
  constexpr std::uint64_t table_bytes = 128, row_bytes = 64;
  const auto stays_in_table = [&](const WarpRequest& request) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint64_t apart = request.addresses[lane] - first_address(group.elements.front()) + row_bytes;
      if (request.is_active(lane) && (apart > table_bytes || apart % row_bytes != 0)) return false;
    }
    return true;
  };
  return group.kind == AccessKind::load && group.pointee.pointer == nullptr &&
         std::ranges::all_of(group.elements, stays_in_table);
}

Fix callers_fix(const Diagnosis& diagnosis, const GroupEvidence& evidence) {
  const Origin& origin = evidence.launch.origin;
  // The struct is the caller's, even if the code that moves it is not.
  if (diagnosis.fix.kind == FixKind::align && origin.language == common::Language::cuda &&
      !diagnosis.fix.type.empty() && !diagnosis.fix.moves_whole)
    return diagnosis.fix;
  const LaneShape shape = evidence.lanes.shape;
  if (shape == LaneShape::irregular && origin.takes_indices) return {FixKind::sort_indices};
  if (shape == LaneShape::stepped && origin.takes_strides) return {FixKind::pass_contiguous};
  if (shape == LaneShape::shifted && origin.takes_strides) return {FixKind::align_rows};
  return {FixKind::leave_to_library};
}

}  // namespace

bool is_within_users_reach(const Finding& finding, const Origin& origin) {
  const Fix& fix = finding.advice.fix;
  if (fix.kind == FixKind::reorder_fields) return !is_library_type(fix.type, fix.definition.file);
  // Triton lays out shared memory and the stack itself.
  if (origin.language == common::Language::triton)
    return fix.kind == FixKind::more_per_thread || fix.kind == FixKind::fewer_live_values;
  // A library's variable stays the library's when its functions are inlined into the user's kernel.
  return is_users_line(finding.sites.front().source, origin) && !is_library_file(fix.definition.file);
}

Diagnosis within_users_reach(Diagnosis diagnosis, const GroupEvidence& evidence) {
  const Origin& origin = evidence.launch.origin;
  const bool is_triton = origin.language == common::Language::triton;
  if (!is_users_line(user_line(evidence.group.instructions.front()->source), origin)) {
    diagnosis.fix = callers_fix(diagnosis, evidence);
    diagnosis.fix.library = origin.library;
  } else if (reads_sine_coefficients(evidence.group)) {
    diagnosis.fix = {.kind = FixKind::leave_to_library, .library = "CUDA's math library"};
  } else if (is_triton && diagnosis.step) {
    // Triton places the threads itself, from the shape of the block of pointers.
    diagnosis.fix = {FixKind::follow_contiguous};
  }
  if (is_triton || !diagnosis.fix.library.empty()) {
    diagnosis.further = diagnosis.fallback = std::nullopt;
    if (diagnosis.fix.kind != FixKind::align) {
      diagnosis.price.clear();
      diagnosis.of_struct.reset();
    }
  }
  diagnosis.fix.language = origin.language;
  for (auto* other : {&diagnosis.further, &diagnosis.fallback}) {
    if (*other) (*other)->language = origin.language;
  }
  return diagnosis;
}

}  // namespace coalesce
