#include "compare/run_memory.hpp"

#include <fmt/format.h>

#include "binary/host_debug_info.hpp"
#include "recording/demangle.hpp"

namespace coalesce {
namespace {

// The types in the files that launched a process's kernels.
class ProgramTypes {
 public:
  explicit ProgramTypes(const std::vector<LaunchedKernel>& kernels) : kernels_(kernels) {}

  std::optional<ElementLayout> behind(const BufferUse& use) {
    const LaunchedKernel& kernel = kernels_[use.kernel];
    const auto [entry, is_new] = parameters_.try_emplace(use.kernel);
    if (is_new && !kernel.stack.empty())
      entry->second =
          debug_info_of(kernel).parameters_of(kernel.symbol, addresses_near_the_stub(kernel.stack));
    if (use.parameter < entry->second.size()) {
      const auto pointee = pointee_in(types_, entry->second[use.parameter], use.offset_in_parameter);
      return pointee ? layout_of(types_, *pointee) : std::nullopt;
    }
    const std::vector<std::string> names = split_signature(demangle(kernel.symbol)).parameters;
    if (use.parameter >= names.size() || !names[use.parameter].ends_with('*')) return std::nullopt;
    return layout_of_builtin(names[use.parameter].substr(0, names[use.parameter].size() - 1));
  }

  std::optional<ElementLayout> of(const Buffer& variable) {
    const LaunchedKernel& kernel = kernels_[variable.kernel];
    if (kernel.stack.empty()) return std::nullopt;
    const std::string name = demangle(variable.symbol);
    const auto type =
        debug_info_of(kernel).type_of_variable(name.substr(name.rfind(':') + 1), variable.bytes);
    return type ? layout_of(types_, *type) : std::nullopt;
  }

 private:
  HostDebugInfo& debug_info_of(const LaunchedKernel& kernel) {
    const std::string& file = kernel.stack.front().object;
    return files_.try_emplace(file, file, types_).first->second;
  }

  const std::vector<LaunchedKernel>& kernels_;
  std::vector<Type> types_;
  std::map<std::string, HostDebugInfo> files_;
  std::map<std::uint32_t, std::vector<TypeId>> parameters_;
};

std::map<std::uint64_t, std::uint64_t> joined_ranges(const std::vector<Buffer>& buffers) {
  std::multimap<std::uint64_t, std::uint64_t> sorted;
  for (const Buffer& buffer : buffers) sorted.emplace(buffer.base, buffer.base + buffer.bytes);
  std::map<std::uint64_t, std::uint64_t> joined;
  for (const auto& [base, end] : sorted) {
    if (joined.empty() || base > joined.rbegin()->second) joined[base] = end;
    joined.rbegin()->second = std::max(joined.rbegin()->second, end);
  }
  return joined;
}

}  // namespace

ProcessMemory::ProcessMemory(MemoryLog read)
    : log(std::move(read)),
      images_(log.images, MappedFile::IfEmpty::accept),
      facts_(log.buffers.size()),
      ends_by_base_(joined_ranges(log.buffers)) {
  ProgramTypes types(log.kernels);
  for (const LaunchedKernel& kernel : log.kernels) kernel_names_.push_back(demangle(kernel.symbol));
  for (std::size_t i = 0; i < log.buffers.size(); ++i) {
    if (!log.buffers[i].symbol.empty()) add_region(facts_[i], log.buffers[i], 0, types.of(log.buffers[i]));
  }
  std::size_t next_use = 0;
  for (const Sighting& sighting : log.sightings) {
    for (; next_use < sighting.earlier_uses; ++next_use) {
      const BufferUse& use = log.uses[next_use];
      if (!facts_[use.buffer].first_use) facts_[use.buffer].first_use = use;
      add_region(facts_[use.buffer], log.buffers[use.buffer], use.offset, types.behind(use));
    }
    BufferFacts& facts = facts_[sighting.buffer];
    facts.sightings.push_back(regions_.size());
    facts.was_written |= sighting.was_written;
    facts.was_read_by_host |=
        sighting.occasion == Occasion::copy || sighting.occasion == Occasion::synchronisation;
    regions_.push_back(facts.last_regions);
  }
}

void ProcessMemory::add_region(BufferFacts& facts, const Buffer& buffer, std::uint64_t offset,
                               std::optional<ElementLayout> layout) {
  constexpr std::size_t most_regions = 256;
  Regions regions = *facts.last_regions;
  if (!layout || regions.size() == most_regions) return;
  if (buffer.pitch > 0) offset = 0;
  if (regions.empty()) offset %= layout->size;
  if (auto holder = regions.upper_bound(offset); holder != regions.begin()) {
    const auto& [begin, held] = *std::prev(holder);
    const bool is_further_element = *held == *layout && (offset - begin) % held->size == 0;
    const bool is_field = offset - begin < held->size && layout->size < held->size &&
                          std::ranges::count(held->columns, offset - begin, &Column::offset) > 0 &&
                          layout->columns.size() == 1;
    if (is_further_element || is_field) return;
  }
  auto known = std::ranges::find(layouts_, *layout);
  regions[offset] = known != layouts_.end() ? &*known : &layouts_.emplace_back(std::move(*layout));
  facts.last_regions = std::make_shared<Regions>(std::move(regions));
}

// The end of a buffer counts, since a pointer may mark it.
bool ProcessMemory::is_address(std::uint64_t word) const {
  const auto next = ends_by_base_.upper_bound(word);
  return next != ends_by_base_.begin() && word <= std::prev(next)->second;
}

std::string ProcessMemory::name_of_buffer(std::uint32_t buffer) const {
  const Buffer& described = log.buffers[buffer];
  if (!described.symbol.empty()) return "the variable " + demangle(described.symbol);
  const auto& use = facts_[buffer].first_use;
  if (!use) return fmt::format("a buffer of {} bytes", described.bytes);
  return fmt::format("argument {} of {}", use->parameter + 1,
                     split_signature(kernel_names_[use->kernel]).function);
}

std::vector<Elements> ProcessMemory::elements_of(std::size_t sighting) const {
  const Sighting& seen = log.sightings[sighting];
  const Buffer& buffer = log.buffers[seen.buffer];
  const Elements whole{.image = {images_.bytes().substr(seen.kept_at, seen.kept_bytes), seen.bytes},
                       .image_offset = seen.offset,
                       .end = buffer.bytes,
                       .pitch = buffer.pitch,
                       .width = buffer.width,
                       .is_address = [this](std::uint64_t word) { return is_address(word); }};
  std::vector<Elements> parts;
  for (const auto& [begin, layout] : *regions_[sighting]) {
    if (!parts.empty()) parts.back().end = begin;
    parts.push_back(whole);
    parts.back().begin = begin;
    parts.back().layout = *layout;
  }
  return parts.empty() ? std::vector{whole} : parts;
}

bool ProcessMemory::shows_the_same(std::size_t sighting, std::size_t another) const {
  const auto view_at = [&](std::size_t index) {
    const Sighting& seen = log.sightings[index];
    return std::tie(seen.buffer, seen.offset, seen.bytes, seen.kept_bytes, seen.digest, regions_[index]);
  };
  return view_at(sighting) == view_at(another);
}

RunMemory read_run_memory(const std::filesystem::path& folder) {
  RunMemory processes;
  for (MemoryLog& log : read_memory_logs(folder)) processes.emplace_back(std::move(log));
  return processes;
}

}  // namespace coalesce
