#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "recording/recording.hpp"

namespace coalesce {

// Folds the recordings of many processes into one. Of each kernel it keeps a summary of all ranks and the
// samples of the most wasteful, so its memory does not grow with their number.
class Merger {
 public:
  // Throws InputError if predictions would be mixed with measurements.
  void add(Recording recording, const std::string& file);

  Recording finish() &&;

 private:
  using TypeTable = std::shared_ptr<const std::vector<Type>>;

  struct Namesake {
    std::size_t index = 0;  // in the merged recording
    std::uint32_t code = 0;
    std::uint32_t architecture = 0;
    std::uint64_t last_merged = 0;  // the number of ranks when it last took one in
  };

  void check_provenance(const Recording& recording, const std::string& file);
  void add_outcome(const Recording& recording, const std::string& rank);
  void add_kernel(Kernel kernel, std::uint32_t architecture, const TypeTable& types);

  Recording merged_;
  std::unordered_map<std::string, std::vector<Namesake>> kernels_by_symbol_;
  std::vector<TypeTable> types_of_kernel_;
  std::string predicted_file_, measured_file_;  // the first of each
  std::uint64_t failed_ranks_ = 0, empty_ranks_ = 0;
  std::string first_failed_rank_, first_empty_rank_;
  bool left_out_remarks_ = false;
};

}  // namespace coalesce
