#include "check/core/layout_table.hpp"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>

#include <algorithm>
#include <array>

#include "check/core/source_text.hpp"

namespace check {
namespace {

std::string span(std::uint64_t offset_bits, std::uint64_t size_bits) {
  if (size_bits == 0) return "empty";
  const bool whole_bytes = offset_bits % 8 == 0 && size_bits % 8 == 0;
  const std::uint64_t unit = whole_bytes ? 8 : 1;
  return fmt::format("{} {}-{}", whole_bytes ? "bytes" : "bits", offset_bits / unit,
                     (offset_bits + size_bits) / unit - 1);
}

std::string span(const Member* member) {
  return member == nullptr ? "absent" : span(member->offset_bits, member->size_bits);
}

// A bar with one column for each byte, or for several if the record is large.
std::string bar(const RecordLayout& layout, std::uint64_t offset_bits, std::uint64_t size_bits, char fill) {
  constexpr std::uint64_t widest = 64;
  const std::uint64_t column_bits = 8 * std::max<std::uint64_t>(1, (layout.size + widest - 1) / widest);
  std::string columns((layout.size * 8 + column_bits - 1) / column_bits, ' ');
  for (std::uint64_t i = offset_bits / column_bits; size_bits != 0 && i < columns.size(); ++i) {
    if (i * column_bits < offset_bits + size_bits) columns[i] = fill;
  }
  return "|" + columns + "|";
}

std::string draw(const RecordLayout& layout) {
  std::string text = fmt::format("  size {}, alignment {}\n", layout.size, layout.alignment);
  const auto row = [&](std::uint64_t offset, std::uint64_t size, char fill, const std::string& name) {
    text += fmt::format("  {} {:<14} {}\n", bar(layout, offset, size, fill), span(offset, size), name);
  };
  std::vector<Member> members = layout.members;
  std::ranges::stable_sort(members, {}, &Member::offset_bits);
  const std::string gap = layout.hazards.virtuals ? "(padding or table pointer)" : "(padding)";
  std::uint64_t end = 0;
  for (const Member& member : members) {
    if (member.size_bits != 0 && member.offset_bits > end) row(end, member.offset_bits - end, '.', gap);
    row(member.offset_bits, member.size_bits, '#', member.name);
    if (member.size_bits != 0) end = std::max(end, member.offset_bits + member.size_bits);
  }
  if (end < layout.size * 8) row(end, layout.size * 8 - end, '.', gap);
  return text;
}

}  // namespace

std::vector<MemberPair> pair_members(const RecordLayout& left, const RecordLayout& right) {
  std::vector<MemberPair> pairs;
  pairs.reserve(left.members.size());
  for (const Member& member : left.members) pairs.emplace_back(&member, nullptr);
  for (const Member& member : right.members) {
    const auto partner = std::find_if(pairs.begin(), pairs.end(), [&](const MemberPair& pair) {
      return pair.second == nullptr && pair.first->name == member.name;
    });
    if (partner != pairs.end()) {
      partner->second = &member;
    } else {
      pairs.emplace_back(nullptr, &member);
    }
  }
  return pairs;
}

std::string side_by_side(const std::string& left_name, const RecordLayout& left,
                         const std::string& right_name, const RecordLayout& right) {
  std::vector<std::array<std::string, 3>> rows{
      {"size", std::to_string(left.size), std::to_string(right.size)},
      {"alignment", std::to_string(left.alignment), std::to_string(right.alignment)}};
  for (const auto& [first, second] : pair_members(left, right)) {
    rows.push_back({(first != nullptr ? first : second)->name, span(first), span(second)});
  }
  std::size_t names = 0;
  std::size_t values = left_name.size();
  for (const auto& row : rows) {
    names = std::max(names, row[0].size());
    values = std::max(values, row[1].size());
  }
  std::string text = fmt::format("  {:<{}}  {:<{}}  {}\n", "", names, left_name, values, right_name);
  for (const auto& [name, a, b] : rows) {
    text += fmt::format("{} {:<{}}  {:<{}}  {}\n", a == b ? ' ' : '*', name, names, a, values, b);
  }
  return text;
}

std::string draw_layouts(const std::vector<ViewedLayout>& layouts) {
  // By title and drawing.
  using Picture = std::pair<std::string, std::string>;
  llvm::MapVector<Picture, std::vector<std::string>, std::map<Picture, unsigned>> views_of;
  for (const auto& [view, layout] : layouts) {
    const std::string title =
        fmt::format("{} ({}:{})", layout.name, display_path(layout.where.file), layout.where.line);
    std::vector<std::string>& views = views_of[{title, draw(layout)}];
    if (!llvm::is_contained(views, view)) views.push_back(view);
  }
  std::string text;
  for (const auto& [picture, views] : views_of)
    text += fmt::format("{}{} in {}\n{}", text.empty() ? "" : "\n", picture.first, fmt::join(views, ", "),
                        picture.second);
  return text;
}

}  // namespace check
