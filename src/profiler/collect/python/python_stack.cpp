#include "collect/python/python_stack.hpp"

#include <array>
#include <filesystem>
#include <functional>

#include "collect/python/exit_gate.hpp"
#include "collect/python/interpreter.hpp"
#include "recording/python_files.hpp"

namespace coalesce {
namespace {

std::optional<Interpreter> interpreter;

// Calls `visit` from the innermost frame outwards, until it returns false.
template <class Visit>
void visit_places(Visit visit) {
  if (!interpreter) return;
  const ReadingPass pass;
  if (!pass.is_granted()) return;
  for (const char* frame = interpreter->innermost_frame(); frame != nullptr;
       frame = interpreter->caller_of(frame)) {
    if (const auto place = interpreter->place_of(frame); place && !visit(*place)) return;
  }
}

std::uint64_t mixed_into(std::uint64_t key, std::uint64_t part) {
  constexpr std::uint64_t odd_number = 0x9e3779b97f4a7c15;
  key = (key ^ part) * odd_number;
  return key ^ (key >> 32U);
}

struct KnownPlace {
  CodePlace place;
  std::uint64_t key = 0;  // 0 if it has no line
  bool is_own = false;
};

// The key comes from the source position, which stays when Python specialises the bytecode or compiles it
// again.
const KnownPlace& known(const Interpreter& python, const CodePlace& place) {
  constexpr std::size_t remembered = 1024;
  thread_local std::array<KnownPlace, remembered> places;
  KnownPlace& entry =
      places.at(mixed_into(reinterpret_cast<std::uintptr_t>(place.code), place.offset) % remembered);
  if (entry.place == place) return entry;
  entry = {place};
  if (const auto frame = python.describe(place)) {
    entry.key = std::hash<std::string>()(frame->file);
    for (const std::uint32_t part : {frame->line, frame->column, frame->end_line, frame->end_column})
      entry.key = mixed_into(entry.key, part);
    entry.is_own = kind_of_python_file(frame->file) == PythonFile::own;
  }
  return entry;
}

}  // namespace

bool find_python() {
  if (const auto found = Interpreter::find(); found && install_exit_gate()) interpreter = found;
  return interpreter || !Interpreter::is_loaded();
}

std::vector<PythonFrame> python_stack() {
  constexpr std::size_t most_of_others = 16;
  std::vector<PythonFrame> stack;
  visit_places([&](const CodePlace& place) {
    auto frame = interpreter->describe(place);
    if (!frame) return true;
    const bool is_own = kind_of_python_file(frame->file) == PythonFile::own;
    std::error_code no_folder;
    if (is_own) frame->file = std::filesystem::absolute(frame->file, no_folder).lexically_normal();
    if (is_own || stack.size() < most_of_others) stack.push_back(std::move(*frame));
    return !is_own;
  });
  return stack;
}

std::uint64_t python_call_key() {
  std::uint64_t key = 0;
  visit_places([&](const CodePlace& place) {
    const KnownPlace& entry = known(*interpreter, place);
    if (entry.key != 0) key = mixed_into(key, entry.key);
    return !entry.is_own;
  });
  return key;
}

}  // namespace coalesce
