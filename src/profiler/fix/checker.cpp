#include "fix/checker.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "common/files.hpp"
#include "common/toolkit.hpp"
#include "compare/preloading.hpp"
#include "fix/steps.hpp"

namespace coalesce {
namespace {

using nlohmann::json;

std::filesystem::path own_folder() { return std::filesystem::canonical("/proc/self/exe").parent_path(); }

bool holds_headers(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / "aligned/access.hpp", unreadable);
}

common::EditEffects effects_from(const json& answer) {
  using common::BufferChange;
  common::EditEffects effects{answer.at("reorders_arithmetic"), answer.at("regroups_launches")};
  for (const json& change : answer.at("buffer_changes")) {
    effects.buffer_changes.insert(
        {change.at("kind") == "split" ? BufferChange::Kind::split : BufferChange::Kind::transposed,
         change.at("arguments"), change.at("variable"), change.at("element_size"), change.at("fields")});
  }
  return effects;
}

// The checker is always given the installed headers, so it cannot tell whether the user's environment has
// them.
bool environment_has_headers() {
  std::istringstream folders(variable_with("CPATH", ":") + variable_with("CPLUS_INCLUDE_PATH", ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (holds_headers(folder)) return true;
  }
  return false;
}

EditPlan plan_from(const json& answer) {
  EditPlan plan{
      .units = answer.at("units"),
      .obstacle = answer.at("obstacle"),
      .left_out = {answer.at("why_not_whole"), answer.at("still_by_value"), answer.at("lacks_headers")},
      .layout_change = {answer.at("old_size"), answer.at("new_size"), {}},
      .effects = effects_from(answer),
      .assumptions = answer.at("assumptions"),
      .needs_include_path = answer.at("needs_include_path") && !environment_has_headers()};
  for (const json& field : answer.at("moved_fields"))
    plan.layout_change.fields.push_back({field.at(0), field.at(1), field.at(2)});
  for (const json& edit : answer.at("edits")) {
    // Bytes, because a comment that moves may be in any encoding.
    const auto bytes = edit.at("bytes").get<std::vector<unsigned char>>();
    plan.edits.insert({edit.at("file"), edit.at("offset"), edit.at("length"), {bytes.begin(), bytes.end()}});
  }
  return plan;
}

}  // namespace

Checker::Checker() : program_(own_folder() / "aligned-check") {
  if (!std::filesystem::exists(program_)) program_ = common::find_on_path("aligned-check").value_or("");
  if (program_.empty()) {
    throw FixStopped(
        "fix makes its edits with aligned-check, which is neither beside coalesce-report nor on the PATH; "
        "install it. With pip, it is the wheel aligned-cuda-check, which `./dev wheel` builds");
  }
}

EditPlans Checker::plan(const std::vector<Fix>& fixes, const std::string& database) const {
  json request{{"fixes", json::array()}};
  for (const Fix& fix : fixes) request["fixes"].push_back(common::as_mechanical(fix).value());
  const PrivateFolder folder;
  const std::string file = folder.path() / "request.json";
  common::write_bytes(file, request.dump(-1, ' ', false, json::error_handler_t::replace));
  std::string include_path = variable_with("CPATH", "");
  include_path += (include_path.empty() ? "" : ":") + installed_headers();
  // It shows its own progress, and says itself why it fails.
  const StepResult step = run_step({program_, "--plan-edits", file, "-p", database},
                                   {{"CPATH", include_path}, {"ALIGNED_HEADER_CACHE", header_cache_.path()}},
                                   std::nullopt, Errors::shown);
  if (step.status != 0) throw FixStopped("the sources could not be read");
  const json answer = json::parse(step.output);
  EditPlans plans{{}, answer.at("root").get<std::string>()};
  for (const json& plan : answer.at("plans")) plans.each.push_back(plan_from(plan));
  return plans;
}

std::string installed_headers() {
  const std::filesystem::path folder = (own_folder() / COALESCE_HEADERS_FROM_BIN).lexically_normal();
  return holds_headers(folder) ? std::filesystem::canonical(folder / "aligned").parent_path().string() : "";
}

}  // namespace coalesce
