#include "check/core/source_text.hpp"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "check/core/finding.hpp"
#include "check/core/input_files.hpp"
#include "common/files.hpp"
#include "common/input_limits.hpp"
#include "common/number_in.hpp"

namespace check {

std::string read_file(const std::string& path) { return read_input(path, common::limits::source_mebibytes); }

bool is_utf16(llvm::StringRef bytes) { return llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}); }

std::string decoded(llvm::StringRef bytes) {
  std::string utf8;
  if (is_utf16(bytes) && llvm::convertUTF16ToUTF8String(llvm::ArrayRef(bytes.data(), bytes.size()), utf8))
    return utf8;
  bytes.consume_front("\xEF\xBB\xBF");
  return bytes.str();
}

void write_file(const std::string& path, std::string_view bytes) try {
  common::write_bytes(path, bytes);
} catch (const std::system_error& error) {
  throw InputError("cannot write '" + display_path(path) + "': " + error.code().message());
}

std::string full_path(const std::string& path, const std::string& directory) {
  const std::filesystem::path joined = std::filesystem::current_path() / directory / path;
  std::error_code missing;
  const std::filesystem::path real = std::filesystem::canonical(joined, missing);
  return (missing ? joined.lexically_normal() : real).generic_string();
}

std::string folder_of(std::string_view path) { return llvm::sys::path::parent_path(path).str(); }

bool is_inside(std::string_view path, std::string_view directory) {
  return !directory.empty() && path.size() > directory.size() && path.starts_with(directory) &&
         path[directory.size()] == '/';
}

std::string display_path(const std::string& path) {
  const std::string here = full_path(".");
  return is_inside(path, here) ? path.substr(here.size() + 1) : path;
}

std::string line_of(const Location& place) {
  return display_path(place.file) + ":" + std::to_string(place.line);
}

std::string as_utf8(std::string_view bytes) {
  return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
}

unsigned number_matching(llvm::StringRef pattern, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern).match(text, &groups) ? common::number_in<unsigned>(groups.back()).value_or(0)
                                                   : 0;
}

const std::vector<std::string>& SourceText::lines(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (!is_new) return entry->second;
  if (const auto buffer = llvm::MemoryBuffer::getFile(file)) {
    const std::string all = decoded((*buffer)->getBuffer());
    for (llvm::StringRef rest = all; !rest.empty();) {
      const llvm::StringRef text = rest.substr(0, rest.find_first_of("\r\n"));
      entry->second.push_back(text.str());
      rest = rest.drop_front(text.size());
      rest.consume_front("\r");
      rest.consume_front("\n");
    }
  }
  return entry->second;
}

std::string_view SourceText::line(const std::string& file, unsigned number) {
  const std::vector<std::string>& all = lines(file);
  return number >= 1 && number <= all.size() ? std::string_view(all[number - 1]) : std::string_view();
}

}  // namespace check
