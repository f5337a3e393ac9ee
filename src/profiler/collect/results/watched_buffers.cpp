#include "collect/results/watched_buffers.hpp"

#include <utility>

namespace coalesce {

WatchedBuffer& WatchedBuffers::add(const Buffer& buffer, CUcontext context) {
  log_.add(buffer);
  return by_base_[buffer.base] = {.described = buffer, .id = added_++, .context = context};
}

WatchedBuffer* WatchedBuffers::holding(std::uint64_t address) {
  auto entry = by_base_.upper_bound(address);
  if (entry == by_base_.begin()) return nullptr;
  --entry;
  return address - entry->first < entry->second.described.bytes ? &entry->second : nullptr;
}

void WatchedBuffers::add_use(WatchedBuffer& buffer, const BufferUse& use) {
  buffer.is_argument = true;
  const auto [entry, is_new] = buffer.uses.try_emplace(use.offset, use);
  if (is_new || entry->second != use) log_.add(entry->second = use);
}

WatchedBuffers::Spent& WatchedBuffers::spent_on(Occasion occasion) {
  if (occasion == Occasion::end) return on_ends_;
  return occasion == Occasion::copy || occasion == Occasion::synchronisation ? on_reads_ : on_launches_;
}

bool WatchedBuffers::can_afford(Occasion occasion) {
  constexpr double most_seconds = 5;
  constexpr std::uint64_t most_sightings = 20'000;
  const Spent& spent = spent_on(occasion);
  if (spent.seconds < most_seconds && spent.sightings < most_sightings) return true;
  if (occasion != Occasion::launch && !std::exchange(is_thinned_, true)) log_.add_thinning();
  return false;
}

// The clock is not asked, since it would stop each run at another place.
void WatchedBuffers::charge(const WatchedBuffer& buffer, std::uint64_t bytes, Occasion occasion) {
  constexpr double seconds_to_launch = 10e-6, device_bytes_per_second = 400e9, host_bytes_per_second = 10e9;
  const double rate = buffer.is_host_visible() ? host_bytes_per_second : device_bytes_per_second;
  spent_on(occasion).seconds += seconds_to_launch + static_cast<double>(bytes) / rate;
}

std::vector<std::uint64_t> WatchedBuffers::digests_of(const std::vector<WatchedBuffer*>& buffers,
                                                      Occasion occasion) {
  std::vector<Allocation> stretches;
  for (const WatchedBuffer* buffer : buffers) {
    charge(*buffer, buffer->described.bytes, occasion);
    stretches.push_back(buffer->whole());
  }
  return reader_.digests_of(stretches);
}

std::uint64_t WatchedBuffers::digest_of(const WatchedBuffer& buffer, const Allocation& stretch,
                                        Occasion occasion) {
  charge(buffer, stretch.bytes, occasion);
  return reader_.digests_of({stretch}).front();
}

void WatchedBuffers::log(const WatchedBuffer& buffer, Sighting sighting) {
  constexpr std::uint64_t room_for_an_input = 256U << 10U;
  Spent& spent = spent_on(sighting.occasion);
  sighting.buffer = buffer.id;
  ++spent.sightings;
  const Sighting& twin = kept_by_digest_[sighting.digest];
  if (twin.bytes == sighting.bytes && (twin.was_written || !sighting.was_written)) {
    sighting.kept_at = twin.kept_at;
    sighting.kept_bytes = twin.kept_bytes;
  } else {
    sighting.kept_bytes = spent.images.take(
        sighting.was_written ? sighting.bytes
                             : MemoryImage::bytes_to_keep(sighting.bytes, room_for_an_input));
    sighting.kept_at = log_.add_image(
        reader_.image_of({buffer.described.base + sighting.offset, sighting.bytes}, sighting.kept_bytes));
    kept_by_digest_[sighting.digest] = sighting;
  }
  log_.add(sighting);
}

}  // namespace coalesce
