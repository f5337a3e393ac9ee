#include "analysis/causes/ownership.hpp"

#include <algorithm>

#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

bool is_users_line(const std::optional<SourceLocation>& line, const Origin& origin) {
  return origin.library.empty() || (line ? !is_library_file(line->file) : origin.runs_users_code);
}

// In double precision, sin and cos load their coefficients from one of two rows, on their caller's line.
bool reads_sine_coefficients(const GroupEvidence& evidence) {
  const AccessGroup& group = evidence.group;
  constexpr std::uint64_t table_bytes = 128, row_bytes = 64;
  const auto stays_in_table = [&](const WarpRequest& request) {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint64_t apart = request.addresses[lane] - first_address(group.elements.front()) + row_bytes;
      if (request.is_active(lane) && (apart > table_bytes || apart % row_bytes != 0)) return false;
    }
    return true;
  };
  // A table of the user's can have the same shape, and be reached through a pointer in memory.
  const auto line = user_line(group.instructions.front()->source);
  const FunctionText function(evidence.launch.recording.source_lines, line.value_or(SourceLocation{}));
  const bool may_call_it =
      !has_word(function.last_line(), "[") ||
      std::ranges::any_of(function.last_line(), [](std::string_view word) {
        return word.find("sin") != std::string_view::npos || word.find("cos") != std::string_view::npos;
      });
  return group.kind == AccessKind::load && !group.pointee.is_located() && may_call_it &&
         std::ranges::all_of(group.elements, stays_in_table);
}

Fix callers_fix(const Diagnosis& diagnosis, const GroupEvidence& evidence) {
  const Origin& origin = evidence.launch.origin;
  // The struct is the caller's, even if the code that moves it is not.
  const auto* align = std::get_if<common::Align>(&diagnosis.fix);
  if (align != nullptr && origin.language == Language::cuda && !align->type.empty() && !align->moves_whole)
    return diagnosis.fix;
  const LaneShape shape = evidence.lanes.shape;
  if (shape == LaneShape::irregular && origin.takes_indices) return common::SortIndices{};
  if (shape == LaneShape::stepped && origin.takes_strides) return common::PassContiguous{};
  if (shape == LaneShape::shifted && origin.takes_strides) return common::AlignRows{};
  return common::LeaveToLibrary{};
}

}  // namespace

bool is_within_users_reach(const Finding& finding, const Origin& origin) {
  const Fix& fix = finding.advice.fix;
  const std::string definition = common::definition_in(fix).file;
  if (const auto* changed = common::part_of<common::ChangesStruct>(fix))
    return !is_library_type(changed->type, definition);
  // Triton lays out shared memory and the stack itself.
  if (origin.language == Language::triton)
    return std::holds_alternative<common::MorePerThread>(fix) ||
           std::holds_alternative<common::FewerLiveValues>(fix);
  const auto& line = finding.sites.front().source;
  // A variable that only a library's lines use is the library's, whoever wrote the kernel.
  const bool is_librarys_variable =
      common::part_of<common::OnVariable>(fix) != nullptr && line && is_library_file(line->file);
  return is_users_line(line, origin) && !is_librarys_variable;
}

Diagnosis within_users_reach(Diagnosis diagnosis, const GroupEvidence& evidence) {
  const Origin& origin = evidence.launch.origin;
  const bool is_triton = origin.language == Language::triton;
  if (!is_users_line(user_line(evidence.group.instructions.front()->source), origin)) {
    diagnosis.fix = callers_fix(diagnosis, evidence);
    diagnosis.library = origin.library;
  } else if (reads_sine_coefficients(evidence)) {
    diagnosis.fix = common::LeaveToLibrary{};
    diagnosis.library = "CUDA's math library";
  } else if (is_triton && diagnosis.step) {
    // Triton places the threads itself, from the shape of the block of pointers.
    diagnosis.fix = common::FollowContiguous{};
  }
  if (is_triton || !diagnosis.library.empty()) {
    diagnosis.further = diagnosis.fallback = std::nullopt;
    if (!std::holds_alternative<common::Align>(diagnosis.fix)) {
      diagnosis.price.clear();
      diagnosis.of_struct.reset();
    }
  }
  return diagnosis;
}

}  // namespace coalesce
