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

// Values of one column that lie evenly spaced in an image.
struct Stretch {
  const char* bytes = nullptr;  // null if the image does not hold the first
  std::uint64_t offset = 0, stride = 0, length = 1;
};

// One column of some elements. Its values are numbered through all elements, and through an array in each.
class ColumnReader {
 public:
  ColumnReader(const Elements& elements, const ElementLayout& layout, std::size_t index)
      : column(layout.columns[index]),
        elements_(elements),
        size_(layout.size),
        per_row_(elements.width / layout.size),
        count_(elements_before(elements.end)) {}

  Stretch stretch_at(std::uint64_t element, std::uint64_t repeat) const {
    if (element >= count_) return {};
    const std::uint64_t start =
        per_row_ == 0 ? element * size_ : element / per_row_ * elements_.pitch + element % per_row_ * size_;
    Stretch found{.offset = elements_.begin + start + column.offset + repeat * column.stride,
                  .stride = column.count > 1 ? column.stride : size_};
    if (elements_.moved_to) found.offset = elements_.moved_to(found.offset);
    found.bytes = bytes_at(found.offset, column.size);
    if (found.bytes == nullptr || elements_.moved_to || found.stride == 0) return found;
    const auto left = static_cast<std::uint64_t>(part_.kept.data() + part_.kept.size() - found.bytes);
    found.length = std::min((left - column.size) / found.stride + 1,
                            column.count > 1 ? column.count - repeat : count_ - element);
    if (per_row_ > 0 && column.count == 1)
      found.length = std::min(found.length, per_row_ - element % per_row_);
    return found;
  }

  bool is_part_of_address(std::uint64_t offset) const {
    constexpr std::uint64_t size = sizeof(void*), address_bits = 57;
    const char* bytes = bytes_at(offset / size * size, size);
    const std::uint64_t word = bytes != nullptr ? bits_of(bytes, size) : ~std::uint64_t{0};
    return word >> address_bits == 0 && elements_.is_address(word);
  }

  bool was_in_input(std::uint64_t offset, std::uint64_t bits) const {
    if (!elements_.input) return false;
    if (input_part_.at(offset, column.size) == nullptr) input_part_ = elements_.input->part_near(offset);
    const char* bytes = input_part_.at(offset, column.size);
    return bytes != nullptr && bits_of(bytes, column.size) == bits;
  }

  // Calls `visit(first, end)` with the numbers of the values that each part of the image may hold.
  void for_each_part(const auto& visit) const {
    const MemoryImage& image = elements_.image;
    std::uint64_t done = 0;
    MemoryImage::for_each_part(image.bytes, image.kept.size(), [&](std::uint64_t offset, std::uint64_t size) {
      offset += elements_.image_offset;
      const std::uint64_t first = std::max(done, elements_before(offset) * column.count);
      done = std::min(elements_before(offset + size) + 1, count_) * column.count;
      visit(first, done);
    });
  }

  // Calls `visit(bits)` for a spread of about `most` values.
  void sample(std::uint64_t most, const auto& visit) const {
    // An odd step meets every part of a vector or a complex number.
    const std::uint64_t step = elements_.image.kept.size() / size_ * column.count / most | 1U;
    std::uint64_t next = 0;
    for_each_part([&](std::uint64_t first, std::uint64_t end) {
      for (next = std::max(next, first); next < end; next += step) {
        if (const char* bytes = stretch_at(next / column.count, next % column.count).bytes)
          visit(bits_of(bytes, column.size));
      }
    });
  }

  const Column& column;

 private:
  const char* bytes_at(std::uint64_t offset, std::uint64_t size) const {
    offset -= elements_.image_offset;
    if (const char* bytes = part_.at(offset, size)) return bytes;
    part_ = elements_.image.part_near(offset);
    return part_.at(offset, size);
  }

  std::uint64_t elements_before(std::uint64_t offset) const {
    offset -= std::min(offset, elements_.begin);
    if (per_row_ == 0) return offset / size_;
    return offset / elements_.pitch * per_row_ + std::min(offset % elements_.pitch / size_, per_row_);
  }

  const Elements& elements_;
  std::uint64_t size_, per_row_, count_;
  mutable MemoryImage::Part part_, input_part_;  // the last that were read, since finding one is slow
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
    plain_.sample(enough, [&](std::uint64_t bits) {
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
    plain_.for_each_part([&](std::uint64_t next, std::uint64_t end) {
      while (next < end) {
        const std::uint64_t element = next / column_.count, repeat = next % column_.count;
        Stretch ours = plain_.stretch_at(element, repeat);
        const Stretch theirs = ours.bytes != nullptr ? other_.stretch_at(element, repeat) : Stretch();
        ours.length = std::min({ours.length, theirs.length, end - next});
        if (theirs.bytes != nullptr) compare(next, ours, theirs);
        next += ours.length;
      }
    });
    found_.is_shuffled = found_.differing > 0 && balance_ == 0;
    found_.example = found_.has_lost_small_values() && found_.largest <= rounding_bound(column_.kind)
                         ? describe(first_zeroed_)
                         : describe(worst_);
    return found_;
  }

 private:
  struct Difference {
    std::uint64_t number = 0, plain = 0, other = 0;
  };

  // Nearly all of a comparison's time goes here, so the common kinds get a loop of their own.
  void compare(std::uint64_t number, const Stretch& ours, const Stretch& theirs) {
    if (column_.kind == ValueKind::single) {
      compare_as(number, ours, theirs, std::integral_constant<std::uint64_t, sizeof(float)>(),
                 [](std::uint64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); });
    } else if (column_.kind == ValueKind::double_precision) {
      compare_as(number, ours, theirs, std::integral_constant<std::uint64_t, sizeof(double)>(),
                 [](std::uint64_t bits) { return std::bit_cast<double>(bits); });
    } else {
      compare_as(number, ours, theirs, column_.size,
                 [&](std::uint64_t bits) { return value_of(bits, column_); });
    }
  }

  void compare_as(std::uint64_t number, Stretch ours, Stretch theirs, auto size, auto read) {
    const double smallest = rounding_bound(column_.kind) * found_.typical;
    const std::optional<std::uint64_t> fresh = fresh_;
    std::uint64_t compared = 0, small = 0;
    for (std::uint64_t i = 0; i < ours.length; ++i) {
      const std::uint64_t bits = bits_of(ours.bytes + i * ours.stride, size),
                          twin = bits_of(theirs.bytes + i * theirs.stride, size);
      if (bits == fresh) continue;
      const double value = read(bits);
      const bool is_small = std::abs(value) <= smallest && value != 0;
      ++compared;
      small += is_small ? 1 : 0;
      if (twin == bits) continue;
      const double changed = read(twin);
      const std::uint64_t offset = ours.offset + i * ours.stride,
                          twin_offset = theirs.offset + i * theirs.stride;
      if ((std::isnan(value) && std::isnan(changed)) ||
          (plain_.is_part_of_address(offset) && other_.is_part_of_address(twin_offset)))
        continue;
      if (plain_.was_in_input(offset, bits) && other_.was_in_input(twin_offset, twin)) {
        --compared;
        small -= is_small ? 1 : 0;
        continue;
      }
      add_difference({number + i, bits, twin}, value, changed, is_small);
    }
    found_.compared += compared;
    found_.small += small;
  }

  void add_difference(const Difference& seen, double value, double changed, bool is_small) {
    double share = value == changed ? 0 : std::abs(changed - value) / (std::abs(value) + found_.typical);
    if (std::isnan(share) || (seen.other == fresh_ && is_floating(column_.kind))) share = infinite;
    balance_ += scrambled(seen.plain) - scrambled(seen.other);
    if (found_.differing++ == 0 || share > found_.largest) worst_ = seen;
    found_.largest = std::max(found_.largest, share);
    if (is_small && changed == 0 && found_.zeroed++ == 0) first_zeroed_ = seen;
  }

  std::string describe(const Difference& difference) const {
    if (found_.differing == 0) return "";
    std::string name = column_.name;
    if (const std::size_t brackets = name.rfind("[]"); brackets != std::string::npos)
      name.insert(brackets + 1, std::to_string(difference.number % column_.count));
    const std::string found =
        difference.other == fresh_ ? "never written," : text_of(difference.other, column_);
    return fmt::format("[{}]{} is {} in place of {} ({} of {} values differ)",
                       difference.number / column_.count, name, found, text_of(difference.plain, column_),
                       found_.differing, found_.compared);
  }

  const ColumnReader &plain_, &other_;
  const Column& column_;
  std::optional<std::uint64_t> fresh_;
  Deviation found_;
  std::uint64_t balance_ = 0;  // 0 if the values that differ have only changed places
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
                                          std::optional<std::uint8_t> fresh_byte,
                                          const ColumnFilter& is_lost) {
  std::vector<Deviation> deviations;
  const auto is_left_out = [&](const std::string& column) {
    if (!is_lost || !is_lost(column)) return false;
    deviations.push_back({.column = column, .compared = 1});
    return true;
  };
  if (plain.layout && other.layout) {
    for (std::size_t i = 0; i < plain.layout->columns.size(); ++i) {
      if (is_left_out(plain.layout->columns[i].name)) continue;
      const ColumnReader first(plain, *plain.layout, i), second(other, *other.layout, i);
      deviations.push_back(ColumnComparison(first, second, fresh_byte).run());
    }
  } else if (!is_left_out("")) {
    deviations.push_back(guessed_deviation(plain, other, fresh_byte));
  }
  for (Deviation& deviation : deviations)
    deviation.is_whole = plain.image.is_whole() && other.image.is_whole();
  return deviations;
}

}  // namespace coalesce
