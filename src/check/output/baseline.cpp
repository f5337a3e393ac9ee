#include "check/output/baseline.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <filesystem>
#include <set>

#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"

namespace check {
namespace {

namespace json = llvm::json;

constexpr int schema = 1;

using Identity = std::array<std::string, 3>;  // file, rule, code

Identity identify(const Finding& finding, const std::string& baseline, SourceText& text) {
  const std::filesystem::path directory = std::filesystem::path(full_path(baseline)).parent_path();
  // Spacing and comments may change freely.
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(llvm::StringRef(text.line(finding.where.file, finding.where.line)).split("//").first,
                    words);
  return {as_utf8(std::filesystem::path(finding.where.file).lexically_proximate(directory).generic_string()),
          std::string(finding.rule), as_utf8(llvm::join(words, " "))};
}

std::multiset<Identity> read_baseline(const std::string& path) {
  const std::string not_one = "'" + path + "' is not a baseline: ";
  const json::Value document = read_json(path, not_one);
  const json::Object* root = document.getAsObject();
  if (root == nullptr || root->getInteger("schema") != schema || root->getArray("baseline") == nullptr) {
    throw InputError(not_one + "make one with --write-baseline");
  }
  std::multiset<Identity> known;
  for (const json::Value& entry : *root->getArray("baseline")) {
    const auto field = [&](const char* name) {
      const json::Object* object = entry.getAsObject();
      if (object == nullptr || !object->getString(name))
        throw InputError(not_one + "an entry lacks \"" + name + "\"");
      return object->getString(name)->str();
    };
    known.insert({field("file"), field("rule"), field("code")});
  }
  return known;
}

}  // namespace

void write_baseline(const std::string& path, const Outcome& outcome) {
  SourceText text;
  json::Array entries;
  for (const Finding& finding : outcome.findings) {
    const auto [file, rule, code] = identify(finding, path, text);
    entries.push_back(json::Object{{"file", file}, {"rule", rule}, {"code", code}});
  }
  const json::Value document = json::Object{{"schema", schema}, {"baseline", std::move(entries)}};
  write_file(path, llvm::formatv("{0:2}\n", document).str());
}

void apply_baseline(const std::string& path, Outcome& outcome) {
  std::multiset<Identity> known = read_baseline(path);
  SourceText text;
  // An entry excuses one finding, so a second copy of a faulty line is reported.
  outcome.hidden += std::erase_if(outcome.findings, [&](const Finding& finding) {
    return !known.extract(identify(finding, path, text)).empty();
  });
}

}  // namespace check
