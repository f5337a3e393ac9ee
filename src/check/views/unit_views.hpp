#pragma once

#include <map>
#include <set>

#include "check/core/outcome.hpp"
#include "check/views/facts.hpp"
#include "check/views/view.hpp"

namespace check {

struct Settings {
  Toolchain toolchain;
  std::set<Msvc> compilers;  // named by --msvc
  bool plan_repairs = false;
  unsigned jobs = 1;
};

// The views of one file, each parsed when it is first asked for, and what has been found in them.
class UnitViews {
 public:
  UnitViews(const Unit& source, const Settings& settings, std::string layout_of = "");

  // Empty if the file can be parsed at all.
  std::string why_unreadable() const;
  bool is_cuda() const { return unit.language == Language::cuda; }
  std::set<GpuTarget> targets() const;
  View view_of(Platform platform, Pass pass) const;
  // The build that the file's command describes: the device pass for its oldest target, if it is CUDA.
  View main_view() const;
  // Records a gap if not.
  bool can_view_windows();

  const ViewFacts& operator[](const View& view);
  // Also takes the view's findings, repairs and errors into the outcome. Errors fail a required view.
  const ViewFacts& use(const View& view, bool required);
  const std::map<View, ViewFacts>& parsed() const { return parsed_; }
  void add(const std::vector<Finding>& findings);

  const Unit& unit;
  const Toolchain toolchain;
  std::set<Msvc> named_compilers;
  Outcome outcome;
  Repairs repairs;

 private:
  bool plan_repairs_;
  std::string layout_of_;
  std::map<View, ViewFacts> parsed_;
  std::set<View> used_;
  std::set<Location> known_errors_;
};

// Each decides which further views could change its findings.
void check_device_code(UnitViews& views);
void check_parameters(UnitViews& views);

}  // namespace check
