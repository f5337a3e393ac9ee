#include "model/evaluate/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/evaluate/address_map.hpp"
#include "recording/collections.hpp"

namespace coalesce::model {
namespace {

ArgumentPlace place_at(std::uint64_t address) {
  const std::uint64_t offset = address - address_map::parameter_window;
  return {static_cast<std::uint32_t>(offset / address_map::parameter_bytes),
          static_cast<std::uint32_t>(offset % address_map::parameter_bytes)};
}

}  // namespace

std::string ArgumentPlace::text() const {
  return offset == 0 ? std::to_string(parameter) : fmt::format("{}+{}", parameter, offset);
}

Arguments::Arguments(const ptx::Function& kernel)
    : bytes_(kernel.parameter_count),
      parameters_(kernel.variables.begin(), kernel.variables.begin() + kernel.parameter_count) {}

void Arguments::add_pointer(ArgumentPlace place) {
  // Away from the allocation's start, since a stencil may look behind its pointer.
  const std::uint64_t start =
      address_map::first_allocation + pointers_.size() * address_map::allocation_bytes;
  pointers_.push_back({place.parameter, place.offset, start + address_map::allocation_bytes / 2, start,
                       address_map::allocation_bytes});
}

std::optional<std::uint64_t> Arguments::read_given(ArgumentPlace place, ptx::Type type) const {
  auto number = numbers_.find(place);
  if (const ptx::Type declared = parameters_[place.parameter].type; type.is_float() || declared.is_float()) {
    if (declared.is_float() && declared.bits != type.bits) return std::nullopt;
    return type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number->second.real))
                           : std::bit_cast<std::uint64_t>(number->second.real);
  }
  // One load may fetch several narrow fields. Each value reaches up to the next.
  const ArgumentPlace end{place.parameter, place.offset + type.bits / 8U};
  std::uint64_t bits = 0;
  for (; number != numbers_.end() && number->first < end; ++number) {
    const auto integer = number->second.integer;
    if (!integer) return std::nullopt;
    const unsigned shift = 8 * (number->first.offset - place.offset);
    bits = (bits & ((std::uint64_t{1} << shift) - 1)) | *integer << shift;
  }
  return Extension(type)(bits);
}

std::optional<std::uint64_t> Arguments::read(ArgumentPlace place, ptx::Type type) {
  const std::size_t size = type.bits / 8U;
  if (place.parameter >= bytes_.size() || size > sizeof(std::uint64_t)) return std::nullopt;
  if (const auto& bytes = bytes_[place.parameter]; place.offset + size <= bytes.size()) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + place.offset, size);
    return Extension(type)(bits);
  }
  if (numbers_.contains(place)) return read_given(place, type);
  if (size != sizeof(std::uint64_t)) return std::nullopt;
  for (const PointerArgument& pointer : pointers_) {
    if (pointer.parameter == place.parameter && pointer.offset == place.offset) return pointer.address;
  }
  return std::nullopt;
}

Value Arguments::unknown_at(ArgumentPlace place, ptx::Type type) {
  const auto bit = static_cast<std::size_t>(std::ranges::find(unknowns_, place) - unknowns_.begin());
  if (bit == base::argument_bits) return same_in_all_lanes({Origin::unevaluated});
  if (bit == unknowns_.size()) unknowns_.push_back(place);
  Value value = same_in_all_lanes({.arguments = std::uint64_t{1} << bit});
  if (type.bits == 64) value.bases = value.origin.arguments;
  if (place.parameter < bytes_.size() && parameters_[place.parameter].is_pointer)
    likely_pointers_ |= value.bases;
  return value;
}

Value Arguments::load(const Value& address, ptx::Type type, LaneMask active) {
  if (!address.is_exact(active)) {
    return address.is_uniform(active) ? same_in_all_lanes(address.origin) : wholly_unknown(address.origin);
  }
  if (address.is_uniform(active)) {
    const ArgumentPlace place = place_at(address.lanes[first_lane(active)]);
    const auto bits = read(place, type);
    if (!bits) return unknown_at(place, type);
    Value value = exactly(*bits);
    if (type.bits == 64 && *bits >> 32U != 0) value.bases = base::global;
    return value;
  }
  Value value{.origin = address.origin};
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    if (!has_lane(active, lane)) continue;
    const ArgumentPlace place = place_at(address.lanes[lane]);
    const auto bits = read(place, type);
    if (!bits) return wholly_unknown(unknown_at(place, type).origin);
    value.lanes[lane] = *bits;
  }
  return value;
}

void Arguments::note_converted(const Value& value) {
  if (std::has_single_bit(value.bases)) likely_pointers_ |= value.bases;
}

// A pointer that is only compared, such as a range's end, stays an unknown bound.
void Arguments::note_used_as_address(const Value& value) {
  if (value.bases >> base::argument_bits != 0) return;
  const std::uint64_t candidates =
      std::has_single_bit(value.bases) ? value.bases : value.bases & likely_pointers_;
  if (!std::has_single_bit(candidates)) return;
  const ArgumentPlace place = unknowns_[static_cast<std::size_t>(std::countr_zero(candidates))];
  if (place.parameter < bytes_.size()) add_unique(found_, place);
}

bool Arguments::adopt_new_pointers() {
  if (found_.empty()) return false;
  std::ranges::sort(found_);
  for (const ArgumentPlace place : found_) add_pointer(place);
  found_.clear();
  unknowns_.clear();
  likely_pointers_ = 0;
  return true;
}

std::vector<ArgumentPlace> Arguments::places_of(std::uint64_t argument_bits) const {
  std::vector<ArgumentPlace> places;
  for (std::size_t bit = 0; bit < unknowns_.size(); ++bit) {
    if ((argument_bits >> bit & 1U) != 0) places.push_back(unknowns_[bit]);
  }
  std::ranges::sort(places);
  return places;
}

}  // namespace coalesce::model
