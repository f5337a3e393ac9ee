#pragma once

#include <set>

#include "compare/rearranged_buffers.hpp"

namespace coalesce {

struct PairedValues {
  bool is_identical = false;  // in every byte, so there are no deviations
  std::vector<Deviation> deviations;
  bool differs_unseen = false;  // the windows are the same, and something between them is not
  bool is_sampled = false;
  bool is_guess = false;  // of where an edit has put the values, so a difference proves nothing
};

// One process in a plain run and in another, moment by moment.
class ProcessPair {
 public:
  ProcessPair(const ProcessMemory& plain, const ProcessMemory& other, const KnownEdit& edit,
              std::optional<std::uint8_t> fresh_byte);

  // At one of the plain run's sightings. None if it has no twin, or holds nothing that a kernel computed.
  std::optional<PairedValues> results_at(std::size_t sighting, const ColumnFilter& is_lost) const;

 private:
  // An array of structs that the host gave to the two runs with different values in some fields.
  struct UnlikeInput {
    Elements plain, other;
    std::set<std::string> columns;
  };

  // The host often fills only the start of an array, and sends the rest as it finds it.
  struct UnlikeStart {
    MemoryImage plain, other;
    std::uint64_t plain_digest = 0;
  };

  struct Compared {
    std::size_t sighting = 0, twin = 0;
    std::optional<PairedValues> values;
  };

  std::optional<PairedValues> compare_values(std::size_t sighting, std::size_t twin,
                                             const ColumnFilter& is_lost) const;
  void note_if_unlike(std::size_t sighting, std::size_t twin);
  void drop_unset_fields(const Elements& plain, const Elements& other,
                         std::vector<Deviation>& deviations) const;

  const ProcessMemory &plain_, &other_;
  const KnownEdit& edit_;
  BufferChanges rearranged_;
  std::optional<std::uint8_t> fresh_byte_;
  std::vector<std::optional<std::size_t>> twins_;
  std::vector<UnlikeInput> unlike_inputs_;
  std::map<std::uint32_t, UnlikeStart> unlike_starts_;       // by the plain run's buffer
  mutable std::map<std::uint32_t, Compared> last_compared_;  // of each buffer
};

}  // namespace coalesce
