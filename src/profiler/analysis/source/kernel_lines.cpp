#include "analysis/source/kernel_lines.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/results/user_line.hpp"

namespace coalesce {
namespace {

using SourceLine = SourceLines::const_iterator;

bool starts_function(WordSpan words) {
  return has_word(words, "__global__") || has_word(words, "__device__");
}

SourceLine head_above(const SourceLines& source, SourceLine line) {
  while (line != source.begin() && !starts_function(words_in(line->second)) &&
         std::prev(line)->first == SourceLocation{line->first.file, line->first.line - 1} &&
         !std::prev(line)->second.starts_with('}'))
    --line;
  return line;
}

// Where the body of a statement ends, if its keyword is at `at`.
std::size_t end_of_body(WordSpan words, std::size_t at) {
  for (++at; at < words.size() && words[at] != ";"; ++at) {
    if (words[at] == "{") return closing(words, at);
    if (words[at] == "(") at = closing(words, at);
  }
  return at;
}

std::vector<KernelLine> function_from(const SourceLines& source, SourceLine head,
                                      const std::set<SourceLocation>& accessing) {
  std::vector<KernelLine> lines;
  Words all;
  std::vector<std::size_t> line_of_word;
  std::ptrdiff_t depth = 0;
  for (auto line = head; line != source.end(); ++line) {
    if (line->first !=
        SourceLocation{head->first.file, head->first.line + static_cast<std::uint32_t>(lines.size())})
      break;
    const Words& words = lines.emplace_back(KernelLine{line->first, words_in(line->second)}).words;
    all.insert(all.end(), words.begin(), words.end());
    line_of_word.resize(all.size(), lines.size() - 1);
    depth += std::ranges::count(words, "{") - std::ranges::count(words, "}");
    if (depth <= 0 && (has_word(words, "}") || has_word(words, ";"))) break;
  }
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (!is_among(all[at], {"for", "while", "do"})) continue;
    for (const std::size_t end = std::min(end_of_body(all, at), all.size()); at < end; ++at)
      lines[line_of_word[at]].is_in_loop = true;
  }
  for (std::size_t at = 0; at + 1 < all.size(); ++at) {
    if (all[at] != "switch" && (all[at] != "else" || all[at + 1] != "if")) continue;
    for (const std::size_t end = std::min(end_of_body(all, at), all.size()); at < end; ++at)
      lines[line_of_word[at]].is_one_case = !accessing.contains(lines[line_of_word[at]].source);
  }
  return lines;
}

}  // namespace

std::vector<KernelLine> lines_of_kernel(const SourceLines& source, const AccessProfile& profile) {
  std::set<SourceLocation> frames;
  for (const Instruction& access : profile.global())
    frames.insert(access.source.begin(), access.source.end());
  std::map<SourceLocation, KernelLine> found;
  std::set<std::string> files;
  for (const SourceLocation& frame : frames) {
    const auto line = source.find(frame);
    if (line == source.end() || found.contains(frame) || is_library_file(frame.file)) continue;
    files.insert(frame.file);
    for (KernelLine& each : function_from(source, head_above(source, line), frames))
      found[each.source] = std::move(each);
  }
  std::multimap<std::string_view, SourceLine> heads;
  for (const std::string& file : files) {
    for (auto line = source.lower_bound({file, 0}); line != source.end() && line->first.file == file;
         ++line) {
      if (line->second.find("__device__") != std::string::npos)
        heads.emplace(device_function_in(words_in(line->second)), line);
    }
  }
  std::vector<SourceLocation> pending;
  pending.reserve(found.size());
  for (const auto& [location, line] : found) pending.push_back(location);
  while (!pending.empty()) {
    const KernelLine caller = found.at(pending.back());
    pending.pop_back();
    if (caller.is_one_case) continue;
    for (std::size_t at = 0; at + 1 < caller.words.size(); ++at) {
      if (!is_among(caller.words[at + 1], {"(", "<"})) continue;
      for (auto [callee, end] = heads.equal_range(caller.words[at]); callee != end; ++callee) {
        if (callee->second->first == caller.source) continue;
        for (KernelLine& each : function_from(source, callee->second, frames)) {
          each.is_in_loop |= caller.is_in_loop;
          const auto known = found.find(each.source);
          if (known != found.end() && (known->second.is_in_loop || !each.is_in_loop)) continue;
          pending.push_back(each.source);
          found[pending.back()] = std::move(each);
        }
      }
    }
  }
  std::vector<KernelLine> lines;
  lines.reserve(found.size());
  for (auto& [location, line] : found) lines.push_back(std::move(line));
  return lines;
}

}  // namespace coalesce
