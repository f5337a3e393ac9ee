#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "recording/recording.hpp"
#include "recording/shape_tally.hpp"

namespace coalesce {

// A return address in the program, as an offset into the file that holds it.
struct HostFrame {
  std::string object;
  std::uint64_t address = 0;
};

// Of the frames that could lie in the stub through which nvcc launches a kernel.
std::vector<std::uint64_t> addresses_near_the_stub(const std::vector<HostFrame>& stack);

// A collector's output: one line per event, on disk before the call returns. Safe across threads.
class JournalWriter {
 public:
  static constexpr std::uint32_t most_shapes = 1U << 20U;

  explicit JournalWriter(const std::filesystem::path& session);
  ~JournalWriter();
  JournalWriter(const JournalWriter&) = delete;
  JournalWriter& operator=(const JournalWriter&) = delete;

  // These return the id that later events use. A kernel that is not selected only adds to the total time.
  std::uint32_t add_device(const Device& device);
  std::uint32_t add_kernel(const std::string& symbol, const std::vector<HostFrame>& stack,
                           bool is_selected = true, std::uint32_t code = 0);
  // Shapes that differ only in their arguments name the first of them as their `family`.
  std::uint32_t add_shape(std::uint32_t kernel, Dim3 grid, Dim3 block,
                          std::optional<std::uint32_t> family = std::nullopt);

  ShapeTally& tally(std::uint32_t shape) { return tallies_[shape]; }

  // Keeps a module's machine code for its line table, and returns the file's name in the session.
  std::string add_cubin(std::string_view image);

  void sample_begins(std::uint32_t kernel);
  void sample_ends();
  void mark_debug_build(std::uint32_t kernel);
  void mark_waiting(std::uint32_t kernel);

  // A sample's Launch::group holds the id of its shape, which the reader turns into a group.
  void add_counters(std::uint32_t kernel, const CounterSample& sample);
  void add_profile(std::uint32_t kernel, const AccessProfile& profile, const std::string& cubin);

  // These complete the last sample of a shape.
  void add_timing(std::uint32_t kernel, const CounterSample& sample);
  void add_native(std::uint32_t kernel, std::uint32_t shape, const NativeLaunch& native);
  void mark_finished(std::uint32_t kernel, std::uint32_t shape, const std::vector<std::uint64_t>& offsets);

  void add_unmeasured(std::uint32_t kernel, const std::string& reason);
  void add_failure(const Failure& failure, const std::vector<HostFrame>& stack, bool was_look_up = false);
  void add_note(const Note& note);

 private:
  void append(std::string line);

  std::filesystem::path path_;
  int file_ = -1;
  int tally_file_ = -1;
  ShapeTally* tallies_ = nullptr;
  std::mutex numbering_;
  std::uint32_t devices_ = 0;
  std::uint32_t kernels_ = 0;
  std::uint32_t shapes_ = 0;
  std::atomic<std::uint32_t> cubins_ = 0;
};

}  // namespace coalesce
