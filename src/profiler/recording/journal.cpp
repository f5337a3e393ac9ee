#include "recording/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "recording/json_fields.hpp"

namespace coalesce {

using nlohmann::json;

namespace {

constexpr std::size_t tally_bytes = JournalWriter::most_shapes * sizeof(ShapeTally);

[[noreturn]] void fail(int error, const std::filesystem::path& path) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

json stack_json(const std::vector<HostFrame>& stack) {
  json frames = json::array();
  for (const HostFrame& frame : stack) frames.push_back({frame.object, frame.address});
  return frames;
}

}  // namespace

std::vector<std::uint64_t> addresses_near_the_stub(const std::vector<HostFrame>& stack) {
  // The stub is only a few calls from the driver. Further out, it could be another kernel's.
  constexpr std::size_t frames_to_stub = 6;
  std::vector<std::uint64_t> addresses;
  for (std::size_t i = 0; i < std::min(stack.size(), frames_to_stub) && stack[i].object == stack[0].object;
       ++i)
    addresses.push_back(stack[i].address);
  return addresses;
}

JournalWriter::JournalWriter(const std::filesystem::path& session) {
  // Process ids repeat, across exec and over a long run.
  const std::string suffix = ".journal";
  std::string name = session / (std::to_string(getpid()) + "-XXXXXX" + suffix);
  file_ = mkostemps(name.data(), static_cast<int>(suffix.size()), O_APPEND | O_CLOEXEC);
  if (file_ < 0) fail(errno, name);
  path_ = name;

  const auto tally_path = std::filesystem::path(path_).replace_extension(".tally");
  tally_file_ = open(tally_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (tally_file_ < 0) fail(errno, tally_path);
  void* mapping = mmap(nullptr, tally_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, tally_file_, 0);
  if (mapping == MAP_FAILED) fail(errno, tally_path);
  tallies_ = static_cast<ShapeTally*>(mapping);
}

JournalWriter::~JournalWriter() {
  munmap(tallies_, tally_bytes);
  close(tally_file_);
  close(file_);
}

void JournalWriter::append(std::string line) {
  line += '\n';
  // One write, so that lines from several threads never mix.
  const ssize_t written = write(file_, line.data(), line.size());
  if (written != static_cast<ssize_t>(line.size())) fail(written < 0 ? errno : ENOSPC, path_);
}

std::uint32_t JournalWriter::add_device(const Device& device) {
  const std::lock_guard lock(numbering_);
  append(dump({{"event", "device"}, {"device", device}}));
  return devices_++;
}

std::uint32_t JournalWriter::add_kernel(const std::string& symbol, const std::vector<HostFrame>& stack,
                                        bool is_selected, std::uint32_t code) {
  const std::lock_guard lock(numbering_);
  append(dump({{"event", "kernel"},
               {"symbol", symbol},
               {"code", code},
               {"stack", stack_json(stack)},
               {"selected", is_selected}}));
  return kernels_++;
}

std::uint32_t JournalWriter::add_shape(std::uint32_t kernel, Dim3 grid, Dim3 block,
                                       std::optional<std::uint32_t> family) {
  const std::lock_guard lock(numbering_);
  if (shapes_ == most_shapes) throw std::length_error("too many distinct kernels and launch shapes");
  // On a full disk, touching an unbacked page of the mapping would kill the program with SIGBUS.
  const ShapeTally fresh{kernel, grid, block, family.value_or(shapes_)};
  const auto offset = static_cast<off_t>(shapes_ * sizeof fresh);
  if (pwrite(tally_file_, &fresh, sizeof fresh, offset) != sizeof fresh) fail(errno, path_);
  return shapes_++;
}

std::string JournalWriter::add_cubin(std::string_view image) {
  const auto path = std::filesystem::path(path_).replace_extension(std::to_string(cubins_++) + ".cubin");
  std::ofstream out(path, std::ios::binary);
  if (!(out << image << std::flush)) fail(errno, path);
  return path.filename();
}

void JournalWriter::sample_begins(std::uint32_t kernel) {
  append(dump({{"event", "begin"}, {"kernel", kernel}}));
}

void JournalWriter::sample_ends() { append(dump({{"event", "end"}})); }

void JournalWriter::mark_debug_build(std::uint32_t kernel) {
  append(dump({{"event", "debug"}, {"kernel", kernel}}));
}

void JournalWriter::mark_waiting(std::uint32_t kernel) {
  append(dump({{"event", "waits"}, {"kernel", kernel}}));
}

void JournalWriter::add_native(std::uint32_t kernel, std::uint32_t shape, const NativeLaunch& native) {
  append(dump({{"event", "native"}, {"kernel", kernel}, {"shape", shape}, {"native", native}}));
}

void JournalWriter::add_counters(std::uint32_t kernel, const CounterSample& sample) {
  append(dump({{"event", "counters"}, {"kernel", kernel}, {"sample", sample}}));
}

void JournalWriter::add_timing(std::uint32_t kernel, const CounterSample& sample) {
  append(dump({{"event", "timing"}, {"kernel", kernel}, {"sample", sample}}));
}

void JournalWriter::add_profile(std::uint32_t kernel, const AccessProfile& profile,
                                const std::string& cubin) {
  append(dump({{"event", "profile"}, {"kernel", kernel}, {"profile", profile}, {"cubin", cubin}}));
}

void JournalWriter::mark_finished(std::uint32_t kernel, std::uint32_t shape,
                                  const std::vector<std::uint64_t>& offsets) {
  append(dump({{"event", "finished"}, {"kernel", kernel}, {"shape", shape}, {"offsets", offsets}}));
}

void JournalWriter::add_unmeasured(std::uint32_t kernel, const std::string& reason) {
  append(dump({{"event", "unmeasured"}, {"kernel", kernel}, {"reason", reason}}));
}

void JournalWriter::add_failure(const Failure& failure, const std::vector<HostFrame>& stack,
                                bool was_look_up) {
  append(dump(
      {{"event", "failure"}, {"failure", failure}, {"stack", stack_json(stack)}, {"look_up", was_look_up}}));
}

void JournalWriter::add_note(const Note& note) { append(dump({{"event", "note"}, {"note", note}})); }

}  // namespace coalesce
