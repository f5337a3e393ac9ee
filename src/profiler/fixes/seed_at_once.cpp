#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeedAtOnce& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::SeedAtOnce& fix, const Places& /*places*/) {
  return {.summary = "give each thread a seed of its own and sequence 0, so that there is nothing to skip",
          .steps = {fmt::format(
              "call: at {}, write curand_init(seed + sequence, 0, offset, state), with its present "
              "arguments; seeds of different launches must then lie at least as far apart as "
              "there are threads",
              lines_text(fix))},
          .price = {"other random numbers, and cuRAND no longer promises that the threads' are independent; "
                    "curandStatePhilox4_32_10_t keeps that promise and also starts at once, but is slower to "
                    "draw from"}};
}

}  // namespace coalesce
