#pragma once

#include <filesystem>
#include <variant>

#include "check/core/finding.hpp"
#include "check/input/view.hpp"
#include "common/layout_change.hpp"
#include "common/text_edits.hpp"

namespace check {

using Request = std::variant<ByReference, common::MechanicalFix>;

// The edits for one request, once its conditions hold and the edited text has been parsed.
struct ProvedEdits {
  common::TextEdits edits;  // none if there is an obstacle
  std::string obstacle;
  std::set<std::string> unread_sources;  // that are that obstacle
  bool has_unparsed_file = false;
  std::set<std::string> units;  // to compile again
  std::string why_not_whole;
  std::set<std::string> still_by_value;
  bool lacks_headers = false;
  common::LayoutChange layout_change;
  common::EditEffects effects;
  std::set<std::string> assumptions;  // under which alone the edits are right
};

enum class EditUse {
  together,    // any edits that do not clash
  one_by_one,  // they may be rivals, and the caller builds what it combines
};

// Writes nothing. The edits of two requests may clash.
std::vector<ProvedEdits> prove_edits(const std::vector<Request>& requests, const std::vector<Unit>& units,
                                     Settings settings, EditUse use);

std::filesystem::path root_of(const std::vector<Unit>& units);

}  // namespace check
