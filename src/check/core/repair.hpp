#pragma once

#include <clang/Tooling/Core/Replacement.h>

#include <map>
#include <set>
#include <string>

namespace check {

using Edit = clang::tooling::Replacement;

// The edits that remove one finding. Every view of every file may add edits, or an obstacle.
struct Repair {
  std::set<Edit> edits;
  std::string obstacle;
  bool definition_seen = false;
  bool changes_layout = false;  // then every view must be asked first: see Settings::proposed

  void merge(const Repair& other) {
    edits.insert(other.edits.begin(), other.edits.end());
    if (obstacle.empty()) obstacle = other.obstacle;
    definition_seen = definition_seen || other.definition_seen;
    changes_layout = changes_layout || other.changes_layout;
  }
};

using Repairs = std::map<std::string, Repair>;

}  // namespace check
