#include "support/accuracy_on_device.hpp"
#include "timing.hpp"

namespace bench {
namespace {

constexpr std::size_t samples = 100'000;

template <class T>
void print_host_and_device(accuracy::function id) {
  const auto in = accuracy::draw<T>(id, accuracy::range::whole, samples);
  std::printf(" %.1f | %.1f |", accuracy::worst_error(id, in, accuracy::on_host(id, in)),
              accuracy::worst_error(id, in, accuracy::on_device(accuracy::by_id{id}, in)));
}

}  // namespace

void complex_error() {
  std::printf(
      "\nWorst error in epsilons over %zu inputs from the whole range\n\n"
      "| Function | float, host | float, device | double, host | double, device |\n|---|---|---|---|---|\n",
      samples);
  for (const auto& claim : accuracy::claims) {
    std::printf("| %s |", claim.name);
    print_host_and_device<float>(claim.id);
    print_host_and_device<double>(claim.id);
    std::printf("\n");
  }
}

}  // namespace bench
