#include "compare/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace coalesce {
namespace {

std::size_t outliers_among(std::size_t runs) { return runs / 5; }  // at each end

double standard_deviation_of(std::vector<double> times) {
  if (times.size() < 2) return 0;
  std::ranges::sort(times);
  const std::size_t outliers = outliers_among(times.size());
  const double lowest = times[outliers], highest = times[times.size() - 1 - outliers];
  for (double& time : times) time = std::clamp(time, lowest, highest);
  const auto count = static_cast<double>(times.size());
  const double mean = std::reduce(times.begin(), times.end()) / count;
  double squares = 0;
  for (const double time : times) squares += (time - mean) * (time - mean);
  return std::sqrt(squares / (count - 1));
}

// Student's t for 95%, to within 3% from three degrees of freedom on.
double t_value(double freedom) {
  return 1.96 + 2.37 / freedom + 2.82 / std::pow(freedom, 2) + 2.56 / std::pow(freedom, 3);
}

}  // namespace

double median_of(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

double uncertainty_of(std::vector<double> times) {
  if (times.size() < 2) return 0;
  const auto all = static_cast<double>(times.size());
  const auto middle = static_cast<double>(times.size() - 2 * outliers_among(times.size()));
  return t_value(middle - 1) * standard_deviation_of(std::move(times)) * std::sqrt(all) / middle;
}

bool has_noise_settled(const std::vector<double>& times, double wanted_share) {
  constexpr std::ptrdiff_t fewest_runs = 10, recent_runs = 3;
  constexpr double steady_share = 0.1;
  if (uncertainty_of(times) <= wanted_share * median_of(times)) return true;
  if (std::ssize(times) < fewest_runs) return false;
  const double spread = standard_deviation_of(times);
  for (std::ptrdiff_t back = 1; back <= recent_runs; ++back) {
    if (std::abs(standard_deviation_of({times.begin(), times.end() - back}) - spread) > steady_share * spread)
      return false;
  }
  return true;
}

}  // namespace coalesce
