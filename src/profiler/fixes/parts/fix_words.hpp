#pragma once

#include "analysis/results/results.hpp"

namespace coalesce {

// What a report says of a fix. Only `coalesce-report fix` rewrites the user's code: these words name the
// places, and the sketch shows the pattern.
struct FixWords {
  std::string summary;
  std::vector<std::string> steps;  // every place that must change
  std::vector<std::string> code;   // a sketch: whole definitions in made-up names, so it can replace no line
  std::string needs;               // what must hold for the results to stay the same
  std::vector<std::string> price;
  std::string name;  // "alignas(16) on Particle"; empty unless `coalesce-report fix` can make it
};

FixWords words_of(const Fix& fix, const Places& places);

std::string place_of(const Fix& fix);    // "app.cu:2"; empty if unknown
std::string subject_of(const Fix& fix);  // its struct or variable, or else its place

}  // namespace coalesce
