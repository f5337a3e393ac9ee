// GitHub Actions' workflow commands. Unlike an upload of SARIF, they need no permission and work for forks.
#include <fmt/format.h>
#include <llvm/Support/Process.h>

#include "check/core/source_text.hpp"
#include "check/output/report.hpp"

namespace check {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string plain;
  for (const char c : as_utf8(text)) {
    const bool is_special = c == '%' || c == '\r' || c == '\n' || special.find(c) != std::string_view::npos;
    plain += is_special ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  }
  return plain;
}

// GitHub wants paths from the root of the checkout, wherever the step runs.
std::string path_in_checkout(const std::string& file) {
  const std::string root = full_path(llvm::sys::Process::GetEnv("GITHUB_WORKSPACE").value_or("."));
  return is_inside(file, root) ? file.substr(root.size() + 1) : file;
}

std::string annotation(Severity severity, const Location& where, std::string_view title,
                       const std::string& message) {
  return fmt::format("::{} file={},line={},title={}::{}\n",
                     severity == Severity::note ? "notice" : name_of(severity),
                     escaped(path_in_checkout(where.file), ":,"), std::max(where.line, 1U),
                     escaped(title, ":,"), escaped(message, ""));
}

std::string with_notes(std::string message, const std::vector<Remark>& notes) {
  for (const Remark& note : notes)
    message += fmt::format("\n{}:{}: {}", path_in_checkout(note.where.file), note.where.line, note.message);
  return message;
}

}  // namespace

std::string github_report(const Outcome& outcome, bool all_notes) {
  std::string text;
  for (const Finding& finding : outcome.findings) {
    const std::string table =
        finding.layouts.empty() ? "" : "\n" + llvm::StringRef(finding.layouts).rtrim().str();
    text += annotation(finding.severity, finding.where, finding.rule,
                       with_notes(finding.message + table, finding.notes));
  }
  for (const Gap& gap : outcome.failures) {
    const bool has_line = !gap.errors.empty() && !gap.errors.front().where.file.empty();
    text +=
        annotation(Severity::error, has_line ? gap.errors.front().where : Location{gap.file}, "aligned-check",
                   fmt::format("{} could not be analysed: {}", path_in_checkout(gap.file), gap.cause()));
  }
  // The report quotes the user's source, in which nothing may pass for a command.
  const std::string fence = fmt::format("report-{:x}{:x}", llvm::sys::Process::GetRandomNumber(),
                                        llvm::sys::Process::GetRandomNumber());
  return fmt::format("{}::stop-commands::{}\n{}::{}::\n", text, fence,
                     text_report(outcome, DiagnosticStyle::gcc, all_notes), fence);
}

}  // namespace check
