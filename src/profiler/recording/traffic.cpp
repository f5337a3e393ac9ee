#include "recording/traffic.hpp"

#include <algorithm>
#include <bit>

namespace coalesce {

Traffic& Traffic::operator+=(const Traffic& other) {
  requests += other.requests;
  sectors += other.sectors;
  bytes += other.bytes;
  fewest_sectors += other.fewest_sectors;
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

}  // namespace coalesce
