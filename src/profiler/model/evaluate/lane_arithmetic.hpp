#pragma once

#include <array>
#include <optional>

#include "model/evaluate/value.hpp"

namespace coalesce::model {

// An instruction's inputs. Those it lacks point to any value.
using Inputs = std::array<const Value*, 4>;

// These compute each lane from the inputs' known parts, and give nothing for a form that they do not cover.
std::optional<Lanes> compute_integer(const ptx::Instruction& instruction, const Inputs& inputs);
std::optional<Lanes> compute_float(const ptx::Instruction& instruction, const Inputs& inputs);

template <class Number>
bool compare(ptx::Comparison comparison, Number a, Number b) {
  switch (comparison) {
    case ptx::Comparison::eq: return a == b;
    case ptx::Comparison::ne: return a != b;
    case ptx::Comparison::lt: return a < b;
    case ptx::Comparison::le: return a <= b;
    case ptx::Comparison::gt: return a > b;
    case ptx::Comparison::ge: return a >= b;
    default: return comparison == ptx::Comparison::num;
  }
}

inline std::uint64_t truth(bool holds) { return holds ? ~std::uint64_t{0} : 0; }

}  // namespace coalesce::model
