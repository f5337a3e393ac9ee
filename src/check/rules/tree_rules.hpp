// The parts of the rules that read one view's syntax tree. What compares views is in c2719.hpp,
// layout_mismatch.hpp and views/missing_features.hpp.
#pragma once

#include "check/frontend/conditionals.hpp"
#include "check/frontend/program.hpp"
#include "check/views/facts.hpp"

namespace check {

void find_aligned_parameters(const Program& program, ViewFacts& facts);
void measure_records(const Program& program, ViewFacts& facts);
void list_kernels(const Program& program, const std::vector<Conditional>& conditionals, ViewFacts& facts);

// For the device pass.
void find_gpu_types(const Program& program, ViewFacts& facts);
void find_under_aligned(const Program& program, ViewFacts& facts);
void find_misaligned_casts(const Program& program, ViewFacts& facts);
void find_newer_features(const Program& program, ViewFacts& facts);

// A long double, a library's type of them such as std::complex<long double>, or an array of either.
bool is_made_of_long_double(const Program& program, clang::QualType type);

// The alignment that would move a record in the fewest accesses at its present size; 0 if it has it already.
unsigned better_alignment(const clang::RecordDecl& record);

}  // namespace check
