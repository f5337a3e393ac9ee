#include "fixes/parts/kind.hpp"

namespace coalesce {

template <>
Behaviour behaviour_of_kind(const common::SeedAtOnce& /*fix*/) {
  return {.reach = Reach::lines, .replay = nullptr, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::SeedAtOnce& fix, const Places& /*places*/) {
  return {.summary = "use cuRAND's Philox generator, which starts any sequence at once",
          .steps = {fmt::format(
              "type: declare the state that is seeded at {} as curandStatePhilox4_32_10_t, in every "
              "kernel and allocation that has it; the calls stay as they are",
              lines_text(fix))},
          .price = {"other random numbers, each of which takes longer to draw"}};
}

}  // namespace coalesce
