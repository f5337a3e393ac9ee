#pragma once

#include <vector>

#include "model/evaluate/block_sample.hpp"
#include "model/evaluate/warp.hpp"

namespace coalesce::model {

// Evaluates the warps of one block after another. If frugal, it takes a block whose first and last warps
// cost what the first block's did to be like that block throughout.
class BlockRunner {
 public:
  BlockRunner(Evaluation& evaluation, bool is_frugal) : evaluation_(evaluation), is_frugal_(is_frugal) {}

  BlockResult operator()(const Dim3& index);

 private:
  bool must_stop() const { return evaluation_.was_cut_off || evaluation_.arguments.has_new_pointers(); }
  void run_warp(const Dim3& index, unsigned warp);

  Evaluation& evaluation_;
  bool is_frugal_;
  unsigned warps_ = static_cast<unsigned>((evaluation_.block.volume() + warp_size - 1) / warp_size);
  unsigned blocks_run_ = 0;
  std::vector<Traffic> first_blocks_ends_, first_blocks_whole_;
};

}  // namespace coalesce::model
