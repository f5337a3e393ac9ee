#pragma once

#include "analysis/access/replayed_launch.hpp"
#include "analysis/causes/diagnosis.hpp"

// What the causes that look beyond global sectors have in common.
namespace coalesce {

// An instruction's part in a finding, in the unit that its cause counts.
struct Part {
  const Instruction* instruction = nullptr;
  double cost = 0;
  double cost_after = 0;
  double ideal = 0;  // what 100% efficiency would cost
};

// A finding with a site for each line, the costliest first, and a fix that knows those lines.
Finding finding_at(const Evidence& evidence, const std::vector<Part>& parts, Remark seen, Fix fix);

// The parts of a group whose sectors fall to `kept` of what they are.
void add_parts(const AccessGroup& group, double kept, std::vector<Part>& parts);

std::vector<Part> parts_of(const BusyLoop& loop);

// A finding about the launch as a whole, at its busiest lines, with the gain of `launch`.
Finding launch_finding(const ReplayedLaunch& launch, const Gain& gain, Remark seen, Fix fix);

// A finding at lines that need make no access.
Finding finding_at_lines(const Evidence& evidence, const std::vector<SourceLocation>& lines, Remark seen,
                         Fix fix);

// From the busiest global accesses, where a finding about the launch starts out.
void move_to_lines(const Evidence& evidence, const std::vector<Part>& parts, Finding& finding);

// Whether all that a block's threads access in global memory, but for what they share, is in loops that step
// by its size.
bool works_in_block_strides(const Evidence& evidence);

// Such a block gets this many threads.
Finding resizing(const Evidence& evidence, std::uint32_t threads, const Gain& gain, Remark seen);

// In every request. It must have been counted.
bool lanes_share_one_address(const Instruction& access);

bool is_users_launch(const Evidence& evidence);

// If no more of the warps make any access, the grid is too large.
inline constexpr double most_working_share = 0.3;

// The seconds that one launch has to save. A microsecond matters only if it is saved many times.
double least_saving(const Evidence& evidence, double in_launch = 0.5e-6);

// Whether a gain is large enough for a finding in a kernel that wastes nothing. A smaller saving is lost
// among the gaps between launches.
bool is_clear_gain(const Evidence& evidence, const Gain& gain, double least_speed_up,
                   double least_saved_seconds = 2e-6);

std::set<const AccessGroup*> all_groups_of(const Evidence& evidence);

// Whether the function of any of the group's lines has one of these words, up to that line.
bool source_mentions(const Evidence& evidence, const AccessGroup& group,
                     std::initializer_list<std::string_view> words);

// Scaled from the counted warps to one launch; none if the grid is unknown.
std::optional<CountChange> count_change(const Evidence& evidence, std::string_view name, double before,
                                        double after);

common::OnVariable on_variable(const std::optional<Declaration>& declaration);

}  // namespace coalesce
