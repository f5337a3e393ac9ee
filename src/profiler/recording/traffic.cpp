#include "recording/traffic.hpp"

#include <algorithm>
#include <bit>

namespace coalesce {
namespace {

// A bank is a word wide, and so is a lane's share of a line of local memory.
constexpr unsigned word_bytes = common::bank_bytes;

unsigned words_of(unsigned width) { return (width + word_bytes - 1) / word_bytes; }

bool lanes_read_in_pairs(const WarpRequest& request, unsigned partner_bit) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const unsigned partner = lane ^ partner_bit;
    if (request.is_active(lane) && request.is_active(partner) &&
        request.addresses[lane] != request.addresses[partner])
      return false;
  }
  return true;
}

// Lanes that load or store one word share its turn, but atomics on it queue up.
void add_phase(const WarpRequest& request, const AccessForm& form, unsigned first, unsigned count,
               Traffic& traffic) {
  std::array<std::uint64_t, warp_size> words{};
  const auto seen = words.begin();
  auto end = seen;
  std::array<std::uint64_t, common::shared_banks> turns{};
  std::uint64_t longest_queue = 0;
  for (unsigned lane = first; lane < first + count; ++lane) {
    if (!request.is_active(lane)) continue;
    const std::uint64_t word = request.addresses[lane] / word_bytes;
    const auto earlier = static_cast<std::uint64_t>(std::count(seen, end, word));
    if (earlier > 0 && form.kind != AccessKind::atomic) continue;
    *end++ = word;
    longest_queue = std::max(longest_queue, earlier + 1);
    // A wide access is aligned, so its other words conflict exactly where its first does.
    ++turns[word % common::shared_banks];
  }
  traffic.wavefronts += std::ranges::max(turns);
  traffic.ideal_wavefronts += longest_queue;
}

Traffic shared_traffic(const WarpRequest& request, const AccessForm& form) {
  Traffic traffic{.requests = 1, .bytes = traffic_of(request, form.width).bytes};
  const unsigned lanes = lanes_per_phase(request, form);
  for (unsigned first = 0; first < warp_size; first += lanes) add_phase(request, form, first, lanes, traffic);
  return traffic;
}

// Word k of all 32 lanes forms one line, so a sector holds one word of 8 neighbouring lanes.
Traffic local_traffic(const WarpRequest& request, unsigned width) {
  constexpr unsigned lanes_per_sector = sector_bytes / word_bytes;
  Traffic traffic{.requests = 1};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!request.is_active(lane)) continue;
    bool opens_sector = true;
    for (unsigned other = lane - lane % lanes_per_sector; other < lane; ++other) {
      const bool is_same_word = request.addresses[other] / word_bytes == request.addresses[lane] / word_bytes;
      if (request.is_active(other) && is_same_word) opens_sector = false;
    }
    traffic.bytes += width;
    if (opens_sector) traffic.sectors += words_of(width);
  }
  traffic.fewest_sectors = (traffic.bytes + sector_bytes - 1) / sector_bytes;
  return traffic;
}

}  // namespace

Traffic& Traffic::operator+=(const Traffic& other) {
  for (const auto count : traffic_counts) this->*count += other.*count;
  return *this;
}

std::uint64_t first_address(const WarpRequest& request) {
  return request.active == 0 ? 0 : request.addresses[std::countr_zero(request.active)];
}

Traffic traffic_of(const WarpRequest& request, unsigned width) {
  std::array<std::uint64_t, warp_size> starts{};
  std::size_t count = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (request.is_active(lane)) starts[count++] = request.addresses[lane];
  }
  if (count == 0 || width == 0) return {};
  std::sort(starts.begin(), starts.begin() + static_cast<std::ptrdiff_t>(count));

  Traffic traffic{.requests = 1};
  std::uint64_t next_byte = 0;
  std::uint64_t next_sector = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t end = starts[i] + width;
    const std::uint64_t end_sector = (end + sector_bytes - 1) / sector_bytes;
    traffic.bytes += end - std::max(starts[i], next_byte);
    traffic.sectors += end_sector - std::max(starts[i] / sector_bytes, next_sector);
    next_byte = end;
    next_sector = end_sector;
  }
  traffic.fewest_sectors = (traffic.bytes + sector_bytes - 1) / sector_bytes;
  return traffic;
}

Traffic traffic_of(const WarpRequest& request, const AccessForm& form) {
  if (request.active == 0 || form.width == 0) return {};
  Traffic traffic = form.space == MemorySpace::shared  ? shared_traffic(request, form)
                    : form.space == MemorySpace::local ? local_traffic(request, form.width)
                                                       : traffic_of(request, form.width);
  if (form.kind == AccessKind::atomic) traffic.atomic_lanes = std::popcount(request.active);
  return traffic;
}

// A phase moves one word from each bank. It takes twice the lanes in a load where every lane reads the same
// as lane xor 1, or every lane the same as lane xor 2.
unsigned lanes_per_phase(const WarpRequest& request, const AccessForm& form) {
  const unsigned lanes =
      std::bit_floor(std::max(1U, common::shared_banks / std::max(1U, words_of(form.width))));
  const bool may_pair = lanes < warp_size && form.kind == AccessKind::load && form.path == AccessPath::plain;
  return may_pair && (lanes_read_in_pairs(request, 1) || lanes_read_in_pairs(request, 2)) ? 2 * lanes : lanes;
}

}  // namespace coalesce
