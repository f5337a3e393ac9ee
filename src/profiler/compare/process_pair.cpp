#include "compare/process_pair.hpp"

#include "compare/buffer_pairs.hpp"

namespace coalesce {

ProcessPair::ProcessPair(const ProcessMemory& plain, const ProcessMemory& other, const KnownEdit& edit,
                         std::optional<std::uint8_t> fresh_byte)
    : plain_(plain),
      other_(other),
      edit_(edit),
      rearranged_(changes_to_buffers(plain, edit)),
      fresh_byte_(fresh_byte),
      twins_(pair_sightings(plain, other, pair_buffers(plain, other, edit.layout_changes, rearranged_))) {
  for (std::size_t i = 0; i < twins_.size(); ++i) {
    if (const auto twin = twins_[i]; twin && plain.log.sightings[i].occasion == Occasion::start)
      note_if_unlike(i, *twin);
  }
}

void ProcessPair::note_if_unlike(std::size_t sighting, std::size_t twin) {
  constexpr std::size_t most_inputs = 64;
  const Sighting& start = plain_.log.sightings[sighting];
  if (start.digest == other_.log.sightings[twin].digest) return;
  std::vector<Elements> plain = plain_.elements_of(sighting), other = other_.elements_of(twin);
  unlike_starts_[start.buffer] = {plain.front().image, other.front().image, start.digest};
  if (!rearranged_[start.buffer].empty() || !match_regions(plain, other, edit_.layout_changes)) return;
  for (std::size_t i = 0; i < plain.size() && unlike_inputs_.size() < most_inputs; ++i) {
    UnlikeInput input{plain[i], other[i]};
    if (!input.plain.layout || input.plain.layout->columns.size() < 2) continue;
    for (const Deviation& deviation : deviations_between(input.plain, input.other, std::nullopt)) {
      if (deviation.differing > 0) input.columns.insert(deviation.column);
    }
    if (!input.columns.empty()) unlike_inputs_.push_back(std::move(input));
  }
}

// A field that the host never sets holds whatever was in its memory. If each run's kernels only pass it on,
// it is no result. An input that matters shows in the fields that they compute.
void ProcessPair::drop_unset_fields(const Elements& plain, const Elements& other,
                                    std::vector<Deviation>& deviations) const {
  std::set<std::string> unset;
  for (const UnlikeInput& input : unlike_inputs_) {
    if (input.plain.layout != plain.layout || input.other.layout != other.layout) continue;
    const std::vector<Deviation> in_plain = deviations_between(input.plain, plain, std::nullopt);
    const std::vector<Deviation> in_other = deviations_between(input.other, other, std::nullopt);
    for (std::size_t i = 0; i < in_plain.size(); ++i) {
      const bool is_passed_on =
          in_plain[i].compared > 0 && in_plain[i].differing + in_other[i].differing == 0;
      if (is_passed_on && input.columns.contains(in_plain[i].column)) unset.insert(in_plain[i].column);
    }
  }
  std::erase_if(deviations, [&](const Deviation& deviation) { return unset.contains(deviation.column); });
}

std::optional<PairedValues> ProcessPair::results_at(std::size_t sighting, const ColumnFilter& is_lost) const {
  const std::optional<std::size_t> twin = twins_[sighting];
  if (!twin) return std::nullopt;
  const Sighting& seen = plain_.log.sightings[sighting];
  if (!seen.was_written && !other_.log.sightings[*twin].was_written) return std::nullopt;
  // A buffer is often seen many times between two writes to it.
  Compared& last = last_compared_[seen.buffer];
  const bool is_known = last.values && plain_.shows_the_same(last.sighting, sighting) &&
                        other_.shows_the_same(last.twin, *twin) &&
                        std::ranges::none_of(last.values->deviations, is_lost, &Deviation::column);
  if (!is_known) last = {sighting, *twin, compare_values(sighting, *twin, is_lost)};
  return last.values;
}

std::optional<PairedValues> ProcessPair::compare_values(std::size_t sighting, std::size_t twin,
                                                        const ColumnFilter& is_lost) const {
  const Sighting &first = plain_.log.sightings[sighting], &second = other_.log.sightings[twin];
  std::vector<Elements> plain = plain_.elements_of(sighting), other = other_.elements_of(twin);
  if (const auto starts = unlike_starts_.find(first.buffer);
      starts != unlike_starts_.end() && starts->second.plain_digest != first.digest) {
    for (Elements& region : plain) region.input = starts->second.plain;
    for (Elements& region : other) region.input = starts->second.other;
  }
  bool is_guess = false;
  if (const auto& changes = rearranged_[first.buffer]; !changes.empty()) {
    if (plain.size() > 1) return std::nullopt;
    other.resize(1);
    is_guess = !read_through_change(plain.front(), other.front(), changes, edit_);
  } else if (!match_regions(plain, other, edit_.layout_changes)) {
    return std::nullopt;
  }
  const bool is_laid_out_alike = !other.front().moved_to && first.offset == second.offset &&
                                 first.bytes == second.bytes &&
                                 std::ranges::equal(plain, other, {}, &Elements::layout, &Elements::layout);
  if (is_laid_out_alike && first.digest == second.digest) return PairedValues{.is_identical = true};
  const MemoryImage &image = plain.front().image, &other_image = other.front().image;
  PairedValues values{.differs_unseen = is_laid_out_alike && image.kept == other_image.kept,
                      .is_sampled = !image.is_whole() || !other_image.is_whole(),
                      .is_guess = is_guess};
  for (std::size_t i = 0; i < plain.size(); ++i) {
    std::vector<Deviation> deviations = deviations_between(plain[i], other[i], fresh_byte_, is_lost);
    drop_unset_fields(plain[i], other[i], deviations);
    std::ranges::copy_if(deviations, std::back_inserter(values.deviations),
                         [](const Deviation& deviation) { return deviation.compared > 0; });
  }
  if (values.deviations.empty()) return std::nullopt;
  return values;
}

}  // namespace coalesce
