#include "fix/source_edits.hpp"

#include <fmt/format.h>

#include <ranges>

#include "fix/steps.hpp"
#include "session/engine_run.hpp"

namespace coalesce {

bool clash(const SourceEdits& first, const SourceEdits& second) {
  for (const SourceEdit& a : first) {
    for (const SourceEdit& b : second) {
      const bool overlap = a.offset < b.offset + b.length && b.offset < a.offset + a.length;
      // Of two alignas on one template, nvcc and GCC heed only the last. Whole lines can follow each other.
      const bool share_a_place = a.offset == b.offset && a.length + b.length == 0 &&
                                 (a.text + b.text).find('\n') == std::string::npos;
      if (a.file == b.file && (overlap || share_a_place) && a != b) return true;
    }
  }
  return false;
}

std::map<std::string, std::string> edited_texts(const SourceEdits& edits, const SourceJournal& sources) {
  std::map<std::string, std::string> texts;
  // From the end, so that the offsets still hold.
  for (const SourceEdit& edit : std::views::reverse(edits)) {
    texts.try_emplace(edit.file, sources.original(edit.file))
        .first->second.replace(edit.offset, edit.length, edit.text);
  }
  return texts;
}

std::string patch_of(const SourceEdits& edits, const SourceJournal& sources,
                     const std::filesystem::path& root) {
  const PrivateFolder folder;
  const std::string before = folder.path() / "before", after = folder.path() / "after";
  std::string patch;
  for (const auto& [file, text] : edited_texts(edits, sources)) {
    write_bytes(before, sources.original(file));
    write_bytes(after, text);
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
