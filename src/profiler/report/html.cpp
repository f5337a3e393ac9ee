#include <cstdint>
#include <map>
#include <string_view>

#include "html_page.hpp"
#include "recording/json_fields.hpp"
#include "report/document.hpp"
#include "report/phrases.hpp"
#include "report/printable.hpp"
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

json findings_of(const RunResult& run) {
  json findings = json::array();
  for (const Edit& edit : run.edits) {
    const Finding& finding = run[edit.findings.front()];
    json& data = findings.emplace_back(data_of(edit_block(run, edit, true)));
    for (const FindingIndex& index : edit.findings)
      data["kernels"].push_back(printable_line(run.kernels[index.kernel].label));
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
  return findings;
}

// Each line that has a finding.
json source_of(const RunResult& run, const Recording& recording) {
  std::map<SourceLocation, json> remarks;
  for (const KernelResult& kernel : run.kernels) {
    for (const Finding& finding : kernel.findings) {
      for (const Site& site : finding.sites) {
        if (!site.source) continue;
        const char* basis = finding.engine == Engine::model ? " (predicted)" : "";
        const bool is_of_efficiency = !finding.advice.after || finding.picture.lanes_per_phase != 0;
        const std::string figure = is_of_efficiency && site.efficiency ? percent(*site.efficiency) : "";
        remarks[*site.source].push_back(
            json::array({printable_line(kernel.label), finding.cause, figure + basis}));
      }
    }
  }
  json lines = json::array();
  for (auto& [location, findings] : remarks) {
    const auto text = recording.source_lines.find(location);
    lines.push_back(json::array({printable_line(location.file), location.line,
                                 text == recording.source_lines.end() ? "" : printable_line(text->second),
                                 std::move(findings)}));
  }
  return lines;
}

json cell(const std::string& text, const std::optional<double>& value) { return json::array({text, value}); }

json row_of(const KernelResult& kernel, json cells) {
  return {{"label", printable_line(kernel.label)},
          {"name", printable_line(kernel.name)},
          {"cells", std::move(cells)}};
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
    return heading == "sampled" || heading == "share" || heading == "sec/req" || heading == "DRAM";
  });
  json table{{"columns", json::array()}, {"rows", json::array()}};
  for (const KernelColumn& column : columns)
    table["columns"].push_back(json::array({column.heading, column.meaning}));
  table["columns"].push_back(json::array({"speed-up", "Measured time before, over time after"}));
  for (const KernelPair& pair : diff.pairs) {
    json cells = json::array();
    for (const KernelColumn& column : columns) {
      json& sides = cells.emplace_back(pair.before != nullptr
                                           ? cell(column.text(*pair.before), column.value(*pair.before))
                                           : cell("new", {}));
      sides.push_back(pair.after != nullptr ? column.text(*pair.after) : "gone");
      sides.push_back(json(pair.after != nullptr ? column.value(*pair.after) : std::nullopt));
    }
    cells.push_back(cell(speed_up_text(pair.speed_up), pair.speed_up));
    json& row = table["rows"].emplace_back(
        row_of(pair.after != nullptr ? *pair.after : *pair.before, std::move(cells)));
    if (pair.before != nullptr) row["labelBefore"] = printable_line(pair.before->label);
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
  data["findings"] = findings_of(run);
  data["source"] = source_of(run, recording);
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
  if (const RunDiff* diff = report.diff) {
    data["before"] = {{"headline", headline(*diff->before)}, {"findings", findings_of(*diff->before)}};
    data["warnings"] = warnings_of(*diff);
  }
  return page_with(data);
}

}  // namespace coalesce
