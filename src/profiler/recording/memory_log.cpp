#include "recording/memory_log.hpp"

#include <unistd.h>

#include <map>

#include "recording/json_fields.hpp"
#include "recording/session.hpp"

namespace coalesce {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFrame, object, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Buffer, kind, base, bytes, pitch, width, symbol, kernel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchedKernel, symbol, stack, has_float_atomics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferUse, buffer, offset, kernel, parameter, offset_in_parameter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sighting, buffer, occasion, kernel, launch, was_written, offset, bytes,
                                   digest, kept_at, kept_bytes)

namespace {

constexpr const char* events_ending = ".events";
constexpr const char* images_ending = ".images";

MemoryLog read_memory_log(std::filesystem::path file) {
  MemoryLog log;
  std::ifstream lines(file);
  // A line has no end if the process died while it wrote it.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    const nlohmann::json event = parse_json(line);
    if (event.contains("buffer")) log.buffers.push_back(event["buffer"]);
    if (event.contains("kernel")) log.kernels.push_back(event["kernel"]);
    if (event.contains("use")) log.uses.push_back(event["use"]);
    if (event.contains("stop")) log.why_incomplete = event["stop"];
    if (event.contains("thinned")) log.is_thinned = true;
    if (event.contains("sighting")) {
      log.sightings.push_back(event["sighting"]);
      log.sightings.back().earlier_uses = log.uses.size();
    }
  }
  log.images = file.replace_extension(images_ending);
  return log;
}

}  // namespace

MemoryLogWriter::MemoryLogWriter(const std::filesystem::path& folder) {
  const auto microseconds = static_cast<std::uint64_t>(1e6 * monotonic_seconds());
  const std::string name = std::to_string(microseconds) + "-" + std::to_string(getpid());
  images_.open(folder / (name + images_ending), std::ios::binary);
  events_.open(folder / (name + events_ending));
}

void MemoryLogWriter::add_line(const std::string& line) {
  if (!(events_ << line << '\n' << std::flush)) throw std::runtime_error("TMPDIR cannot be written");
}

void MemoryLogWriter::add(const Buffer& buffer) { add_line(dump({{"buffer", buffer}})); }
void MemoryLogWriter::add(const LaunchedKernel& kernel) { add_line(dump({{"kernel", kernel}})); }
void MemoryLogWriter::add(const BufferUse& use) { add_line(dump({{"use", use}})); }
void MemoryLogWriter::add(const Sighting& sighting) { add_line(dump({{"sighting", sighting}})); }
void MemoryLogWriter::add_stop(const std::string& why) { add_line(dump({{"stop", why}})); }
void MemoryLogWriter::add_thinning() { add_line(dump({{"thinned", true}})); }

std::uint64_t MemoryLogWriter::add_image(std::string_view bytes) {
  if (!(images_ << bytes << std::flush)) throw std::runtime_error("TMPDIR has no room for its contents");
  image_bytes_ += bytes.size();
  return image_bytes_ - bytes.size();
}

std::vector<MemoryLog> read_memory_logs(const std::filesystem::path& folder) {
  std::multimap<std::uint64_t, std::filesystem::path> by_start;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == events_ending) by_start.emplace(std::stoull(entry.path().stem()), entry);
  }
  std::vector<MemoryLog> logs;
  for (const auto& [start, file] : by_start) {
    if (MemoryLog log = read_memory_log(file); !log.kernels.empty() || !log.why_incomplete.empty())
      logs.push_back(std::move(log));
  }
  return logs;
}

}  // namespace coalesce
