#pragma once

#include <map>
#include <set>

#include "check/ast/parse.hpp"
#include "check/core/outcome.hpp"

namespace check {

// The targets at which the toolkit's headers gain features, oldest first.
const std::vector<Architecture>& feature_levels();

// A parse error that goes away when the toolkit's headers see a newer target.
struct MissingFeature {
  Remark error;
  Architecture built;
  Architecture needed;
};

// The views of one file, each parsed when it is first asked for, and what has been found in them.
class UnitViews {
 public:
  UnitViews(const Unit& source, const Settings& options, ViewReader read);

  // Empty if the file can be parsed at all.
  std::string why_unreadable() const;
  bool is_cuda() const { return unit.language == Language::cuda; }
  std::set<Architecture> targets() const;
  View view_of(Platform platform, Pass pass) const;
  // The build that the file's command describes: the device pass for its oldest target, if it is CUDA.
  View main_view() const;
  // The command names a Linux target, and no MSVC is named.
  bool is_only_for_linux() const { return !unit.triple.empty() && named_compilers.empty(); }
  // Of what goes wrong in a CUDA build on Windows: a warning, unless an x64 MSVC is named.
  Severity severity_on_windows() const;
  // Records a gap if not.
  bool can_view_windows();

  const ViewFacts& operator[](const View& view);
  // Also takes the view's findings and errors into the outcome. Errors fail a required view.
  const ViewFacts& use(const View& view, bool required);
  // Parses each pass on each platform, and takes neither their findings nor their errors.
  std::vector<View> consult_every_view();
  const std::map<View, ViewFacts>& parsed() const { return parsed_; }
  // Uses one for each target, or only the first if `asks_target` says that they cannot differ.
  std::vector<View> use_device_views(Platform platform, bool required, bool (*asks_target)(const ViewFacts&));

  const Toolchain toolchain;
  const Unit unit;  // with every target spelt out
  const Settings& settings;
  std::set<Msvc> named_compilers;
  Outcome outcome;
  std::vector<View> built_devices;  // the device views of the build that the command describes
  std::vector<MissingFeature> missing_features;
  std::map<Remark, View>
      redefinitions;  // the user's stand-ins for functions that the toolkit has in that view
  RuleData for_other_files;

 private:
  Bodies bodies_for(const View& view);
  bool is_misplaced_polyfill(const ParseError& error, const View& view);
  std::vector<ParseError> without_missing_features(const View& device);

  ViewReader read_;
  std::map<View, ViewFacts> parsed_;
  std::set<View> used_;
  std::set<Location> known_errors_;
};

}  // namespace check
