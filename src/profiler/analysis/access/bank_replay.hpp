#pragma once

#include "analysis/access/shared_array.hpp"

namespace coalesce {

// Another order for the bytes of a shared array.
struct BankLayout {
  enum class Kind { padded, swizzled, split };

  Kind kind = Kind::padded;
  std::uint64_t row_bytes = 1;   // if split, of the struct whose fields get arrays of their own
  std::uint64_t unit_bytes = 0;  // added to each row, or kept together by the swizzle
  double wavefronts = 0;         // that the array's accesses take in this order

  // The rows that lie side by side across the banks, and so share a swizzle's key.
  std::uint64_t rows_per_key() const {
    return std::max<std::uint64_t>(1, common::shared_banks * common::bank_bytes / row_bytes);
  }
};

AccessForm shared_form(const Instruction& instruction);

// With offsets from the array's start.
WarpRequest rearranged(const WarpRequest& request, unsigned width, const SharedArray& array,
                       const BankLayout& layout);

// What the kept requests show, scaled to all of the requests.
double wavefronts_under(const Instruction& instruction, const SharedArray& array, const BankLayout& layout);
double wavefronts_under(const SharedArray& array, const BankLayout& layout);

// The distances between neighbouring lanes, or runs of them, in the requests that conflict, the costliest
// first.
std::vector<std::uint64_t> conflicting_steps(const SharedArray& array);

}  // namespace coalesce
