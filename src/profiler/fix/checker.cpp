#include "fix/checker.hpp"

#include <nlohmann/json.hpp>

#include "common/files.hpp"
#include "common/toolkit.hpp"
#include "fix/steps.hpp"

namespace coalesce {
namespace {

using nlohmann::json;

std::filesystem::path own_folder() { return std::filesystem::canonical("/proc/self/exe").parent_path(); }

EditPlan plan_from(const json& answer) {
  EditPlan plan{
      .units = answer.at("units"),
      .obstacle = answer.at("obstacle"),
      .left_out = {answer.at("why_not_whole"), answer.at("still_by_value"), answer.at("lacks_headers")},
      .layout_change = {answer.at("old_size"), answer.at("new_size"), {}}};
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
        "install it");
  }
}

EditPlans Checker::plan(const std::vector<Fix>& fixes, const std::string& database) const {
  json request{{"fixes", json::array()}};
  for (const Fix& fix : fixes) request["fixes"].push_back(common::as_mechanical(fix).value());
  const PrivateFolder folder;
  const std::string file = folder.path() / "request.json";
  common::write_bytes(file, request.dump(-1, ' ', false, json::error_handler_t::replace));
  const StepResult step = run_step({program_, "--plan-edits", file, "-p", database});
  if (step.status != 0) throw FixStopped("the sources could not be read: " + telling_line(step.errors));
  const json answer = json::parse(step.output);
  EditPlans plans{{}, answer.at("root").get<std::string>()};
  for (const json& plan : answer.at("plans")) plans.each.push_back(plan_from(plan));
  return plans;
}

std::string installed_headers() {
  const std::filesystem::path folder = (own_folder() / COALESCE_HEADERS_FROM_BIN).lexically_normal();
  return std::filesystem::exists(folder / "aligned/access.hpp") ? folder.string() : "";
}

}  // namespace coalesce
