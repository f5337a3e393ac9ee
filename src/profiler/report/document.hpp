#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "report/formats.hpp"
#include "report/tables.hpp"

// What a report says, apart from how the terminal, Markdown and HTML set it.
namespace coalesce {

struct Entry {
  std::string label;
  std::string text;
  std::vector<std::string> code;
};

struct QuotedLine {
  std::uint32_t number = 0;
  std::string text;
};

struct Block {
  std::string status;  // "FAILED", "PARTIAL", "PASSED" or nothing
  std::string title;
  std::vector<QuotedLine> source;
  std::vector<Entry> entries;
};

struct Remarks {
  std::string heading;
  std::vector<std::string> items;
};

struct Title {
  std::vector<std::string> runs;  // one headline, or those before and after
};

// Lines that belong together.
using Paragraph = std::vector<std::string>;

using Section = std::variant<Title, Paragraph, Table, Block, Remarks>;

// The whole report, in order.
std::vector<Section> document(const Report& report);

// "./app: measured by counters on NVIDIA H200"
std::string headline(const RunResult& run);

// Failed launches and an interrupted run: to read before any figure.
std::vector<Block> alarm_blocks(const RunResult& run);

// Generated code can have a line of any length, and a command any number of arguments.
constexpr std::size_t longest_quote = 280;

// Unless it is wanted `in_full`, it leaves out what would not change the reader's next step.
Block edit_block(const RunResult& run, const Edit& edit, bool in_full);

// "app.cu:12: under-aligned in advance"
std::string title_of(const RunResult& run, const Edit& edit);

// "about 20% of the kernel time", of an edit that has a share.
std::string saving_text(const RunResult& run, const Edit& edit);

// In these, no list is longer than `top`.
Block gate_block(const Gate& gate, std::size_t top);
std::vector<Remarks> kernel_remarks(const RunResult& run, std::size_t top);

// "and 12 more kernels; --top all shows everything"
std::string left_out_text(std::size_t count, const char* what);

}  // namespace coalesce
