#include "fix/patch.hpp"

#include <fmt/format.h>

#include "common/files.hpp"
#include "fix/steps.hpp"
#include "session/engine_run.hpp"

namespace coalesce {

std::string patch_of(const SourceJournal& sources, const std::filesystem::path& root) {
  const PrivateFolder folder;
  const std::string before = folder.path() / "before", after = folder.path() / "after";
  std::string patch;
  for (const std::string& file : sources.files_with_kept_edits()) {
    common::write_bytes(before, sources.original(file));
    common::write_bytes(after, sources.kept_text(file));
    const std::string name = std::filesystem::path(file).lexically_relative(root);
    // A tab tells `patch` where a name with spaces ends.
    const std::string ended = name + (name.find(' ') == std::string::npos ? "" : "\t");
    const StepResult diff =
        run_step({"diff", "--text", "--unified", "--label=a/" + ended, "--label=b/" + ended, before, after},
                 {{"LC_ALL", "C"}});
    if (diff.status != 1) throw FixStopped("diff could not make the patch: " + telling_line(diff.errors));
    patch += fmt::format("diff --git a/{0} b/{0}\n{1}", name, diff.output);
  }
  return patch;
}

}  // namespace coalesce
