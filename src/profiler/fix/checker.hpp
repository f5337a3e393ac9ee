#pragma once

#include "analysis/results/fix_outcome.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"
#include "session/engine_run.hpp"

namespace coalesce {

// What the checker would do to make one fix.
struct EditPlan {
  common::TextEdits edits;
  std::set<std::string> units;  // that include the edited files
  std::string obstacle;         // to all of it
  PartsLeftOut left_out;
  common::LayoutChange layout_change;
  common::EditEffects effects;
  std::vector<std::string> assumptions;
  bool needs_include_path = false;  // to find the headers that it includes
};

struct EditPlans {
  std::vector<EditPlan> each;  // of the fixes
  std::filesystem::path root;  // of the project
};

// aligned-check, which reads the sources for us and writes none. All of it throws FixStopped.
class Checker {
 public:
  // Finds the program, beside ours or on the PATH.
  Checker();

  // `database` is a compile_commands.json or its folder. Where that lacks our headers, the installed ones
  // serve.
  EditPlans plan(const std::vector<Fix>& fixes, const std::string& database) const;

 private:
  std::filesystem::path program_;
  PrivateFolder header_cache_;  // what it precompiles in one round serves the next
};

// The folder that holds aligned/, if the headers are installed with this program.
std::string installed_headers();

}  // namespace coalesce
