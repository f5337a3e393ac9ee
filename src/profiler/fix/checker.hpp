#pragma once

#include "analysis/results/fix_outcome.hpp"
#include "common/text_edits.hpp"
#include "compare/element_layout.hpp"
#include "session/engine_run.hpp"

namespace coalesce {

// What the checker would do to make one fix.
struct EditPlan {
  common::TextEdits edits;
  std::set<std::string> units;  // that include the edited files
  std::string obstacle;         // to all of it
  PartsLeftOut left_out;
  LayoutChange layout_change;
};

// aligned-check, which reads the sources for us and writes none. All of it throws FixStopped.
class Checker {
 public:
  // Finds the program, beside ours or on the PATH.
  Checker();

  // `database` is a compile_commands.json or its folder.
  std::vector<EditPlan> plan(const std::vector<Fix>& fixes, const std::string& database);

  // What the sources' present text breaks of the layouts that `plan` saw; empty if nothing.
  std::string broken_layout(const std::vector<Fix>& made) const;

 private:
  std::string ask(const std::string& request) const;

  std::filesystem::path program_;
  PrivateFolder folder_;
  std::string database_;
  std::string sizes_;  // as JSON, which only the checker reads
};

// The folder that holds aligned/, if the headers are installed with this program.
std::string installed_headers();

}  // namespace coalesce
