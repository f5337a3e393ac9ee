#pragma once

#include <vector>

// What the times of several runs say about the true one. None of these takes an empty list.
namespace coalesce {

double median_of(std::vector<double> times);

// Half the width of a 95% confidence interval. The highest and lowest fifth count as the nearest of the rest,
// so that one disturbed run does not hide a gain.
double uncertainty_of(std::vector<double> times);

// Whether the uncertainty is below `wanted_share` of the median, or else the runs' spread has stopped
// changing.
bool has_noise_settled(const std::vector<double>& times, double wanted_share);

}  // namespace coalesce
