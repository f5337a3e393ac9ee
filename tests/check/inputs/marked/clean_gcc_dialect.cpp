#include <cmath>

constexpr double root = std::sqrt(2.0);
constexpr float bits = std::log2(8.0f);
static_assert(std::pow(2, 3) == 8);

void* next(void* at) { return at + 1; }
