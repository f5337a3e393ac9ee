#pragma once

#include <string>
#include <utility>
#include <vector>

#include "check/core/layout.hpp"

namespace check {

// The same member in two layouts; null where one lacks it.
using MemberPair = std::pair<const Member*, const Member*>;
std::vector<MemberPair> pair_members(const RecordLayout& left, const RecordLayout& right);

// The bytes of each member in two views, with the rows that differ marked.
std::string side_by_side(const std::string& left_name, const RecordLayout& left,
                         const std::string& right_name, const RecordLayout& right);

struct ViewedLayout {
  std::string view;
  RecordLayout layout;
};

// One drawing for each distinct layout, under the views that share it.
std::string draw_layouts(const std::vector<ViewedLayout>& layouts);

}  // namespace check
