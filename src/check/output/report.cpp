#include "check/output/report.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <set>

#include "check/core/source_text.hpp"

namespace check {
namespace {

namespace json = llvm::json;

class TextWriter {
 public:
  explicit TextWriter(DiagnosticStyle style) : style_(style) {}

  void write(const Finding& finding) {
    diagnostic(finding.where, name_of(finding.severity),
               fmt::format("{} [{}]", finding.message, finding.rule));
    quote(finding.where);
    for (const llvm::StringRef row : llvm::split(finding.layouts, '\n')) {
      if (!row.empty()) text_ += "      " + row.str() + "\n";
    }
    for (const Remark& note : finding.notes) diagnostic(note.where, "note", note.message);
  }

  void write(const Gap& gap, bool failure) {
    const std::size_t shown = std::min<std::size_t>(gap.errors.size(), failure ? 5 : 1);
    const bool has_line = !gap.errors.empty() && gap.errors.front().where.file == gap.file;
    diagnostic(has_line ? gap.errors.front().where : Location{gap.file}, failure ? "error" : "note",
               (failure ? "could not be analysed: " : "not fully checked: ") + gap.message);
    for (const Remark& error : llvm::ArrayRef(gap.errors).take_front(shown)) {
      diagnostic(error.where.file.empty() ? Location{gap.file} : error.where, "note", error.message);
    }
    if (failure && gap.errors.size() > shown) {
      diagnostic({gap.file}, "note", "and " + counted(gap.errors.size() - shown, "more parse error"));
    }
  }

  void write(const std::set<UnparsedCode>& unparsed, bool all) {
    std::map<std::string, std::vector<Remark>> by_file;
    for (const UnparsedCode& code : unparsed) by_file[code.error.where.file].push_back(code.error);
    for (const auto& [file, errors] : by_file) {
      const std::string more =
          all || errors.size() == 1
              ? ""
              : fmt::format(" (and {} more in this file; --notes lists them)", errors.size() - 1);
      for (const Remark& error : llvm::ArrayRef(errors).take_front(all ? errors.size() : 1))
        diagnostic(error.where, "note", fmt::format("{}: {}{}", unparsed_prefix, error.message, more));
    }
  }

  std::string finish(const Outcome& outcome) {
    if (outcome.folded != 0)
      text_ += fmt::format("{} on old MSVC or on Windows builds that nobody named; --notes lists them.\n",
                           counted(outcome.folded, "more note"));
    std::vector<std::string> totals;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
      const auto count =
          llvm::count_if(outcome.findings, [&](const Finding& each) { return each.severity == severity; });
      if (count != 0)
        totals.push_back(counted(static_cast<std::size_t>(count), std::string(name_of(severity))));
    }
    text_ += fmt::format("{} in {}", totals.empty() ? "No findings" : llvm::join(totals, ", "),
                         counted(outcome.files, "file"));
    if (outcome.hidden != 0) text_ += fmt::format("; {} suppressed", outcome.hidden);
    std::set<std::string> failed;
    for (const Gap& gap : outcome.failures) failed.insert(gap.file);
    if (!failed.empty()) text_ += fmt::format("; {} could not be analysed", counted(failed.size(), "file"));
    return text_ + ".\n";
  }

 private:
  void diagnostic(const Location& where, std::string_view level, const std::string& message) {
    // Visual Studio resolves a relative path against the project, not against where this ran.
    text_ += style_ == DiagnosticStyle::msvc ? where.file : display_path(where.file);
    if (where.line != 0) {
      text_ += style_ == DiagnosticStyle::msvc ? fmt::format("({},{})", where.line, where.column)
                                               : fmt::format(":{}:{}", where.line, where.column);
    }
    text_ += fmt::format(": {}: {}\n", level, as_utf8(message));
  }

  void quote(const Location& where) {
    const std::string_view line = sources_.line(where.file, where.line);
    if (line.empty() || where.column == 0) return;
    std::string indent;
    for (const char c : as_utf8(line.substr(0, where.column - 1))) {
      const bool continues_a_character = (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
      if (!continues_a_character) indent += c == '\t' ? '\t' : ' ';
    }
    text_ += fmt::format("{:>5} | {}\n      | {}^\n", where.line, as_utf8(line), indent);
  }

  DiagnosticStyle style_;
  SourceText sources_;
  std::string text_;
};

json::Object to_json(const Remark& remark) {
  const bool placed = !remark.where.file.empty();
  return json::Object{{"file", placed ? json::Value(as_utf8(display_path(remark.where.file))) : nullptr},
                      {"line", placed ? json::Value(remark.where.line) : nullptr},
                      {"column", placed ? json::Value(remark.where.column) : nullptr},
                      {"message", as_utf8(remark.message)}};
}

}  // namespace

// LLVM finds these by name, for the elements of an array.
json::Value toJSON(const Remark& remark) { return to_json(remark); }

json::Value toJSON(const Gap& gap) {
  return json::Object{
      {"file", as_utf8(display_path(gap.file))}, {"message", as_utf8(gap.message)}, {"errors", gap.errors}};
}

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string text_report(const Outcome& outcome, DiagnosticStyle style, bool all_notes) {
  TextWriter writer(style);
  for (const Finding& finding : outcome.findings) writer.write(finding);
  writer.write(outcome.unparsed, all_notes);
  for (const Gap& gap : outcome.skipped) writer.write(gap, false);
  for (const Gap& gap : outcome.failures) writer.write(gap, true);
  return writer.finish(outcome);
}

std::string json_report(const Outcome& outcome) {
  json::Array findings;
  for (const Finding& finding : outcome.findings) {
    json::Object object = to_json(Remark{finding.where, finding.message});
    object["rule"] = std::string(finding.rule);
    object["severity"] = std::string(name_of(finding.severity));
    object["notes"] = finding.notes;
    object["layouts"] = finding.layouts.empty() ? nullptr : json::Value(as_utf8(finding.layouts));
    findings.push_back(std::move(object));
  }
  json::Array unparsed;
  for (const UnparsedCode& code : outcome.unparsed) unparsed.push_back(to_json(code.error));
  const json::Value document = json::Object{{"schema", 1},
                                            {"findings", std::move(findings)},
                                            {"failures", outcome.failures},
                                            {"skipped", outcome.skipped},
                                            {"unparsed", std::move(unparsed)},
                                            {"suppressed", outcome.hidden}};
  return llvm::formatv("{0:2}\n", document).str();
}

}  // namespace check
