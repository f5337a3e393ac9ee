#include "check/flow/formula.hpp"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace check {
namespace {

// Wrapping keeps the hashes and seeds that programs compute from being undefined here.
std::int64_t wrapping_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

// Orders the terms so that multiplying by a factor keeps their order, as long division needs.
bool has_lower_degree(const auto& a, const auto& b) {
  return a.first.size() != b.first.size() ? a.first.size() < b.first.size() : a.first < b.first;
}

// The value when `remainder` is not zero, and when it is, of a formula that tests it.
Formula if_remainder(const Formula& formula, const Formula& remainder, bool is_left) {
  return formula.replaced([&](const Atom& atom) -> std::optional<Formula> {
    const std::vector<Formula>& of = *atom.operands;
    if (atom.name == "!=" && (of[0] == remainder || of[0] == remainder * -1)) return is_left ? 1 : 0;
    if (atom.name == "<" && of[0] == remainder * -1) return is_left ? 1 : 0;
    return std::nullopt;
  });
}

}  // namespace

Atom::Atom(std::string called) : Atom(std::move(called), {}) {}

Atom::Atom(std::string called, std::vector<Formula> of)
    : name(std::move(called)), operands(std::make_shared<std::vector<Formula>>(std::move(of))), key(name) {
  for (const Formula& operand : *operands) key += "(" + operand.key() + ")";
}

Formula::Formula(std::int64_t number) { add({}, number); }
Formula::Formula(const Atom& atom) { add({atom}, 1); }

void Formula::add(Factors factors, std::int64_t times) {
  const auto term = terms_.try_emplace(std::move(factors)).first;
  term->second =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(term->second) + static_cast<std::uint64_t>(times));
  if (term->second == 0) terms_.erase(term);
}

Formula operator+(Formula a, const Formula& b) {
  for (const auto& [factors, times] : b.terms_) a.add(factors, times);
  return a;
}

Formula operator*(const Formula& a, const Formula& b) {
  Formula product;
  for (const auto& [left, left_times] : a.terms_) {
    for (const auto& [right, right_times] : b.terms_) {
      Formula::Factors factors;
      std::ranges::merge(left, right, std::back_inserter(factors));
      product.add(std::move(factors), wrapping_product(left_times, right_times));
    }
  }
  return product;
}

std::optional<std::int64_t> Formula::constant() const {
  if (terms_.empty()) return 0;
  return terms_.size() == 1 && terms_.begin()->first.empty() ? std::optional(terms_.begin()->second)
                                                             : std::nullopt;
}

const Atom* Formula::atom() const {
  const bool is_one = terms_.size() == 1 && terms_.begin()->first.size() == 1 && terms_.begin()->second == 1;
  return is_one ? &terms_.begin()->first.front() : nullptr;
}

std::string Formula::key() const {
  std::string text;
  for (const auto& [factors, times] : terms_) {
    text += "+" + std::to_string(times);
    for (const Atom& factor : factors) text += "*" + factor.key;
  }
  return text;
}

bool Formula::holds(llvm::function_ref<bool(const Atom&)> is_sought) const {
  return llvm::any_of(terms_, [&](const auto& term) {
    return llvm::any_of(term.first, [&](const Atom& factor) {
      return is_sought(factor) ||
             llvm::any_of(*factor.operands, [&](const Formula& each) { return each.holds(is_sought); });
    });
  });
}

bool Formula::holds(const Atom& sought) const {
  return holds([&](const Atom& each) { return each == sought; });
}

Formula Formula::replaced(llvm::function_ref<std::optional<Formula>(const Atom&)> replacement) const {
  const auto replace = [&](const Atom& factor) -> Formula {
    if (std::optional<Formula> other = replacement(factor)) return *other;
    std::vector<Formula> operands;
    for (const Formula& operand : *factor.operands) operands.push_back(operand.replaced(replacement));
    return factor.name == "/" ? quotient_of(operands[0], operands[1]) : Atom(factor.name, operands);
  };
  Formula sum;
  for (const auto& [factors, times] : terms_) {
    Formula product = times;
    for (const Atom& factor : factors) product = product * replace(factor);
    sum = sum + product;
  }
  return sum;
}

Formula Formula::replaced(const Atom& atom, const Formula& by) const {
  return replaced([&](const Atom& each) { return each == atom ? std::optional(by) : std::nullopt; });
}

std::optional<Formula> Formula::slope(const Atom& atom) const {
  const Formula growth = replaced(atom, Formula(atom) + 1) - *this;
  return growth.holds(atom) ? std::nullopt : std::optional(growth);
}

std::optional<Formula> Formula::divided_by(const Formula& divisor) const {
  const auto highest = [](const Formula& formula) {
    return *std::ranges::max_element(formula.terms_, [](auto& a, auto& b) { return has_lower_degree(a, b); });
  };
  if (divisor.terms_.empty()) return std::nullopt;
  if (divisor == -1) return *this * -1;
  const auto [divisor_factors, divisor_times] = highest(divisor);
  Formula result;
  for (Formula rest = *this; !rest.terms_.empty();) {
    const auto [factors, times] = highest(rest);
    if (divisor_times == -1 || times % divisor_times != 0 || !std::ranges::includes(factors, divisor_factors))
      return std::nullopt;
    Factors others;
    std::ranges::set_difference(factors, divisor_factors, std::back_inserter(others));
    Formula part;
    part.add(std::move(others), times / divisor_times);
    result = result + part;
    rest = rest - part * divisor;
  }
  return result;
}

Formula terms_where(const Formula& formula, llvm::function_ref<bool(const Formula&)> is_wanted) {
  Formula sum;
  for (const auto& [factors, times] : formula.terms()) {
    Formula term = times;
    for (const Atom& factor : factors) term = term * factor;
    if (is_wanted(term)) sum = sum + term;
  }
  return sum;
}

Formula quotient_of(const Formula& dividend, const Formula& divisor) {
  if (const std::optional<Formula> exact = dividend.divided_by(divisor)) return *exact;
  const auto a = dividend.constant(), b = divisor.constant();
  if (a && b && *b > 0) return *a / *b;
  const Atom* inner = dividend.atom();
  if (inner != nullptr && inner->name == "/")
    return quotient_of(inner->operands->front(), inner->operands->back() * divisor);
  return Atom("/", {dividend, divisor});
}

Formula remainder_of(const Formula& dividend, const Formula& divisor) {
  return dividend - divisor * quotient_of(dividend, divisor);
}

std::optional<Formula> count_covered_by(const Formula& blocks, const Formula& block_size) {
  std::optional<Formula> count;
  blocks.holds([&](const Atom& atom) {
    const std::vector<Formula>& of = *atom.operands;
    if ((atom.name != "/" && atom.name != "ceil") || of[1] != block_size) return false;
    const Formula remainder = remainder_of(of[0], block_size);
    const auto more = (if_remainder(blocks, remainder, true) - atom).constant(),
               more_if_exact = (if_remainder(blocks, remainder, false) - atom).constant();
    if (!more || !more_if_exact || *more < 0 || *more_if_exact < 0) return false;
    // A quotient that is rounded down leaves up to a block less one.
    const bool rounds_up = atom.name == "ceil" || *more > *more_if_exact;
    count = rounds_up ? of[0] : of[0] + block_size * (*more - 1) + 1;
    return true;
  });
  return count;
}

}  // namespace check
