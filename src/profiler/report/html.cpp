#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>

#include "html_page.hpp"
#include "recording/json_fields.hpp"
#include "report/document.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

// The page holds the report as data, and its scripts (in html/) draw only the part that is looked at.
namespace coalesce {
namespace {

using nlohmann::json;

constexpr std::size_t everything = SIZE_MAX;

json data_of(const Block& block) {
  json source = json::array();
  for (const QuotedLine& line : block.source) source.push_back(json::array({line.number, line.text}));
  json entries = json::array();
  for (const Entry& entry : block.entries)
    entries.push_back(json::array({entry.label, printable(entry.text), entry.code}));
  return {{"status", block.status},
          {"title", printable(block.title)},
          {"source", std::move(source)},
          {"entries", std::move(entries)}};
}

json data_of(const LanePicture& picture) {
  if (picture.lanes.empty()) return {};
  std::vector<std::uint64_t> lanes;
  std::vector<std::uint64_t> offsets;
  for (const LanePicture::Lane& lane : picture.lanes) {
    lanes.push_back(lane.lane);
    offsets.push_back(lane.offset);
  }
  return {{"width", picture.width},
          {"inElement", picture.lanes.front().offset_in_element},
          {"lanes", lanes.size() == warp_size ? json() : json(lanes)},
          {"lanesPerPhase", picture.lanes_per_phase},
          {"meanSectors", picture.mean_sectors},
          {"offsets", offsets}};
}

json fields_of(const std::optional<StructInfo>& type) {
  json fields = json::array();
  // The pictures' offsets count from the outer struct, where the fields are those of an inner one.
  if (!type || !type->member_path.empty()) return fields;
  for (const FieldUse& field : type->fields)
    fields.push_back(json::array({field.name, field.offset, field.size}));
  return fields;
}

std::string entry_in(const Block& block, std::initializer_list<std::string_view> labels) {
  const auto found = std::ranges::find_first_of(block.entries, labels, {}, &Entry::label);
  return found != block.entries.end() ? printable(found->text.substr(0, found->text.find('\n'))) : "";
}

json edits_of(const RunResult& run) {
  json edits = json::array();
  for (const Edit& edit : run.edits) {
    const Finding& finding = run[edit.findings.front()];
    const Block block = edit_block(run, edit, true);
    json& data = edits.emplace_back(data_of(block));
    data["number"] = edits.size();
    data["summary"] = entry_in(block, {"fix", "avoid"});
    data["outcome"] = edit.time_share ? "saves " + saving_text(run, edit) : entry_in(block, {"after"});
    for (const FindingIndex& index : edit.findings) {
      const std::string label = printable_line(run.kernels[index.kernel].label);
      if (!run[index].call.script || std::ranges::count(data["kernels"], json(label)) == 0)
        data["kernels"].push_back(label);
    }
    data["advised"] = edit.worth == Edit::Worth::advised;
    data["cause"] = finding.cause;
    data["predicted"] = finding.engine == Engine::model;
    data["elementBytes"] = finding.element_bytes;
    data["fields"] = fields_of(finding.type);
    if (finding.type_after) data["fieldsAfter"] = fields_of(finding.type_after);
    data["now"] = data_of(finding.picture);
    data["fixed"] = data_of(finding.picture_after);
    json& changes = data["changes"] = json::array();
    for (const EfficiencyChange& change : finding.advice.changes)
      changes.push_back(json::array({name_of(change.kind), change.before, percent(change.before),
                                     change.after, percent(change.after)}));
  }
  return edits;
}

// The lines that have a finding, and the text around them.
class SourceView {
 public:
  explicit SourceView(const SourceLines& source) : source_(source) {}

  void add(const Finding& finding, const std::string& kernel, std::size_t edit) {
    const std::string remark = fmt::format("{} in {}", finding.cause, kernel);
    const bool is_library = !finding.advice.places.library.empty();
    if (finding.call.script && finding.call.script->site)
      mark(*finding.call.script->site->source, kernel, edit, remark);
    if (finding.call.script && is_library) return;
    const bool is_of_efficiency = !finding.advice.after || finding.picture.lanes_per_phase != 0;
    for (const Site& site : finding.sites) {
      if (!site.source) continue;
      const std::string figure =
          is_of_efficiency && site.efficiency ? "; mean efficiency " + percent(*site.efficiency) : "";
      mark(*site.source, kernel, edit,
           remark + figure + (finding.engine == Engine::model ? " (predicted)" : ""));
    }
  }

  json files = json::array(), marks = json::array();

 private:
  void mark(const SourceLocation& place, const std::string& kernel, std::size_t edit,
            const std::string& remark) {
    constexpr std::uint32_t context = 3;
    const auto [file, is_new] = numbers_.try_emplace(place.file, files.size());
    if (is_new) files.push_back({{"name", printable_line(place.file)}, {"lines", json::object()}});
    for (auto line = source_.lower_bound({place.file, place.line - std::min(place.line, context)});
         line != source_.end() && line->first.file == place.file &&
         line->first.line <= std::uint64_t{place.line} + context;
         ++line)
      files[file->second]["lines"][std::to_string(line->first.line)] = printable_line(line->second);
    marks.push_back({{"file", file->second},
                     {"line", place.line},
                     {"kernel", kernel},
                     {"edit", edit},
                     {"remark", remark}});
  }

  const SourceLines& source_;
  std::map<std::string, std::size_t> numbers_;
};

json cell(const std::string& text, const std::optional<double>& value) { return json::array({text, value}); }

std::string text_of(const Caller& caller) {
  const ScriptCall& call = caller.call;
  std::vector<std::string> parts{call.site ? location_text(*call.site->source) : "", as_code(call.expression),
                                 call.operation,
                                 call.through ? "through " + location_text(*call.through->source) : ""};
  std::erase(parts, "");
  return printable_line(fmt::format("{}: {} of this kernel's time", fmt::join(parts, ", "),
                                    share_in_words(caller.part_of_kernel)));
}

json row_of(const KernelResult& kernel, json cells) {
  json callers = json::array(), remarks = json::array();
  for (const Caller& caller : kernel.callers) callers.push_back(text_of(caller));
  for (const std::vector<Remark>& each :
       {std::vector{kernel.verdict, kernel.limit}, kernel.unmeasured, kernel.notes}) {
    for (const Remark& remark : each) {
      if (remark) remarks.push_back(printable(words(remark)));
    }
  }
  return {{"label", printable_line(kernel.label)},
          {"name", printable_line(kernel.name)},
          {"cells", std::move(cells)},
          {"callers", std::move(callers)},
          {"remarks", std::move(remarks)}};
}

json table_of(const RunResult& run) {
  const std::vector<KernelColumn> columns = kernel_columns(run);
  json table{{"columns", json::array()}, {"rows", json::array()}};
  for (const KernelColumn& column : columns)
    table["columns"].push_back(json::array({column.heading, column.meaning}));
  for (const KernelResult& kernel : run.kernels) {
    json cells = json::array();
    for (const KernelColumn& column : columns)
      cells.push_back(cell(column.text(kernel), column.value(kernel)));
    table["rows"].push_back(row_of(kernel, std::move(cells)));
  }
  return table;
}

// A cell holds the figure before, then the figure after.
json table_of(const RunDiff& diff) {
  RunResult both{.kernels = diff.before->kernels};
  both.kernels.insert(both.kernels.end(), diff.after->kernels.begin(), diff.after->kernels.end());
  std::vector<KernelColumn> columns = kernel_columns(both);
  std::erase_if(columns, [](const KernelColumn& column) {
    const std::string_view heading = column.heading;
    return heading == "sampled" || heading == "share" || heading == "sectors" || heading == "DRAM";
  });
  json table{{"columns", json::array()}, {"rows", json::array()}};
  const bool is_timed =
      std::ranges::any_of(diff.pairs, [](const KernelPair& pair) { return pair.speed_up.has_value(); });
  if (is_timed)
    table["columns"].push_back(
        json::array({"speed-up", "The mean time of a launch before, divided by that after"}));
  for (const KernelColumn& column : columns)
    table["columns"].push_back(json::array({column.heading, column.meaning}));
  for (const KernelPair& pair : diff.pairs) {
    if (pair.is_left_out) continue;
    json cells = json::array();
    if (is_timed)
      cells.push_back(
          cell(pair.before != nullptr && pair.after != nullptr ? speed_up_text(pair.speed_up) : "-",
               pair.speed_up));
    for (const KernelColumn& column : columns) {
      json& sides = cells.emplace_back(pair.before != nullptr
                                           ? cell(column.text(*pair.before), column.value(*pair.before))
                                           : cell("new", {}));
      sides.push_back(pair.after != nullptr ? column.text(*pair.after) : "gone");
      sides.push_back(json(pair.after != nullptr ? column.value(*pair.after) : std::nullopt));
    }

    json& row = table["rows"].emplace_back(
        row_of(pair.after != nullptr ? *pair.after : *pair.before, std::move(cells)));
    if (pair.before != nullptr) row["labelBefore"] = printable_line(pair.before->label);
    if (pair.is_slower || pair.wastes_more) row["regression"] = pair.is_slower ? "slower" : "wastes more";
  }
  return table;
}

json data_of(const RunResult& run, const Recording& recording, const Gates& gates) {
  const Table spread = spread_table(run, everything);
  json data{{"headline", headline(run)},
            {"warnings", warnings_of(run)},
            {"notes", notes_of(run)},
            {"blocks", json::array()},
            {"remarks", json::array()}};
  data["spread"] = {{"headings", spread.headings}, {"rows", spread.rows}};
  data["edits"] = edits_of(run);
  SourceView source(recording.source_lines);
  for (std::size_t i = 0; i < run.edits.size(); ++i) {
    for (const FindingIndex& index : run.edits[i].findings)
      source.add(run[index], printable_line(run.kernels[index.kernel].label), i + 1);
  }
  data["files"] = std::move(source.files);
  data["marks"] = std::move(source.marks);
  for (const Block& block : alarm_blocks(run)) data["blocks"].push_back(data_of(block));
  for (const Gate& gate : gates) data["blocks"].push_back(data_of(gate_block(gate, everything)));
  for (const Remarks& remarks : kernel_remarks(run, everything))
    data["remarks"].push_back({{"heading", remarks.heading}, {"items", remarks.items}});
  return data;
}

std::string page_with(const json& data) {
  constexpr std::string_view mark = "REPORT_DATA";
  const std::size_t at = html_page.find(mark);
  std::string page(html_page.substr(0, at));
  // With no "<" in it, nothing in the data can end its script element.
  for (const char c : dump(data)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  return page.append(html_page.substr(at + mark.size()));
}

}  // namespace

// One page that needs no other file.
std::string to_html(const Report& report) {
  json data = data_of(report.run, report.recording, report.gates);
  data["table"] = report.diff != nullptr ? table_of(*report.diff) : table_of(report.run);
  data["summary"] = report.diff != nullptr ? summary_of(*report.diff) : summary_of(report.run);
  if (const RunDiff* diff = report.diff) {
    data["before"] = {{"headline", headline(*diff->before)}, {"edits", edits_of(*diff->before)}};
    data["warnings"] = warnings_of(*diff);
  }
  return page_with(data);
}

}  // namespace coalesce
