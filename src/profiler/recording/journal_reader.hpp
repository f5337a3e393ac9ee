#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "recording/journal.hpp"

namespace coalesce {

// Where a kernel's binaries are, which matters only until their lines and types have been read.
struct KernelOrigin {
  std::vector<HostFrame> stack;               // of its first launch
  std::vector<std::filesystem::path> cubins;  // one per profile; empty if the code was not kept
};

struct FailureOrigin {
  std::vector<HostFrame> stack;
  bool was_look_up = false;  // the program only asked about the kernel
};

// Follows the journals of all of a program's processes as they grow, and gathers them into one recording.
class JournalReader {
 public:
  // `recording` has no kernels yet.
  JournalReader(std::filesystem::path session, Recording& recording);

  // Reads what is new. A line cut short by a crash is left unread.
  void catch_up();

  std::size_t processes() const { return journals_.size(); }
  std::size_t samples() const { return samples_; }
  const KernelOrigin& origin(std::size_t kernel) const { return origins_.at(kernel); }
  const FailureOrigin& failure_origin(std::size_t failure) const { return failure_origins_.at(failure); }

  // The kernels whose sample has begun and not ended.
  std::vector<std::size_t> kernels_in_sample() const;

 private:
  // A sample in the recording.
  struct SampleIndex {
    std::size_t kernel = 0;
    bool is_profile = false;
    std::size_t index = 0;
  };

  struct Journal {
    std::streamoff position = 0;
    std::vector<std::uint32_t> devices;               // this journal's ids to the recording's
    std::vector<std::optional<std::size_t>> kernels;  // none if it is not selected
    std::map<std::uint32_t, std::vector<SampleIndex>> samples_by_shape;
    std::optional<std::size_t> in_sample;
  };

  void read_event(Journal& journal, const std::string& line);
  void add_sample(Journal& journal, Launch& launch, const SampleIndex& index);
  void add_native(const std::vector<SampleIndex>& samples, const NativeLaunch& native);
  void read_tallies();
  void add_tally(const ShapeTally& tally, Kernel& kernel, const std::vector<SampleIndex>& samples);

  std::filesystem::path session_;
  Recording& recording_;
  std::map<std::filesystem::path, Journal> journals_;
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> kernel_by_code_;
  std::vector<KernelOrigin> origins_;
  std::vector<FailureOrigin> failure_origins_;
  std::size_t samples_ = 0;
};

}  // namespace coalesce
