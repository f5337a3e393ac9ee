#pragma once

#include "analysis/results/fix_outcome.hpp"

// After edits are kept, `fix` profiles again and starts another round.
namespace coalesce {

// Removes from `fresh` what the `earlier` rounds have settled, and from those what `fresh` asks anew.
// `changed` are the kernels that the last round's edits reached, and `cost` is the whole run's now.
void carry_over(std::vector<Attempt>& earlier, std::vector<Attempt>& fresh, const Labels& changed,
                double cost);

}  // namespace coalesce
