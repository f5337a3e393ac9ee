// An integer or an address as a polynomial, so that two spellings of one value compare equal.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace check {

class Formula;

// A value that is not taken apart: a name, or an operation such as "/" on its operands.
struct Atom {
  explicit Atom(std::string called);
  Atom(std::string called, std::vector<Formula> of);

  std::string name;
  std::shared_ptr<const std::vector<Formula>> operands;
  std::string key;  // equal for equal values

  bool operator==(const Atom& other) const { return key == other.key; }
  auto operator<=>(const Atom& other) const { return key <=> other.key; }
};

// It holds nothing of the syntax tree. Arithmetic is that of whole numbers: an index that overflowed would
// have left its array.
class Formula {
 public:
  using Factors = std::vector<Atom>;  // sorted

  Formula(std::int64_t number = 0);  // NOLINT(google-explicit-constructor)
  Formula(const Atom& atom);         // NOLINT(google-explicit-constructor)

  friend Formula operator+(Formula a, const Formula& b);
  friend Formula operator-(const Formula& a, const Formula& b) { return a + b * -1; }
  friend Formula operator*(const Formula& a, const Formula& b);
  bool operator==(const Formula&) const = default;

  const std::map<Factors, std::int64_t>& terms() const { return terms_; }
  std::optional<std::int64_t> constant() const;
  // Null unless it is exactly one atom.
  const Atom* atom() const;
  std::string key() const;

  // These look into the operands of atoms too.
  bool holds(llvm::function_ref<bool(const Atom&)> is_sought) const;
  bool holds(const Atom& sought) const;
  Formula replaced(llvm::function_ref<std::optional<Formula>(const Atom&)> replacement) const;
  Formula replaced(const Atom& atom, const Formula& by) const;

  // How much it grows when the atom grows by one. None unless that is always the same.
  std::optional<Formula> slope(const Atom& atom) const;
  // None unless nothing remains.
  std::optional<Formula> divided_by(const Formula& divisor) const;

 private:
  void add(Factors factors, std::int64_t times);

  std::map<Factors, std::int64_t> terms_;
};

Formula terms_where(const Formula& formula, llvm::function_ref<bool(const Formula&)> is_wanted);

// As C++ computes them. A remainder is written in terms of the quotient.
Formula quotient_of(const Formula& dividend, const Formula& divisor);
Formula remainder_of(const Formula& dividend, const Formula& divisor);

// The n of a formula that gives the number of blocks for n elements, in one of the usual ways of rounding up.
std::optional<Formula> count_covered_by(const Formula& blocks, const Formula& block_size);

}  // namespace check
