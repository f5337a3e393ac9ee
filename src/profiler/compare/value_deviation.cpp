#include "compare/value_deviation.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace coalesce {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();

double value_of_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<double>(bits & 1023U);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? infinite : std::nan("");
  return bits >> 15U != 0 ? -magnitude : magnitude;
}

double value_of(std::uint64_t bits, const Column& column) {
  const std::uint64_t unused_bits = 64 - 8 * column.size;
  switch (column.kind) {
    case ValueKind::unsigned_integer: return static_cast<double>(bits);
    case ValueKind::signed_integer:
      return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    case ValueKind::half: return value_of_half(bits);
    case ValueKind::bfloat: return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U));
    case ValueKind::single: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case ValueKind::double_precision: break;
  }
  return std::bit_cast<double>(bits);
}

std::string text_of(std::uint64_t bits, const Column& column) {
  if (column.kind == ValueKind::unsigned_integer) return std::to_string(bits);
  const double value = value_of(bits, column);
  if (column.kind == ValueKind::signed_integer) return fmt::format("{:.0f}", value);
  return column.size == sizeof(double) ? fmt::format("{}", value)
                                       : fmt::format("{}", static_cast<float>(value));
}

// Its sum over some values does not depend on their order.
std::uint64_t scrambled(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32U) * 0xd6e8feb86659fd93U + 1;
  return bits;
}

// A copy of a constant size is one instruction.
std::uint64_t bits_of(const char* bytes, std::uint64_t size) {
  const auto read = [&](auto bits) -> std::uint64_t {
    std::memcpy(&bits, bytes, sizeof bits);
    return bits;
  };
  switch (size) {
    case sizeof(std::uint64_t): return read(std::uint64_t{});
    case sizeof(std::uint32_t): return read(std::uint32_t{});
    case sizeof(std::uint16_t): return read(std::uint16_t{});
    default: return read(std::uint8_t{});
  }
}

// One column of some elements.
class ColumnReader {
 public:
  ColumnReader(const Elements& elements, const ElementLayout& layout, std::size_t index)
      : column(layout.columns[index]),
        elements_(elements),
        size_(layout.size),
        per_row_(elements.width / layout.size) {}

  std::uint64_t count() const { return elements_before(elements_.end); }

  std::uint64_t offset_of(std::uint64_t element, std::uint64_t repeat) const {
    const std::uint64_t start =
        per_row_ == 0 ? element * size_ : element / per_row_ * elements_.pitch + element % per_row_ * size_;
    const std::uint64_t offset = elements_.begin + start + column.offset + repeat * column.stride;
    return elements_.moved_to ? elements_.moved_to(offset) : offset;
  }

  std::optional<std::uint64_t> bits_at(std::uint64_t offset, std::uint64_t size) const {
    offset -= elements_.image_offset;
    if (part_.at(offset, size) == nullptr) part_ = elements_.image.part_near(offset);
    const char* bytes = part_.at(offset, size);
    return bytes != nullptr ? std::optional(bits_of(bytes, size)) : std::nullopt;
  }

  bool is_part_of_address(std::uint64_t offset) const {
    constexpr std::uint64_t size = sizeof(void*);
    const auto word = bits_at(offset / size * size, size);
    return word && elements_.is_address(*word);
  }

  // Calls `visit(element, repeat, bits)` for the values that the image holds, or for a spread of about
  // `most`.
  void for_each(std::uint64_t most, const auto& visit) const {
    const MemoryImage& image = elements_.image;
    // An odd step meets every part of a vector or a complex number.
    const std::uint64_t step = image.kept.size() / size_ * column.count / most | 1U;
    const std::uint64_t all = count();
    std::uint64_t next = 0;
    MemoryImage::for_each_part(image.bytes, image.kept.size(), [&](std::uint64_t offset, std::uint64_t size) {
      offset += elements_.image_offset;
      const std::uint64_t last = std::min(elements_before(offset + size) + 1, all);
      for (next = std::max(next, elements_before(offset) * column.count); next < last * column.count;
           next += step) {
        const std::uint64_t element = column.count == 1 ? next : next / column.count;
        const std::uint64_t repeat = next - element * column.count;
        if (const auto bits = bits_at(offset_of(element, repeat), column.size)) visit(element, repeat, *bits);
      }
    });
  }

  const Column& column;

 private:
  std::uint64_t elements_before(std::uint64_t offset) const {
    offset -= std::min(offset, elements_.begin);
    if (per_row_ == 0) return offset / size_;
    return offset / elements_.pitch * per_row_ + std::min(offset % elements_.pitch / size_, per_row_);
  }

  const Elements& elements_;
  std::uint64_t size_, per_row_;
  mutable MemoryImage::Part part_;  // the last that was read, since finding one is slow
};

class ColumnComparison {
 public:
  ColumnComparison(const ColumnReader& plain, const ColumnReader& other,
                   std::optional<std::uint8_t> fresh_byte)
      : plain_(plain), other_(other), column_(plain.column) {
    if (fresh_byte) fresh_ = *fresh_byte * 0x0101010101010101U >> (64 - 8 * column_.size);
  }

  // Of a spread of the plain values that were written and are not zero.
  std::vector<double> magnitudes() const {
    constexpr std::uint64_t enough = 4096;
    std::vector<double> found;
    plain_.for_each(enough, [&](std::uint64_t, std::uint64_t, std::uint64_t bits) {
      const double magnitude = std::abs(value_of(bits, column_));
      if (bits != fresh_ && magnitude != 0 && std::isfinite(magnitude)) found.push_back(magnitude);
    });
    std::ranges::sort(found);
    return found;
  }

  Deviation run() {
    const std::vector<double> sorted = magnitudes();
    found_ = {.column = column_.name,
              .kind = column_.kind,
              .typical = sorted.empty() ? 0 : sorted[sorted.size() / 2]};
    const std::uint64_t others = other_.count();
    std::uint64_t balance = 0;
    plain_.for_each(~0ULL, [&](std::uint64_t element, std::uint64_t repeat, std::uint64_t bits) {
      const auto twin =
          element < others ? other_.bits_at(other_.offset_of(element, repeat), column_.size) : std::nullopt;
      if (!twin || bits == fresh_) return;
      ++found_.compared;
      const double value = value_of(bits, column_);
      const bool is_small = value != 0 && std::abs(value) <= rounding_bound(column_.kind) * found_.typical;
      found_.small += is_small ? 1 : 0;
      if (*twin == bits || !is_real_difference(element, repeat, bits, *twin)) return;
      balance += scrambled(bits) - scrambled(*twin);
      add_difference(element, repeat, bits, *twin, is_small);
    });
    found_.is_shuffled = found_.differing > 0 && balance == 0;
    found_.example = found_.has_lost_small_values() && found_.largest <= rounding_bound(column_.kind)
                         ? describe(first_zeroed_)
                         : describe(worst_);
    return found_;
  }

 private:
  struct Difference {
    std::uint64_t element = 0, repeat = 0, plain = 0, other = 0;
  };

  bool is_real_difference(std::uint64_t element, std::uint64_t repeat, std::uint64_t bits,
                          std::uint64_t twin) const {
    if (std::isnan(value_of(bits, column_)) && std::isnan(value_of(twin, column_))) return false;
    return !plain_.is_part_of_address(plain_.offset_of(element, repeat)) ||
           !other_.is_part_of_address(other_.offset_of(element, repeat));
  }

  void add_difference(std::uint64_t element, std::uint64_t repeat, std::uint64_t bits, std::uint64_t twin,
                      bool is_small) {
    const double value = value_of(bits, column_), changed = value_of(twin, column_);
    double share = value == changed ? 0 : std::abs(changed - value) / (std::abs(value) + found_.typical);
    if (std::isnan(share) || (twin == fresh_ && is_floating(column_.kind))) share = infinite;
    if (found_.differing++ == 0 || share > found_.largest) worst_ = {element, repeat, bits, twin};
    found_.largest = std::max(found_.largest, share);
    if (is_small && changed == 0 && found_.zeroed++ == 0) first_zeroed_ = {element, repeat, bits, twin};
  }

  std::string describe(const Difference& difference) const {
    if (found_.differing == 0) return "";
    std::string name = column_.name;
    if (const std::size_t brackets = name.rfind("[]"); brackets != std::string::npos)
      name.insert(brackets + 1, std::to_string(difference.repeat));
    const std::string found =
        difference.other == fresh_ ? "never written," : text_of(difference.other, column_);
    return fmt::format("[{}]{} is {} in place of {} ({} of {} values differ)", difference.element, name,
                       found, text_of(difference.plain, column_), found_.differing, found_.compared);
  }

  const ColumnReader &plain_, &other_;
  const Column& column_;
  std::optional<std::uint64_t> fresh_;
  Deviation found_;
  Difference worst_, first_zeroed_;
};

// Integers and pixels read as floating-point numbers are denormal, huge, or of every magnitude.
bool look_like_measurements(const std::vector<double>& sorted) {
  constexpr double least = 1e-30, most = 1e30, widest_middle = 1e12;
  if (sorted.empty()) return false;
  const double low = sorted[sorted.size() / 10], high = sorted[sorted.size() - 1 - sorted.size() / 10];
  return low > least && high < most && high < low * widest_middle;
}

// The low half of a double is noise or zero. To read floats as doubles would hide errors in every other one.
bool has_floats_in_low_halves(const Elements& elements, std::optional<std::uint8_t> fresh_byte) {
  constexpr std::size_t enough = 8;
  const ElementLayout halves{"", sizeof(double), {{"", ValueKind::single, 0, sizeof(float)}}};
  const ColumnReader reader(elements, halves, 0);
  const std::vector<double> sorted = ColumnComparison(reader, reader, fresh_byte).magnitudes();
  return sorted.size() >= enough && look_like_measurements(sorted);
}

// Of the readings that suit the data, the one under which the runs agree best.
Deviation guessed_deviation(const Elements& plain, const Elements& other,
                            std::optional<std::uint8_t> fresh_byte) {
  const auto read_as = [&](ValueKind kind, std::uint64_t size) -> std::optional<Deviation> {
    const std::uint64_t first_byte = std::max(plain.image_offset, plain.begin) - plain.begin;
    const std::uint64_t last_byte = std::min(plain.image_offset + plain.image.bytes, plain.end) - plain.begin;
    if (first_byte % size != 0 || last_byte % size != 0 || plain.width % size != 0) return std::nullopt;
    const ElementLayout layout = layout_of_scalar(kind, size);
    const ColumnReader first(plain, layout, 0), second(other, layout, 0);
    ColumnComparison comparison(first, second, size > 1 ? fresh_byte : std::nullopt);
    if (is_floating(kind) && !look_like_measurements(comparison.magnitudes())) return std::nullopt;
    return comparison.run();
  };
  const auto excess = [](const Deviation& deviation) {
    return deviation.largest / rounding_bound(deviation.kind);
  };
  auto best = read_as(ValueKind::single, sizeof(float));
  if (best && (best->largest <= rounding_bound(best->kind) || has_floats_in_low_halves(plain, fresh_byte)))
    return *best;
  const auto wide = read_as(ValueKind::double_precision, sizeof(double));
  if (wide && (!best || excess(*wide) < excess(*best))) best = wide;
  if (!best) best = read_as(ValueKind::signed_integer, sizeof(int));
  return best ? *best : read_as(ValueKind::unsigned_integer, 1).value();
}

}  // namespace

double rounding_bound(ValueKind kind) {
  switch (kind) {
    case ValueKind::bfloat: return 2e-2;
    case ValueKind::half: return 4e-3;
    case ValueKind::single: return 1e-4;
    case ValueKind::double_precision: return 1e-11;
    case ValueKind::unsigned_integer:
    case ValueKind::signed_integer: break;
  }
  return 0;
}

std::vector<Deviation> deviations_between(const Elements& plain, const Elements& other,
                                          std::optional<std::uint8_t> fresh_byte) {
  std::vector<Deviation> deviations;
  if (plain.layout && other.layout) {
    for (std::size_t i = 0; i < plain.layout->columns.size(); ++i) {
      const ColumnReader first(plain, *plain.layout, i), second(other, *other.layout, i);
      deviations.push_back(ColumnComparison(first, second, fresh_byte).run());
    }
  } else {
    deviations.push_back(guessed_deviation(plain, other, fresh_byte));
  }
  for (Deviation& deviation : deviations)
    deviation.is_whole = plain.image.is_whole() && other.image.is_whole();
  return deviations;
}

}  // namespace coalesce
