#include "fix/original_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <ranges>
#include <regex>

namespace coalesce {
namespace {

std::string key_of(const std::string& file) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file, unreadable), unreadable);
}

}  // namespace

void OriginalLines::follow(const common::TextEdits& edits,
                           const std::function<std::string(const std::string&)>& text_of) {
  // From the end, so that the earlier lines keep their numbers.
  for (const common::TextEdit& edit : std::views::reverse(edits)) {
    const std::string text = text_of(edit.file);
    std::vector<std::uint32_t>& lines = lines_[key_of(edit.file)];
    if (lines.empty()) {
      lines.resize(static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1);
      std::iota(lines.begin(), lines.end(), 1);
    }
    const auto line_ends_in = [](std::string_view part) { return std::ranges::count(part, '\n'); };
    const std::ptrdiff_t first = line_ends_in(text.substr(0, edit.offset)),
                         removed = line_ends_in(text.substr(edit.offset, edit.length)),
                         added = line_ends_in(edit.text);
    const auto end_of_shorter = lines.begin() + first + std::min(removed, added);
    if (added > removed) {
      lines.insert(end_of_shorter, static_cast<std::size_t>(added - removed), std::uint32_t{*end_of_shorter});
    } else {
      lines.erase(end_of_shorter, end_of_shorter + (removed - added));
    }
  }
}

std::uint32_t OriginalLines::original(const std::string& file, std::uint32_t line) const {
  const auto known = lines_.find(key_of(file));
  return known != lines_.end() && line > 0 && line <= known->second.size() ? known->second[line - 1] : line;
}

void OriginalLines::renumber(std::string& sentence) const {
  static const std::regex place(R"(([^\s('"`]+):(\d{1,9}))");
  std::string renumbered, rest = sentence;
  for (std::smatch match; std::regex_search(rest, match, place); rest = match.suffix()) {
    const std::uint32_t line = original(match[1], static_cast<std::uint32_t>(std::stoul(match[2])));
    renumbered += match.prefix().str() + match[1].str() + ":" + std::to_string(line);
  }
  sentence = renumbered + rest;
}

void OriginalLines::renumber(Attempt& attempt) const {
  if (lines_.empty()) return;
  const auto move = [&](auto& place) { place.line = original(place.file, place.line); };
  Fix& fix = attempt.advice.fix;
  std::ranges::for_each(common::accesses_of(fix), move);
  if (auto* part = common::part_of<common::OnStruct>(fix)) move(part->definition);
  if (auto* part = common::part_of<common::OnVariable>(fix)) move(part->definition);
  Places& places = attempt.advice.places;
  for (NamedLine& index : places.thread_indices) move(index.source);
  if (places.loop) move(places.loop->source);
  if (attempt.verdict == Attempt::Verdict::refused) renumber(attempt.reason);
  renumber(attempt.left_out.why_not_whole);
  for (std::string& sentence : attempt.assumptions) renumber(sentence);
  for (std::string& sentence : attempt.left_out.still_by_value) renumber(sentence);
}

}  // namespace coalesce
