#include "check/edits/plan_edits.hpp"

#include <llvm/Support/FormatVariadic.h>

#include <mutex>

#include "check/core/rewriter.hpp"
#include "check/core/source_text.hpp"
#include "check/driver/check_project.hpp"
#include "check/edits/planners.hpp"

// LLVM finds these by name, and reports the place of a member that has the wrong type.
namespace common {

bool fromJSON(const llvm::json::Value& value, SourceLine& line, llvm::json::Path path) {
  llvm::json::ObjectMapper read(value, path);
  std::uint64_t number = 0;
  if (!read || !read.mapOptional("file", line.file) || !read.mapOptional("line", number)) return false;
  line = {line.file.empty() ? "" : check::full_path(line.file), static_cast<std::uint32_t>(number)};
  return true;
}

}  // namespace common

namespace check {

bool fromJSON(const llvm::json::Value& value, Fix& fix, llvm::json::Path path) {
  constexpr std::array kinds{common::Align::kind,        common::MoveWhole::kind,
                             common::WarpAccess::kind,   common::ReorderFields::kind,
                             common::GridConstant::kind, common::PadRows::kind};
  llvm::json::ObjectMapper read(value, path);
  std::string kind;
  if (!read || !read.map("kind", kind) || !read.mapOptional("alignment", fix.alignment)) return false;
  fix.kind = static_cast<FixKind>(llvm::find(kinds, kind) - kinds.begin());
  if (!llvm::is_contained(kinds, kind))
    throw check::InputError("--plan-edits: no edit makes a fix of kind '" + kind + "'");
  if (fix.kind == FixKind::align && !llvm::isPowerOf2_64(fix.alignment))
    throw check::InputError("--plan-edits: an alignment must be a power of two");
  return read.mapOptional("type", fix.type) && read.mapOptional("size", fix.size) &&
         read.mapOptional("moves_whole", fix.moves_whole) && read.mapOptional("variable", fix.variable) &&
         read.mapOptional("count", fix.count) && read.mapOptional("definition", fix.definition) &&
         read.mapOptional("accesses", fix.accesses);
}

namespace {

namespace json = llvm::json;

// A rule is a plain function, so this is how it gets the fixes, from any thread.
struct {
  std::mutex turn;
  std::vector<Fix> fixes;
  std::vector<FixPlan> plans;
} requested;

struct SeesEditedType {
  bool value = false;
};

bool edits_a_type(FixKind kind) { return kind == FixKind::align || kind == FixKind::reorder_fields; }
bool edits_only_accesses(FixKind kind) { return kind == FixKind::move_whole || kind == FixKind::warp_access; }
bool rewrites_accesses(const Fix& fix) { return fix.moves_whole || edits_only_accesses(fix.kind); }

void plan_in_view(const Program& program, ViewFacts& facts) {
  const std::scoped_lock lock(requested.turn);
  const View& view = program.request.view;
  for (const auto& [fix, plan] : llvm::zip(requested.fixes, requested.plans)) {
    // What is seen here tells whether this file is among those to compile again.
    const bool seen_before = std::exchange(plan.declaration.definition_seen, false);
    const bool lines_seen_before = std::exchange(plan.accesses.definition_seen, false);
    if (fix.kind == FixKind::align) plan_alignment(program, fix, plan);
    if (fix.kind == FixKind::reorder_fields) plan_field_order(program, fix, plan);
    facts.rules.of<SeesEditedType>().value |= plan.declaration.definition_seen;
    if (view.pass == Pass::device && view.on_windows() == runs_on_windows) {
      if (fix.kind == FixKind::pad_rows) plan_row_padding(program, fix, plan);
      if (fix.kind == FixKind::grid_constant) plan_grid_constant(program, fix, plan);
      if (rewrites_accesses(fix)) plan_accesses(program, fix, plan);
    }
    if (plan.declaration.definition_seen || plan.accesses.definition_seen)
      plan.units.insert(program.request.unit.file);
    plan.declaration.definition_seen |= seen_before;
    plan.accesses.definition_seen |= lines_seen_before;
  }
}

Findings consult_on_types(UnitViews& views) {
  const auto sees_one = [](const auto& view) {
    return view.second.rules.template of<SeesEditedType>().value;
  };
  if (llvm::any_of(views.parsed(), sees_one)) views.consult_every_view();
  return {};
}

const Rule planning_rule{{"edits", ""}, Code::all, plan_in_view, consult_on_types};

std::vector<Fix> fixes_in(const json::Value& request) {
  std::vector<Fix> fixes;
  json::Path::Root root("--plan-edits");
  json::ObjectMapper read(request, root);
  if (!read || !read.mapOptional("fixes", fixes)) throw InputError(llvm::toString(root.getError()));
  return fixes;
}

std::string why_unparsed(const Outcome& outcome) {
  if (outcome.failures.empty() && outcome.unparsed.empty()) return "";
  if (outcome.failures.empty()) {
    const Remark& error = outcome.unparsed.begin()->error;
    return fmt::format("'{}' could not be parsed ({})", display_path(error.where.file), error.message);
  }
  const Gap& failure = outcome.failures.front();
  return fmt::format("'{}' could not be parsed ({})", display_path(failure.file), failure.cause());
}

std::string access_obstacle(const Fix& fix, const FixPlan& plan) {
  if (fix.accesses.empty()) return "the profile has no source lines; build with -lineinfo -g";
  if (!plan.accesses.definition_seen) return "its lines are in none of the project's own files";
  if (!plan.accesses.obstacle.empty()) return plan.accesses.obstacle;
  if (plan.accesses.edits.empty())
    return "its lines neither copy the whole struct, nor use it in a way that a copy could safely serve";
  return plan.lacks_headers ? "the build cannot find aligned's headers" : "";
}

std::string declaration_obstacle(const Fix& fix, const FixPlan& plan) {
  if (!plan.declaration.obstacle.empty()) return plan.declaration.obstacle;
  if (!plan.declaration.edits.empty()) return "";
  if (plan.declaration.definition_seen) return "its fields are in that order already";
  return fix.type.empty() && fix.variable.empty() ? "the profile does not name it; build with -lineinfo -g"
                                                  : "its definition is in none of the project's own files";
}

json::Object answer_for(const Fix& fix, const FixPlan& plan, const std::string& unparsed) {
  const bool is_accesses_alone = edits_only_accesses(fix.kind);
  const std::string no_accesses = rewrites_accesses(fix) ? access_obstacle(fix, plan) : "";
  std::string obstacle = is_accesses_alone ? no_accesses : declaration_obstacle(fix, plan);
  // A file that was not read may hold a reason against changing a type.
  if (!unparsed.empty() && (edits_a_type(fix.kind) || plan.units.empty())) obstacle = unparsed;

  std::set<Edit> edits = plan.declaration.edits;
  if (no_accesses.empty()) edits.insert(plan.accesses.edits.begin(), plan.accesses.edits.end());
  std::set<std::string> still_by_value;
  for (const auto& [key, reference] : plan.references) {
    if (!reference.obstacle.empty()) still_by_value.insert(as_utf8(reference.obstacle));
    if (reference.obstacle.empty() && reference.definition_seen)
      edits.insert(reference.edits.begin(), reference.edits.end());
  }
  if (obstacle.empty() && !Rewriter().add(edits)) obstacle = "its edits would overlap";
  if (!obstacle.empty()) edits.clear();

  json::Array listed;
  for (const Edit& edit : edits) {
    listed.push_back(json::Object{{"file", edit.getFilePath().str()},
                                  {"offset", edit.getOffset()},
                                  {"length", edit.getLength()},
                                  {"bytes", json::Array(edit.getReplacementText().bytes())}});
  }
  return json::Object{{"edits", std::move(listed)},
                      {"obstacle", as_utf8(obstacle)},
                      {"why_not_whole", obstacle.empty() ? as_utf8(no_accesses) : ""},
                      {"still_by_value", json::Array(still_by_value)},
                      {"units", json::Array(plan.units)},
                      {"lacks_headers", plan.lacks_headers}};
}

std::string name_of_size(const Sizes::key_type& place) {
  const auto& [file, index, view, key] = place;
  return as_utf8(fmt::format("{} {} {} {}", file, index, view.name(), key));
}

// A new order is meant to change its own struct's size.
std::string changed_since(const json::Object& earlier, const Sizes& now) {
  Sizes before;
  for (const auto& [place, size] : now) {
    const llvm::StringRef record = llvm::StringRef(std::get<3>(place)).split('@').first;
    const bool is_reordered = llvm::any_of(
        requested.plans, [&](const FixPlan& plan) { return plan.reordered.contains(record.str()); });
    if (const auto known = earlier.getInteger(name_of_size(place)); known && !is_reordered)
      before[place] = static_cast<std::uint64_t>(*known);
  }
  return changed_size(before, now);
}

}  // namespace

std::string plan_edits(const std::string& request_file, const std::vector<Unit>& units, Settings settings) {
  const json::Value request = read_json(request_file, "'" + request_file + "' is not JSON: ");
  requested.fixes = fixes_in(request);
  requested.plans.resize(requested.fixes.size());
  settings.plan_repairs = true;
  const ProjectResult result = check_project(units, settings, {&planning_rule});
  const std::string unparsed = why_unparsed(result.outcome);

  json::Object answer;
  if (const json::Object* earlier = request.getAsObject()->getObject("sizes")) {
    answer["obstacle"] =
        as_utf8(unparsed.empty() ? changed_since(*earlier, result.sizes) : "after the edit, " + unparsed);
  } else {
    json::Array plans;
    for (const auto& [fix, plan] : llvm::zip(requested.fixes, requested.plans))
      plans.push_back(answer_for(fix, plan, unparsed));
    json::Object sizes;
    for (const auto& [place, size] : result.sizes) sizes[name_of_size(place)] = size;
    answer = json::Object{{"plans", std::move(plans)}, {"sizes", std::move(sizes)}};
  }
  return llvm::formatv("{0}\n", json::Value(std::move(answer)));
}

}  // namespace check
