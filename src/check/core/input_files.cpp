#include "check/core/input_files.hpp"

#include "check/core/finding.hpp"
#include "check/core/source_text.hpp"
#include "common/input_limits.hpp"

namespace check {

void while_reading(const std::string& path, const std::function<void()>& step) try {
  step();
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error& error) {
  throw InputError("cannot read '" + display_path(path) + "': " + error.what());
}

std::string read_input(const std::string& path, std::size_t most_mebibytes) {
  std::string bytes;
  while_reading(path, [&] { bytes = common::read_input(path, most_mebibytes); });
  return bytes;
}

std::string read_text(const std::string& path, std::size_t most_mebibytes) {
  return decoded(read_input(path, most_mebibytes));
}

std::string read_json_text(const std::string& path) {
  std::string text = read_text(path, common::limits::checker_json.mebibytes);
  while_reading(path, [&] { common::require_json_within(text, common::limits::checker_json); });
  return text;
}

llvm::json::Value read_json(const std::string& path, const std::string& complaint) {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(as_utf8(read_json_text(path)));
  if (!value) throw InputError(complaint + llvm::toString(value.takeError()));
  return std::move(*value);
}

}  // namespace check
