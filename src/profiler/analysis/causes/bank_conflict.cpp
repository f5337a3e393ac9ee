#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "analysis/access/bank_replay.hpp"
#include "analysis/causes/causes.hpp"
#include "analysis/causes/finding_parts.hpp"
#include "analysis/gain/gain.hpp"
#include "analysis/results/user_line.hpp"
#include "recording/collections.hpp"

namespace coalesce {
namespace {

constexpr std::uint64_t all_banks_bytes = std::uint64_t{common::shared_banks} * common::bank_bytes;
constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t most_static_shared_bytes = 48 * kibibyte;
// Of the kernel's wavefronts: a fix that saves less is not worth an edit.
constexpr double least_saved_share = 0.15;
// Of an array's excess. Among many layouts, one always suits a few random addresses a little better.
constexpr double least_removed_share = 0.45;

// One layout displaces another if its wavefronts are below this share of the other's.
constexpr double about_equal = 1.001;      // for padding that takes fewer bytes
constexpr double noticeably_fewer = 0.95;  // for padding that takes more
constexpr double clearly_fewer = 0.8;      // for a swizzle, which is the harder edit
constexpr double hardly_more = 1.1;        // for a swizzle, where the padding would cost a resident block

constexpr std::uint64_t most_columns = 1U << 20U;  // a misread extent must not overflow

// What the source and the addresses tell of an array's shape.
struct ArrayShape {
  std::uint64_t element_bytes = 0;
  std::uint64_t widest = 0;  // a layout must keep accesses this wide aligned
  std::vector<std::uint64_t> steps;
  std::vector<std::uint64_t> row_bytes;  // to try
  bool has_rows = false;                 // is declared with two extents or more
  std::vector<std::string> fields;       // that its lines take from its elements
};

// The `x` of `name[i].x`.
void add_fields(std::string_view text, const std::string& name, std::vector<std::string>& fields) {
  for (std::size_t at = text.find(name + '['); at != std::string_view::npos; at = text.find(name + '[', at)) {
    at += name.size();
    for (int depth = 0; at < text.size() && (depth > 0 || text[at] == '['); ++at)
      depth += text[at] == '[' ? 1 : text[at] == ']' ? -1 : 0;
    if (at == text.size() || text[at] != '.') continue;
    const std::string_view rest = text.substr(at + 1);
    const auto end =
        std::ranges::find_if(rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    if (end != rest.begin()) add_unique(fields, std::string(rest.begin(), end));
  }
}

ArrayShape shape_of(const Recording& recording, const SharedArray& array) {
  const auto [narrowest, widest] = std::ranges::minmax(array.instructions, {}, &Instruction::width);
  ArrayShape shape{narrowest->width, std::max(widest->width, common::bank_bytes), conflicting_steps(array)};
  const Declaration declared = array.declaration.value_or(Declaration{});
  for (const Instruction* instruction : array.instructions) {
    const auto text = recording.source_lines.find(user_line(instruction->source).value_or(SourceLocation{}));
    if (text != recording.source_lines.end() && array.declaration)
      add_fields(text->second, declared.name, shape.fields);
  }
  const std::uint64_t known_bytes = size_of_named(declared.element_type);
  if (known_bytes != 0) shape.element_bytes = known_bytes;
  shape.has_rows = declared.extents.size() >= 2 && (known_bytes != 0 || shape.fields.empty());
  if (shape.has_rows && declared.columns && known_bytes != 0) {
    shape.row_bytes = {std::clamp<std::uint64_t>(*declared.columns, 1, most_columns) * known_bytes};
    return shape;
  }
  if (!shape.steps.empty()) shape.row_bytes = {shape.steps.front()};
  if (!shape.has_rows) add_unique(shape.row_bytes, all_banks_bytes);
  return shape;
}

BankLayout tried(const SharedArray& array, BankLayout layout) {
  layout.wavefronts = wavefronts_under(array, layout);
  return layout;
}

// Between equals, the one that takes the fewest bytes.
std::optional<BankLayout> best_padding(const SharedArray& array, const ArrayShape& shape) {
  std::optional<BankLayout> best;
  const std::uint64_t unit = std::max(shape.widest, shape.element_bytes);
  const auto ideal = static_cast<double>(array.traffic().ideal_wavefronts);
  for (const std::uint64_t row : shape.row_bytes) {
    if (row % unit != 0 && !shape.has_rows) continue;
    // More padding than data is no fix that anyone would make.
    const std::uint64_t most_padding = std::min(row, all_banks_bytes - 1);
    for (std::uint64_t pitch = (row / unit + 1) * unit; pitch <= row + most_padding; pitch += unit) {
      const BankLayout layout = tried(array, {BankLayout::Kind::padded, row, pitch - row});
      const bool is_smaller = best && layout.unit_bytes * best->row_bytes < best->unit_bytes * row;
      if (!best || layout.wavefronts < (is_smaller ? about_equal : noticeably_fewer) * best->wavefronts)
        best = layout;
      if (layout.wavefronts <= ideal) break;
    }
  }
  return best;
}

std::optional<BankLayout> best_swizzle(const SharedArray& array, const ArrayShape& shape) {
  std::optional<BankLayout> best;
  for (const std::uint64_t row : shape.row_bytes) {
    const std::uint64_t unit = std::max(shape.widest, shape.element_bytes);
    if (!std::has_single_bit(row) || !std::has_single_bit(unit) || row <= unit) continue;
    const BankLayout layout = tried(array, {BankLayout::Kind::swizzled, row, unit});
    if (!best || layout.wavefronts < best->wavefronts) best = layout;
  }
  return best;
}

std::uint64_t added_bytes(const SharedArray& array, const BankLayout& layout) {
  return layout.kind == BankLayout::Kind::padded
             ? (array.bytes + layout.row_bytes - 1) / layout.row_bytes * layout.unit_bytes
             : 0;
}

// Whether the block would no longer compile, or under `share` of as many blocks would fit on a
// multiprocessor.
bool is_too_large(const Evidence& evidence, std::uint64_t added, double share = 1) {
  const Launch& launch = evidence.profile.launch;
  if (!launch.resources || launch.device >= evidence.recording.devices.size()) return false;
  constexpr std::uint64_t reserved_bytes = kibibyte;  // by the driver, for each block
  const LaunchResources& used = *launch.resources;
  const std::uint32_t architecture = evidence.recording.devices[launch.device].architecture;
  const std::uint64_t available = std::uint64_t{common::traits_of(architecture).shared_kibibytes} * kibibyte;
  const std::uint64_t block_bytes = used.static_shared_bytes + used.dynamic_shared_bytes + added;
  const bool fails_to_compile = used.dynamic_shared_bytes == 0 && block_bytes > most_static_shared_bytes;
  return fails_to_compile ||
         static_cast<double>(block_bytes + reserved_bytes) * std::ceil(share * used.resident_blocks) >
             static_cast<double>(available);
}

std::optional<BankLayout> best_layout(const Evidence& evidence, const SharedArray& array,
                                      const ArrayShape& shape) {
  if (!shape.fields.empty() && !shape.has_rows && !shape.steps.empty())
    return tried(array, {BankLayout::Kind::split, shape.steps.front()});
  const auto padding = best_padding(array, shape);
  const auto swizzle = best_swizzle(array, shape);
  if (!padding || !swizzle) return padding ? padding : swizzle;
  constexpr double most_blocks = 0.8;  // one block fewer in a dozen is not missed
  const double tolerance =
      is_too_large(evidence, added_bytes(array, *padding), most_blocks) ? hardly_more : clearly_fewer;
  return swizzle->wavefronts < tolerance * padding->wavefronts ? swizzle : padding;
}

// Lanes that step by whole rows of the banks get there by multiplying a row's number by its length.
bool is_pitch(const ArrayShape& shape, const BankLayout& layout) {
  return !shape.steps.empty() && layout.row_bytes == shape.steps.front() &&
         layout.row_bytes >= all_banks_bytes / 2;
}

Fix fix_for(const SharedArray& array, const ArrayShape& shape, const BankLayout& layout) {
  const common::OnVariable variable = on_variable(array.declaration);
  if (layout.kind == BankLayout::Kind::split) return common::SplitShared{variable, shape.fields};
  const Declaration declared = array.declaration.value_or(Declaration{});
  const std::uint64_t size = shape.element_bytes;
  // Accesses this wide may each hold several elements of a type whose size the source does not show.
  const bool counts_words =
      size_of_named(declared.element_type) == 0 && size >= common::portable_widest_access;
  const common::OnSharedRows rows{variable, size, layout.unit_bytes / size, layout.row_bytes / size,
                                  counts_words};
  if (layout.kind == BankLayout::Kind::padded)
    return shape.has_rows ? Fix(common::PadRows{rows}) : common::PadIndex{rows, is_pitch(shape, layout)};
  const bool keeps_banks_whole = rows.count * size == std::max<std::uint64_t>(size, common::bank_bytes);
  return common::Swizzle{rows, declared.extents.size() == 2 && !counts_words && keeps_banks_whole};
}

// A new pitch only changes a constant. But `i + i / 32` has to be worked out for each element.
double instructions_to_index(const SharedArray& array, const ArrayShape& shape) {
  constexpr double instructions_an_element = 2;  // a shift and an addition
  double elements = 0;
  for (const Instruction* instruction : array.instructions) {
    elements += static_cast<double>(instruction->traffic->requests *
                                    std::max<std::uint64_t>(instruction->width / shape.element_bytes, 1));
  }
  return instructions_an_element * elements;
}

LanePicture bank_picture(const WarpRequest& request, const Instruction& instruction) {
  LanePicture picture{.width = instruction.width,
                      .lanes_per_phase = lanes_per_phase(request, shared_form(instruction))};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) picture.lanes.push_back({lane, request.addresses[lane]});
  }
  return picture;
}

// Tiles that are carved from one buffer, and have rows of one length, get their pitch from one edit.
std::vector<SharedArray> with_like_tiles_joined(const std::vector<SharedArray>& arrays) {
  const auto row_of = [](const SharedArray& array) {
    const bool is_declared = array.declaration && array.declaration->source.line != 0;
    const std::vector<std::uint64_t> steps =
        is_declared ? std::vector<std::uint64_t>() : conflicting_steps(array);
    return steps.empty() ? 0 : steps.front();
  };
  std::vector<SharedArray> joined;
  for (const SharedArray& next : arrays) {
    const std::uint64_t row = joined.empty() ? 0 : row_of(joined.back());
    if (row < all_banks_bytes / 2 || row_of(next) != row ||
        next.base != joined.back().base + joined.back().bytes) {
      joined.push_back(next);
      continue;
    }
    SharedArray& tiles = joined.back();
    tiles.bytes += next.bytes;
    tiles.instructions.insert(tiles.instructions.end(), next.instructions.begin(), next.instructions.end());
    if (tiles.declaration != next.declaration) tiles.declaration.reset();
  }
  return joined;
}

Finding conflict_in(const Evidence& evidence, const SharedArray& array, const ArrayShape& shape,
                    const BankLayout& layout) {
  std::vector<Part> parts;
  for (const Instruction* instruction : array.instructions) {
    const Traffic& traffic = *instruction->traffic;
    if (traffic.wavefronts > traffic.ideal_wavefronts)
      parts.push_back({instruction, static_cast<double>(traffic.wavefronts),
                       wavefronts_under(*instruction, array, layout),
                       static_cast<double>(traffic.ideal_wavefronts)});
  }
  const Instruction& worst =
      *std::ranges::max(parts, {}, [](const Part& part) { return part.cost - part.cost_after; }).instruction;
  const auto cost_of = [&](const WarpRequest& request) { return traffic_of(request, shared_form(worst)); };
  const WarpRequest shown = std::ranges::max(
      worst.requests, {}, [&](const WarpRequest& request) { return cost_of(request).wavefronts; });

  const Fix fix = fix_for(array, shape, layout);
  const Remark subject = array.declaration ? remark(RemarkKind::recorded, array.declaration->name)
                                           : remark(RemarkKind::unnamed_shared_array);
  const bool is_split = layout.kind == BankLayout::Kind::split;
  const bool has_one_step = shape.steps.size() == 1 || (!shape.steps.empty() && shape.has_rows) || is_split;
  const Remark step = has_one_step ? remark(RemarkKind::conflicting_step, shape.steps.front()) : Remark{};
  Finding finding = finding_at(evidence, parts,
                               remark(RemarkKind::lanes_share_banks, subject, step, cost_of(shown).wavefronts,
                                      cost_of(shown).ideal_wavefronts),
                               fix);
  if (step) finding.step_bytes = static_cast<std::int64_t>(shape.steps.front());
  finding.picture = bank_picture(shown, worst);
  finding.picture_after = bank_picture(rearranged(shown, worst.width, array, layout), worst);

  ReplayedLaunch launch{evidence, behaviour_of(fix)};
  const OtherDemand& before = launch.other_before;
  const double after = launch.other_after.wavefronts +=
      layout.wavefronts - static_cast<double>(array.traffic().wavefronts);
  finding.waste_share = 1 - after / before.wavefronts;
  finding.advice.after = remark(RemarkKind::fewer_wavefronts, before.wavefronts / before.ideal_wavefronts,
                                after / before.ideal_wavefronts);
  finding.advice.count = count_change(evidence, "wavefronts", before.wavefronts, after);
  if (layout.kind == BankLayout::Kind::swizzled || (!is_split && !shape.has_rows && !is_pitch(shape, layout)))
    launch.added_instructions = instructions_to_index(array, shape);
  finding.advice.gain = predict_gain(launch);
  const std::uint64_t added = added_bytes(array, layout);
  if (added > 0 && array.bytes > 1)
    finding.advice.price.push_back(remark(
        is_too_large(evidence, added) ? RemarkKind::too_much_shared_memory : RemarkKind::more_shared_memory,
        added));
  return finding;
}

}  // namespace

// Lanes want different words of one bank. All of an array's accesses are replayed under other layouts.
std::vector<Finding> bank_conflict(const Evidence& evidence) {
  const double least_saved = least_saved_share * other_demand_of(evidence.profile).wavefronts;
  std::vector<Finding> findings;
  for (const SharedArray& array : with_like_tiles_joined(shared_arrays(evidence.profile))) {
    const Traffic traffic = array.traffic();
    const auto excess = static_cast<double>(traffic.wavefronts - traffic.ideal_wavefronts);
    if (excess <= least_saved) continue;
    const ArrayShape shape = shape_of(evidence.recording, array);
    const auto best = best_layout(evidence, array, shape);
    if (!best) continue;
    const double saved = static_cast<double>(traffic.wavefronts) - best->wavefronts;
    if (saved >= std::max(least_saved, least_removed_share * excess))
      findings.push_back(conflict_in(evidence, array, shape, *best));
  }
  return findings;
}

}  // namespace coalesce
