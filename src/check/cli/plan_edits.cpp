#include "check/cli/plan_edits.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <nlohmann/json.hpp>

#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"
#include "check/fixes/planner.hpp"

namespace check {
namespace {

using nlohmann::json;

std::vector<Request> requests_in(const std::string& file) try {
  std::vector<Request> requests;
  const json request = json::parse(read_json_text(file));
  for (common::MechanicalFix fix : request.at("fixes")) {
    const auto resolve = [](common::SourceLine& line) {
      if (!line.file.empty()) line.file = full_path(line.file);
    };
    std::ranges::for_each(common::part_of<common::OnLines>(fix)->accesses, resolve);
    if (auto* part = common::part_of<common::OnStruct>(fix)) resolve(part->definition);
    if (auto* part = common::part_of<common::OnVariable>(fix)) resolve(part->definition);
    requests.emplace_back(std::move(fix));
  }
  return requests;
} catch (const std::exception& error) {
  throw InputError(std::string("--plan-edits: ") + error.what());
}

json buffer_changes_in(const common::EditEffects& effects) {
  json changes = json::array();
  for (const common::BufferChange& change : effects.buffer_changes) {
    json arguments = json::array();
    for (const auto& [kernel, parameter] : change.arguments)
      arguments.push_back(json::array({kernel, parameter}));
    changes.push_back({{"kind", change.kind == common::BufferChange::Kind::split ? "split" : "transposed"},
                       {"arguments", arguments},
                       {"variable", change.variable},
                       {"element_size", change.element_size},
                       {"fields", change.fields}});
  }
  return changes;
}

bool names_our_headers(const Unit& unit) {
  const auto holds_them = [](llvm::StringRef flag) {
    return llvm::sys::fs::exists(flag.substr(flag.find('/')) + "/aligned/access.hpp");
  };
  return llvm::any_of(unit.flags, holds_them) || holds_them("/usr/include") ||
         holds_them("/usr/local/include");
}

// The environment, through which `fix` lends the headers, does not count.
bool needs_include_path(const ProvedEdits& proved, const std::vector<Unit>& units) {
  const auto includes_ours = [](const common::TextEdit& edit) {
    return llvm::StringRef(edit.text).contains("include <aligned/") ||
           llvm::StringRef(edit.text).contains("include \"aligned/");
  };
  return llvm::any_of(proved.edits, includes_ours) && llvm::any_of(units, [&](const Unit& unit) {
           return unit.language == Language::cuda && proved.units.contains(unit.file) &&
                  !names_our_headers(unit);
         });
}

json answer_for(const ProvedEdits& proved, const std::vector<Unit>& units) {
  json edits = json::array(), fields = json::array();
  for (const common::TextEdit& edit : proved.edits) {
    // Bytes, because a comment that moves may be in any encoding.
    edits.push_back({{"file", edit.file},
                     {"offset", edit.offset},
                     {"length", edit.length},
                     {"bytes", std::vector<unsigned char>(edit.text.begin(), edit.text.end())}});
  }
  for (const auto& field : proved.layout_change.fields)
    fields.push_back({field.old_offset, field.new_offset, field.size});
  return {{"edits", edits},
          {"obstacle", proved.obstacle},
          {"assumptions", proved.assumptions},
          {"reorders_arithmetic", proved.effects.reorders_arithmetic},
          {"regroups_launches", proved.effects.regroups_launches},
          {"buffer_changes", buffer_changes_in(proved.effects)},
          {"why_not_whole", proved.why_not_whole},
          {"still_by_value", proved.still_by_value},
          {"units", proved.units},
          {"lacks_headers", proved.lacks_headers},
          {"needs_include_path", needs_include_path(proved, units)},
          {"old_size", proved.layout_change.old_size},
          {"new_size", proved.layout_change.new_size},
          {"moved_fields", fields}};
}

}  // namespace

std::string plan_edits(const std::string& request_file, const std::vector<Unit>& units,
                       const Settings& settings) {
  json plans = json::array();
  for (const ProvedEdits& proved :
       prove_edits(requests_in(request_file), units, settings, EditUse::one_by_one))
    plans.push_back(answer_for(proved, units));
  const json answer{{"plans", plans}, {"root", root_of(units).generic_string()}};
  return answer.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace check
