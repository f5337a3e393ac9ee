#include "fix/checker.hpp"

#include <nlohmann/json.hpp>

#include "common/files.hpp"
#include "common/toolkit.hpp"
#include "fix/steps.hpp"

namespace coalesce {
namespace {

using nlohmann::json;

std::filesystem::path own_folder() { return std::filesystem::canonical("/proc/self/exe").parent_path(); }

std::string request_for(const std::vector<Fix>& fixes, json request) {
  request["fixes"] = json::array();
  for (const Fix& fix : fixes) request["fixes"].push_back(common::as_mechanical(fix).value());
  return request.dump(-1, ' ', false, json::error_handler_t::replace);
}

EditPlan plan_from(const json& answer) {
  EditPlan plan{
      .units = answer.at("units"),
      .obstacle = answer.at("obstacle"),
      .left_out = {answer.at("why_not_whole"), answer.at("still_by_value"), answer.at("lacks_headers")}};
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

std::string Checker::ask(const std::string& request) const {
  const std::string file = folder_.path() / "request.json";
  common::write_bytes(file, request);
  const StepResult answer = run_step({program_, "--plan-edits", file, "-p", database_});
  if (answer.status != 0) throw FixStopped("the sources could not be read: " + telling_line(answer.errors));
  return answer.output;
}

std::vector<EditPlan> Checker::plan(const std::vector<Fix>& fixes, const std::string& database) {
  database_ = database;
  const json answer = json::parse(ask(request_for(fixes, {})));
  sizes_ = answer.at("sizes").dump();
  std::vector<EditPlan> plans;
  for (const json& plan : answer.at("plans")) plans.push_back(plan_from(plan));
  return plans;
}

std::string Checker::broken_layout(const std::vector<Fix>& made) const {
  return json::parse(ask(request_for(made, {{"sizes", json::parse(sizes_)}}))).at("obstacle");
}

std::string installed_headers() {
  const std::filesystem::path folder = (own_folder() / COALESCE_HEADERS_FROM_BIN).lexically_normal();
  return std::filesystem::exists(folder / "aligned/access.hpp") ? folder.string() : "";
}

}  // namespace coalesce
