#pragma once

#include <map>
#include <vector>

#include "check/input/msvc.hpp"
#include "check/views/facts.hpp"

namespace check {

bool refuses(const Msvc& compiler, const AlignedParameter& parameter);

// One compiler of each kind, for when the user names none.
const std::vector<Msvc>& representative_compilers();

// Gathers which compilers refuse which parameters, and words one finding for each parameter.
class Refusals {
 public:
  explicit Refusals(bool compilers_were_named) : named_(compilers_were_named) {}

  Severity severity(const Msvc& compiler, const AlignedParameter& parameter) const;
  void add(const Msvc& compiler, const std::vector<AlignedParameter>& parameters);
  std::vector<Finding> findings() const;

 private:
  struct Entry {
    AlignedParameter parameter;
    Severity severity = Severity::note;
    std::set<Msvc> compilers;
  };
  std::string names_of(const std::set<Msvc>& compilers) const;

  bool named_;
  std::map<Location, Entry> entries_;
};

}  // namespace check
