#include <fmt/format.h>

#include <algorithm>

#include "report/document.hpp"
#include "report/text_layout.hpp"

namespace coalesce {
namespace {

class Page {
 public:
  explicit Page(const TextStyle& style) : style_(style) {}

  void add(const Title& title) {
    if (title.runs.size() == 1) return add(Paragraph{"coalesce-report: " + title.runs[0]});
    add_line("before  ", title.runs[0]);
    add_line("after   ", title.runs[1]);
    end_paragraph();
  }

  void add(const Paragraph& lines) {
    for (const std::string& line : lines) add_line("", line);
    if (!lines.empty()) end_paragraph();
  }

  void add(const Remarks& remarks) {
    add_line("", remarks.heading + ":");
    for (const std::string& item : remarks.items) add_line("  - ", item);
    end_paragraph();
  }

  void add(const Table& cells) {
    if (cells.rows.empty()) return;
    if (!cells.caption.empty()) add_line("", cells.caption + ":");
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

  std::string finish() && {
    while (out_.ends_with("\n\n")) out_.pop_back();
    return std::move(out_);
  }

 private:
  static constexpr const char* bold = "1";
  static constexpr const char* red = "1;31";
  static constexpr const char* green = "32";
  static constexpr const char* cyan = "36";

  void add_line(const std::string& lead, const std::string& text) { out_ += wrapped(lead, text); }
  void end_paragraph() { out_ += '\n'; }

  // Colours the first `bytes`. It comes after the layout, which would count the escapes.
  std::string painted(const std::string& text, std::size_t bytes, const char* colour) const {
    if (!style_.colour || text.empty()) return text;
    return fmt::format("\x1b[{}m{}\x1b[0m{}", colour, text.substr(0, bytes), text.substr(bytes));
  }

  TextStyle style_;
  std::string out_;
};

}  // namespace

std::string to_text(const Report& report) {
  Page page(report.style);
  for (const Section& section : document(report))
    std::visit([&](const auto& part) { page.add(part); }, section);
  return std::move(page).finish();
}

}  // namespace coalesce
