#include "compare/rearranged_buffers.hpp"

#include <algorithm>

#include "recording/demangle.hpp"

namespace coalesce {
namespace {

using common::BufferChange;

struct Arrangement {
  std::function<std::uint64_t(std::uint64_t)> moved_to;  // empty if every byte stays
  const BufferChange* change = nullptr;
};

// The rows are transposed in groups of `group`. What follows the last whole row stays.
Arrangement transposed(const BufferChange& change, std::uint64_t rows, std::uint64_t width,
                       std::uint64_t group) {
  const auto moved_to = [=, size = change.element_size](std::uint64_t offset) {
    const std::uint64_t row = offset / size / width, column = offset / size % width;
    return row >= rows ? offset
                       : ((row / group * width + column) * group + row % group) * size + offset % size;
  };
  return {moved_to, &change};
}

Arrangement in_columns(const BufferChange& change, std::uint64_t count) {
  const auto moved_to = [&change, count](std::uint64_t offset) {
    const std::uint64_t element = offset / change.element_size, inside = offset % change.element_size;
    const auto next =
        std::ranges::upper_bound(change.fields, inside, {}, &std::pair<std::uint64_t, std::uint64_t>::first);
    if (next != change.fields.begin()) {
      const auto [start, size] = next[-1];
      if (inside - start < size) return count * start + element * size + inside - start;
    }
    return ~std::uint64_t{0} / 2;  // padding, which is nowhere
  };
  return {moved_to, &change};
}

void add_arrangements(const BufferChange& change, std::uint64_t bytes, const KnownEdit& edit,
                      std::vector<Arrangement>& all) {
  const std::uint64_t count = bytes / change.element_size;
  if (change.kind == BufferChange::Kind::split) return all.push_back(in_columns(change, count));
  std::set<std::uint64_t> widths;
  for (const std::uint64_t row : edit.row_bytes) widths.insert(row / change.element_size);
  for (std::uint64_t divisor = 2; divisor * divisor <= count; ++divisor) {
    if (count % divisor == 0) widths.insert({divisor, count / divisor});
  }
  constexpr std::uint64_t rows_of_a_warp = 32;
  for (const std::uint64_t width : widths) {
    if (width < 2 || width > count) continue;
    for (const std::uint64_t group : {count / width, rows_of_a_warp})
      all.push_back(transposed(change, count / width, width, group));
  }
}

// The last bytes of a value, which rounding seldom changes, and where they lie.
struct Probe {
  std::uint64_t offset = 0;
  std::string_view bytes;
};

std::string_view bytes_at(const Elements& elements, std::uint64_t offset, std::uint64_t size) {
  offset -= elements.image_offset;
  const char* bytes =
      offset < elements.image.bytes ? elements.image.part_near(offset).at(offset, size) : nullptr;
  return bytes != nullptr ? std::string_view(bytes, size) : std::string_view();
}

// A value that equals the one before it, as in a stretch of zeros, would fit most arrangements.
std::vector<Probe> probes_in(const Elements& plain, const BufferChange& change) {
  constexpr std::uint64_t most_probes = 1024, most_looks = 64, widest = 8;
  const std::uint64_t size = change.element_size;
  std::vector<Probe> probes;
  const std::uint64_t step = plain.image.bytes / size / most_probes | 1U;
  for (std::uint64_t first = 1; first < plain.image.bytes / size; first += step) {
    const auto [start, bytes] = change.fields.empty() ? std::pair(std::uint64_t{0}, size)
                                                      : change.fields[first % change.fields.size()];
    const std::uint64_t width = bytes == 4 || bytes == widest ? bytes / 2 : std::min(bytes, widest);
    for (std::uint64_t element = first; element < first + std::min(step, most_looks); ++element) {
      const std::uint64_t offset = (plain.image_offset / size + element) * size + start + bytes - width;
      const std::string_view value = bytes_at(plain, offset, width);
      if (value.empty() || value == bytes_at(plain, offset - size, width)) continue;
      probes.push_back({offset, value});
      break;
    }
  }
  return probes;
}

// The share of the probes that are found where the arrangement puts them; 0 if too few can be looked up.
double fit_of(const Arrangement& arrangement, const std::vector<Probe>& probes, const Elements& other) {
  constexpr double enough = 16;
  double seen = 0, found = 0;
  for (const auto& [offset, bytes] : probes) {
    const std::string_view twin =
        bytes_at(other, arrangement.moved_to ? arrangement.moved_to(offset) : offset, bytes.size());
    seen += twin.empty() ? 0 : 1;
    found += twin == bytes ? 1 : 0;
  }
  return seen >= enough ? found / seen : 0;
}

bool has_same_effect(const Arrangement& a, const Arrangement& b, const std::vector<Probe>& probes) {
  return a.moved_to && b.moved_to && std::ranges::all_of(probes, [&](const Probe& probe) {
           return a.moved_to(probe.offset) == b.moved_to(probe.offset);
         });
}

}  // namespace

BufferChanges changes_to_buffers(const ProcessMemory& plain, const KnownEdit& edit) {
  BufferChanges changes(plain.log.buffers.size());
  for (const BufferChange& change : edit.buffer_changes) {
    const auto add = [&](std::size_t buffer) {
      if (change.element_size > 0 && std::ranges::count(changes[buffer], &change) == 0)
        changes[buffer].push_back(&change);
    };
    for (const BufferUse& use : plain.log.uses) {
      if (change.arguments.contains(
              {split_signature(plain.name_of_kernel(use.kernel)).function, use.parameter}))
        add(use.buffer);
    }
    for (std::size_t i = 0; i < changes.size() && !change.variable.empty(); ++i) {
      const std::string name = demangle(plain.log.buffers[i].symbol);
      if (name.substr(name.rfind(':') + 1) == change.variable) add(i);
    }
  }
  return changes;
}

bool read_through_change(Elements& plain, Elements& other, const std::vector<const BufferChange*>& changes,
                         const KnownEdit& edit) {
  std::vector<Arrangement> arrangements;
  for (const BufferChange* change : changes) add_arrangements(*change, plain.end, edit, arrangements);
  arrangements.emplace_back();
  const std::vector<Probe> probes = probes_in(plain, *changes.front());
  std::vector<double> fits;
  fits.reserve(arrangements.size());
  for (const Arrangement& each : arrangements) fits.push_back(fit_of(each, probes, other));
  const auto best = static_cast<std::size_t>(std::ranges::max_element(fits) - fits.begin());
  constexpr double clear_fit = 0.9;
  bool is_clear = fits[best] >= clear_fit;
  for (std::size_t i = 0; i < fits.size() && is_clear; ++i)
    is_clear =
        i == best || fits[i] < clear_fit || has_same_effect(arrangements[i], arrangements[best], probes);
  other.moved_to = arrangements[best].moved_to;
  std::tie(other.begin, other.end, other.layout) = std::tie(plain.begin, plain.end, plain.layout);
  return is_clear;
}

}  // namespace coalesce
