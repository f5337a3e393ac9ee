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

// Follows the journals of all of a program's processes as they grow, and gathers them into one recording.
class JournalReader {
 public:
  // Adds to `recording`, so a second run can join a first.
  JournalReader(std::filesystem::path session, Recording& recording);

  // Reads what is new. A line cut short by a crash is left unread.
  void catch_up();

  std::size_t processes() const { return journals_.size(); }
  std::size_t samples() const { return samples_; }
  const KernelOrigin& origin(std::size_t kernel) const { return origins_.at(kernel); }
  const std::vector<HostFrame>& failure_stack(std::size_t failure) const {
    return failure_stacks_.at(failure);
  }

  // The kernels whose sample has begun and not ended.
  std::vector<std::size_t> kernels_in_sample() const;

 private:
  struct Journal {
    std::streamoff position = 0;
    std::vector<std::uint32_t> devices;  // this journal's ids to the recording's
    std::vector<std::size_t> kernels;
    std::optional<std::size_t> in_sample;
  };

  void read_event(Journal& journal, const std::string& line);
  void read_tallies();

  std::filesystem::path session_;
  Recording& recording_;
  std::map<std::filesystem::path, Journal> journals_;
  std::map<std::string, std::size_t> kernel_by_symbol_;
  std::vector<KernelOrigin> origins_;
  std::vector<std::vector<HostFrame>> failure_stacks_;
  std::size_t samples_ = 0;
};

}  // namespace coalesce
