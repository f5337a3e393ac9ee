#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/outline.hpp"
#include "report/tables.hpp"
#include "report/text_layout.hpp"

namespace coalesce {
namespace {

class Page {
 public:
  explicit Page(const TextStyle& style) : style_(style) {}

  void add_line(const std::string& lead, const std::string& text) { out_ += wrapped(lead, text); }
  void end_paragraph() { out_ += '\n'; }

  void add_paragraphs(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) out_ += wrapped("", text) + '\n';
  }

  void add(const Table& cells) {
    if (cells.rows.empty()) return;
    std::vector<std::vector<std::string>> rows{cells.headings};
    rows.insert(rows.end(), cells.rows.begin(), cells.rows.end());
    const std::string text = table(std::move(rows));
    out_ += painted(text, text.find('\n'), bold);
    if (cells.left_out > 0) add_line("", left_out_text(cells.left_out, "kernel"));
    end_paragraph();
  }

  void add(const Block& block) {
    const std::string title =
        wrapped(block.status.empty() ? "" : fmt::format("{:<9}", block.status), block.title);
    out_ += block.status.empty()
                ? painted(title, title.size() - 1, bold)
                : painted(title, block.status.size(), block.status == "PASSED" ? green : red);
    for (const QuotedLine& line : block.source) add_line(fmt::format("{:>6} | ", line.number), line.text);
    std::size_t width = 6;
    for (const Entry& entry : block.entries) width = std::max(width, entry.label.size());
    for (const Entry& entry : block.entries) {
      out_ += painted(wrapped(fmt::format("  {:<{}} ", entry.label, width), entry.text), width + 2, cyan);
      for (const std::string& line : entry.code) {
        const std::string code = wrapped(std::string(width + 5, ' '), line);
        out_ += painted(code, code.size() - 1, green);
      }
    }
    end_paragraph();
  }

  std::string finish(const Gates& gates) && {
    if (!gates.empty() && !out_.ends_with("\n\n")) end_paragraph();
    for (const Gate& gate : gates) add(gate_block(gate, style_.top));
    while (out_.ends_with("\n\n")) out_.pop_back();
    return std::move(out_);
  }

 private:
  static constexpr const char* bold = "1";
  static constexpr const char* red = "1;31";
  static constexpr const char* green = "32";
  static constexpr const char* cyan = "36";

  // Colours the first `bytes`. It comes after the layout, which would count the escapes.
  std::string painted(const std::string& text, std::size_t bytes, const char* colour) const {
    if (!style_.colour || text.empty()) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m{}", colour, text.substr(0, bytes), text.substr(bytes));
  }

  TextStyle style_;
  std::string out_;
};

}  // namespace

std::string to_text(const RunResult& run, const Gates& gates, const TextStyle& style) {
  Page page(style);
  page.add_paragraphs({"coalesce-report: " + headline(run)});
  for (const Block& block : alarm_blocks(run)) page.add(block);
  page.add_paragraphs(run.warnings);
  page.add(kernel_table(run, style.top));
  if (const Table spread = spread_table(run, style.top); !spread.rows.empty()) {
    page.add_line("", "Spread across ranks:");
    page.add(spread);
  }
  for (std::size_t i = 0; i < std::min(run.ranking.size(), style.top); ++i) {
    const KernelResult& kernel = run.kernels[run.ranking[i].kernel];
    page.add(finding_block(kernel, kernel.findings[run.ranking[i].finding]));
  }
  if (run.ranking.size() > style.top)
    page.add_paragraphs({left_out_text(run.ranking.size() - style.top, "finding")});
  for (const Remarks& remarks : kernel_remarks(run, style.top)) {
    page.add_line("", remarks.heading + ":");
    for (const std::string& item : remarks.items) page.add_line("  - ", item);
    page.end_paragraph();
  }
  for (const std::string& note : run.notes) page.add_line("", note);
  return std::move(page).finish(gates);
}

std::string to_text(const RunDiff& diff, const Gates& gates, const TextStyle& style) {
  Page page(style);
  page.add_line("before  ", headline(*diff.before));
  page.add_line("after   ", headline(*diff.after));
  page.end_paragraph();
  page.add_paragraphs(diff.warnings);
  page.add(diff_table(diff, style.top));
  return std::move(page).finish(gates);
}

}  // namespace coalesce
