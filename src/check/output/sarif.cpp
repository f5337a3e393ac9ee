#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include "check/core/source_text.hpp"
#include "check/output/report.hpp"

namespace check {
namespace {

namespace json = llvm::json;

std::string percent_encoded(const std::string& path, llvm::StringRef also_kept = "") {
  std::string encoded;
  for (const char c : path) {
    const bool plain = llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c) || also_kept.contains(c);
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string file_uri(const std::string& path) {
  return (path.starts_with('/') ? "file://" : "file:///") + percent_encoded(path, ":");
}

json::Object message(const std::string& text) { return json::Object{{"text", as_utf8(text)}}; }

json::Object location(const Location& where, SourceText& sources) {
  const std::string relative = display_path(where.file);
  json::Object artifact{{"uri", file_uri(where.file)}};
  if (relative != where.file)
    artifact = json::Object{{"uri", percent_encoded(relative)}, {"uriBaseId", "SRCROOT"}};
  json::Object physical{{"artifactLocation", std::move(artifact)}};
  if (where.line != 0) {
    // SARIF counts characters, not bytes.
    unsigned column = 1;
    for (const char c : as_utf8(sources.line(where.file, where.line).substr(0, where.column - 1))) {
      if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) ++column;
    }
    physical["region"] = json::Object{{"startLine", where.line}, {"startColumn", column}};
  }
  return json::Object{{"physicalLocation", std::move(physical)}};
}

json::Object result(const Finding& finding, const std::vector<RuleInfo>& rules, SourceText& sources) {
  json::Array related;
  for (const Remark& note : finding.notes) {
    if (note.where.file.empty()) continue;
    json::Object place = location(note.where, sources);
    place["id"] = related.size();
    place["message"] = message(note.message);
    related.push_back(std::move(place));
  }
  return json::Object{
      {"ruleId", std::string(finding.rule)},
      {"ruleIndex", std::ranges::find(rules, finding.rule, &RuleInfo::name) - rules.begin()},
      {"level", std::string(name_of(finding.severity))},
      {"message", message(finding.message + (finding.layouts.empty() ? "" : "\n" + finding.layouts))},
      {"locations", json::Array{location(finding.where, sources)}},
      {"relatedLocations", std::move(related)}};
}

json::Object invocation(const Outcome& outcome, SourceText& sources) {
  json::Array notifications;
  const auto add = [&](const Gap& gap, const char* level) {
    const Remark first = gap.errors.empty() ? Remark() : gap.errors.front();
    notifications.push_back(json::Object{
        {"level", level},
        {"message", message(gap.message + (gap.errors.empty() ? "" : ": " + first.message))},
        {"locations",
         json::Array{location(first.where.file.empty() ? Location{gap.file} : first.where, sources)}}});
  };
  for (const Gap& gap : outcome.failures) add(gap, "error");
  for (const Gap& gap : outcome.skipped) add(gap, "note");
  for (const UnparsedCode& code : outcome.unparsed)
    add({code.error.where.file, unparsed_prefix, {code.error}}, "note");
  return json::Object{{"executionSuccessful", outcome.failures.empty()},
                      {"toolExecutionNotifications", std::move(notifications)}};
}

}  // namespace

std::string sarif_report(const Outcome& outcome) {
  SourceText sources;
  json::Array rules;
  for (const RuleInfo& rule : outcome.rules) {
    rules.push_back(json::Object{{"id", std::string(rule.name)},
                                 {"shortDescription", message(std::string(rule.summary))},
                                 {"fullDescription", message(std::string(rule.description))},
                                 {"help", message(fmt::format("{} {}", rule.description, rule.remedy))}});
  }
  json::Array results;
  for (const Finding& finding : outcome.findings) results.push_back(result(finding, outcome.rules, sources));
  json::Object driver{{"name", "aligned-check"}, {"version", ALIGNED_VERSION}, {"rules", std::move(rules)}};
  json::Object run{{"tool", json::Object{{"driver", std::move(driver)}}},
                   {"originalUriBaseIds",
                    json::Object{{"SRCROOT", json::Object{{"uri", file_uri(full_path(".")) + "/"}}}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"invocations", json::Array{invocation(outcome, sources)}},
                   {"results", std::move(results)}};
  const json::Value document = json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                            {"version", "2.1.0"},
                                            {"runs", json::Array{std::move(run)}}};
  return llvm::formatv("{0:2}\n", document).str();
}

}  // namespace check
