#include "analysis/script/script_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>
#include <span>

#include "recording/python_files.hpp"

namespace coalesce {
namespace {

const PythonFrame* first_frame_of(const Launch& launch, PythonFile kind) {
  const auto found = std::ranges::find(
      launch.python_stack, kind, [](const PythonFrame& frame) { return kind_of_python_file(frame.file); });
  return found != launch.python_stack.end() ? &*found : nullptr;
}

CallSite site_of(const PythonFrame& frame) {
  return {frame.function, SourceLocation{frame.file, frame.line}};
}

std::string line_text(const Recording& recording, const SourceLocation& line) {
  const auto found = recording.source_lines.find(line);
  return found != recording.source_lines.end() ? found->second : "";
}

std::string expression_in(const std::string& text, const PythonFrame& frame) {
  if (frame.end_line != frame.line || frame.column >= frame.end_column || frame.end_column > text.size())
    return "";
  return text.substr(frame.column, frame.end_column - frame.column);
}

// An overload adds to its operator's name: "add_Tensor", "sum_dim_IntList", "to_dtype".
std::string without_overload(const std::string& name) {
  static const std::regex overload("_(dim|dtype|device|other|out|int|[A-Z])\\w{0,100}$");
  return std::regex_replace(name, overload, "");
}

// CuPy names a kernel after its function, and then the types: "cupy_multiply__float32_float32_float32".
std::string cupy_function(const std::string& symbol) {
  constexpr std::string_view prefix = "cupy_";
  return symbol.starts_with(prefix) ? symbol.substr(prefix.size(), symbol.find("__") - prefix.size()) : "";
}

void add_operation(const Kernel& kernel, const Launch& launch, ScriptCall& call) {
  constexpr auto copies = std::to_array<std::string_view>(
      {"contiguous", "clone", "copy_", "to", "_to_copy", "type_as", "reshape", "flatten", "ravel"});
  if (const std::string function = cupy_function(kernel.symbol); !function.empty()) {
    call.operation = "cupy." + function;
    if (function == "copy") call.copy = ScriptCall::Copy::asked_for;
  }
  if (launch.operators.empty()) return;
  const std::string& outermost = launch.operators.front();
  // Autograd's nodes are classes, whose names start with a capital.
  call.is_backward = outermost.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 0;
  const std::string name = outermost.starts_with("flatten") ? "flatten" : without_overload(outermost);
  call.operation = call.is_backward ? outermost : "aten::" + name;
  if (launch.operators.back() != "copy_" || call.is_backward) return;
  // An operator such as cat or pad copies too, but that is its work.
  const auto inner = std::span(launch.operators).subspan(1);
  if (std::ranges::count(copies, name) > 0) {
    call.copy = ScriptCall::Copy::asked_for;
  } else if (std::ranges::count(inner, "contiguous") + std::ranges::count(inner, "reshape") > 0) {
    call.copy = ScriptCall::Copy::made_first;
  }
}

bool is_in_same_function(const Launch& first, const Launch& second) {
  const auto function_of = [](const Launch& launch) {
    const PythonFrame* frame = first_frame_of(launch, PythonFile::package);
    if (frame == nullptr) frame = shown_frame(launch);
    return frame != nullptr ? frame->file + ":" + frame->function : "";
  };
  return !function_of(first).empty() && function_of(first) == function_of(second);
}

// cuDNN converts such images for its tensor cores, and PyTorch's own depthwise kernels take no others.
bool convolves_nchw(const Kernel& kernel) {
  return std::ranges::any_of(
      std::array{"nchwToNhwc", "nhwcToNchw", "_nchw", "conv_depthwise2d", "implicit_convolve"},
      [&](const char* part) { return kernel.symbol.find(part) != std::string::npos; });
}

bool mixes_channel_orders(const Recording& recording, const Launch& launch, const ScriptCall& call) {
  static const std::regex between_orders(
      R"(permute\([(\[]?(\w+, *[(\[]?)?0, *(2, *3, *1|3, *1, *2)\b|b c h w *-> *b \(?h w\)? c)");
  constexpr std::size_t enough = 2000;  // the matcher recurses on each character
  if (launch.operators.empty()) return false;
  if (std::regex_search(call.text.substr(0, enough), between_orders)) return true;
  return std::ranges::any_of(recording.kernels, [&](const Kernel& kernel) {
    const auto is_beside = [&](const AccessProfile& other) {
      return is_in_same_function(launch, other.launch);
    };
    return convolves_nchw(kernel) && std::ranges::any_of(kernel.profiles, is_beside);
  });
}

}  // namespace

const PythonFrame* shown_frame(const Launch& launch) {
  const PythonFrame* own = first_frame_of(launch, PythonFile::own);
  return own != nullptr ? own : first_frame_of(launch, PythonFile::package);
}

std::optional<ScriptCall> script_call_of(const Recording& recording, const Kernel& kernel,
                                         const Launch& launch) {
  if (launch.python_stack.empty() && launch.operators.empty()) return std::nullopt;
  ScriptCall call;
  add_operation(kernel, launch, call);
  call.identity = call.operation;
  if (const PythonFrame* frame = shown_frame(launch)) {
    call.site = site_of(*frame);
    call.text = line_text(recording, {frame->file, frame->line});
    call.expression = expression_in(call.text, *frame);
    call.identity += fmt::format(" {}:{}:{}:{}", frame->file, frame->line, frame->column, frame->end_column);
    if (const PythonFrame* inner = first_frame_of(launch, PythonFile::package);
        inner != nullptr && inner != frame) {
      call.through = site_of(*inner);
      call.identity += fmt::format(" {}:{}", inner->file, inner->line);
    }
  }
  call.mixes_channel_orders = mixes_channel_orders(recording, launch, call);
  return call;
}

}  // namespace coalesce
