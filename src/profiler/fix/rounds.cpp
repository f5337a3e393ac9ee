#include "fix/rounds.hpp"

#include <algorithm>

#include "analysis/access/behaviour.hpp"
#include "fix/candidates.hpp"

namespace coalesce {
namespace {

// Lines move from round to round, and names do not.
bool asks_the_same(const Attempt& a, const Attempt& b) {
  const Fix &first = a.advice.fix, &second = b.advice.fix;
  return first.index() == second.index() && have_one_in_common(a.kernels, b.kernels) &&
         common::name_in(first) == common::name_in(second) && has_same_shape(first, second) &&
         (behaviour_of(first).reach == Reach::threads || a.advice.places.arrays == b.advice.places.arrays);
}

// To give a kernel's threads other work in the same way again could only undo it.
bool repeats_a_winner(const Attempt& earlier, const Attempt& fresh) {
  return earlier.verdict == Attempt::Verdict::kept &&
         earlier.advice.fix.index() == fresh.advice.fix.index() &&
         behaviour_of(fresh.advice.fix).reach == Reach::threads &&
         have_one_in_common(earlier.kernels, fresh.kernels);
}

// Once one has been timed, only page faults in other kernels are a reason for another.
bool repeats_a_prefetch(const Attempt& earlier, const Attempt& fresh) {
  return is_prefetch(earlier) && is_prefetch(fresh) && earlier.cost &&
         (fresh.standing == Attempt::Standing::guessed || have_one_in_common(earlier.kernels, fresh.kernels));
}

bool still_holds(const Attempt& attempt, const Labels& changed, double cost) {
  using enum Attempt::Verdict;
  if (attempt.verdict == by_hand || attempt.verdict == too_small || attempt.verdict == superseded ||
      have_one_in_common(attempt.reach(), changed))
    return false;
  // A gain that the longer run hid may show now.
  return attempt.verdict != no_faster || attempt.cost->before - attempt.cost->after <= least_gain * cost;
}

}  // namespace

void carry_over(std::vector<Attempt>& earlier, std::vector<Attempt>& fresh, const Labels& changed,
                double cost) {
  std::erase_if(fresh, [&](const Attempt& attempt) {
    return std::ranges::any_of(earlier, [&](const Attempt& old) {
      return repeats_a_winner(old, attempt) || repeats_a_prefetch(old, attempt) ||
             (asks_the_same(old, attempt) && still_holds(old, changed, cost));
    });
  });
  std::erase_if(earlier, [&](const Attempt& old) {
    if (old.verdict == Attempt::Verdict::kept || still_holds(old, changed, cost)) return false;
    const bool is_asked_anew = std::ranges::any_of(fresh, std::bind_front(asks_the_same, std::cref(old)));
    // A winner's rivals stay on record.
    if (old.verdict == Attempt::Verdict::assumed) return is_asked_anew;
    return old.cost ? is_asked_anew && !have_one_in_common(old.reach(), changed)
                    : !old.has_failed() || is_asked_anew;
  });
}

}  // namespace coalesce
