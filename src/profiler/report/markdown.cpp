#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "report/document.hpp"
#include "report/printable.hpp"

namespace coalesce {
namespace {

// Text that makes no markup, link, formula or mention. It never starts a line.
std::string escaped(const std::string& raw) {
  const std::string text = printable(raw);
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::string_view so_far(text.data(), i);
    const bool starts_link =
        (c == ':' && text.compare(i, 3, "://") == 0) || (c == '.' && so_far.ends_with("www"));
    switch (c) {
      case '<': out += "&lt;"; break;
      case '>': out += so_far.ends_with(" -") ? ">" : "&gt;"; break;
      case '&': out += "&amp;"; break;
      case '@': out += "@<!-- -->"; break;
      case '\n': out += "<br>"; break;
      case '_': out += is_word(i - 1) && is_word(i + 1) ? "_" : "\\_"; break;
      default:
        if (starts_link || std::string_view("\\`*[]|~#$").find(c) != std::string_view::npos) out += '\\';
        out += c;
    }
  }
  return out;
}

// At the start of a line, a space, a sign or a number would begin a block of its own.
std::string escaped_line(const std::string& raw) {
  const std::string text = escaped(raw);
  const bool is_harmless = text.empty() || std::isalpha(static_cast<unsigned char>(text.front())) != 0;
  return is_harmless ? text : "<span></span>" + text;
}

std::string fenced(const std::vector<std::string>& lines, const std::string& indent) {
  if (lines.empty()) return "";
  std::string body;
  for (const std::string& line : lines) body.append(indent).append(printable_line(line)) += '\n';
  std::string fence = "```";
  while (body.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}{3}\n{2}{0}{1}\n", indent, fence, body,
                     lines.front().starts_with("# ") ? "python" : "cpp");
}

std::string markdown_of(const Paragraph& texts) {
  std::string out;
  for (const std::string& text : texts) out += escaped_line(text) + "\n\n";
  return out;
}

std::string markdown_of(const Table& table) {
  if (table.rows.empty()) return "";
  std::string out = table.caption.empty() ? "" : "### " + table.caption + "\n\n";
  out += fmt::format("| {} |\n|---|", fmt::join(table.headings, " | "));
  for (std::size_t i = 1; i < table.headings.size(); ++i) out += "--:|";
  for (const auto& row : table.rows) {
    out += "\n|";
    for (const std::string& cell : row) out += fmt::format(" {} |", escaped(cell));
  }
  return out + "\n\n" +
         (table.left_out > 0 ? markdown_of(Paragraph{left_out_text(table.left_out, "kernel")}) : "");
}

std::string markdown_of(const Block& block) {
  std::string out =
      fmt::format("### {}{}\n\n", block.status.empty() ? "" : block.status + ": ", escaped(block.title));
  std::vector<std::string> source;
  source.reserve(block.source.size());
  for (const QuotedLine& line : block.source)
    source.push_back(fmt::format("/* {} */ {}", line.number, line.text));
  out += fenced(source, "");
  for (const Entry& entry : block.entries)
    out += fmt::format("- **{}** {}\n{}", entry.label, escaped(entry.text), fenced(entry.code, "  "));
  return out + '\n';
}

std::string markdown_of(const Title& title) {
  if (title.runs.size() == 1) return "## coalesce-report\n\n**Run** " + escaped(title.runs[0]) + "\n\n";
  return fmt::format("## coalesce-report diff\n\n- **Before** {}\n- **After** {}\n\n", escaped(title.runs[0]),
                     escaped(title.runs[1]));
}

std::string markdown_of(const Remarks& remarks) {
  std::string out = "### " + remarks.heading + "\n\n";
  for (const std::string& item : remarks.items) out += "- " + escaped_line(item) + '\n';
  return out + '\n';
}

}  // namespace

// GitHub's Markdown, for a pull request.
std::string to_markdown(const Report& report) {
  std::string out;
  for (const Section& section : document(report))
    out += std::visit([](const auto& part) { return markdown_of(part); }, section);
  return out;
}

}  // namespace coalesce
