#include "check/core/source_text.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include "check/core/finding.hpp"

namespace check {

namespace fs = llvm::sys::fs;

std::string read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw InputError("cannot read '" + display_path(path) + "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void write_file(const std::string& path, std::string_view bytes) {
  const std::string failure = "cannot write '" + display_path(path) + "': ";
  const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path);
  if (permissions && (*permissions & fs::all_write) == 0) throw InputError(failure + "it is read-only");
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    out << bytes;
    return llvm::Error::success();
  });
  if (error) throw InputError(failure + llvm::errorToErrorCode(std::move(error)).message());
  if (!permissions || !fs::is_regular_file(path)) return;
  if (const std::error_code code = fs::setPermissions(path, *permissions)) {
    throw InputError(failure + code.message());
  }
}

std::string full_path(const std::string& path, const std::string& directory) {
  llvm::SmallString<256> joined;
  if (!llvm::sys::path::is_absolute(path)) {
    if (!directory.empty()) {
      joined = directory;
    } else if (const std::error_code code = fs::current_path(joined)) {
      throw InputError("cannot read the current directory: " + code.message());
    }
  }
  llvm::sys::path::append(joined, path);
  llvm::SmallString<256> real;
  if (!fs::real_path(joined, real)) return llvm::sys::path::convert_to_slash(real);
  llvm::sys::path::remove_dots(joined, true);
  return llvm::sys::path::convert_to_slash(joined);
}

bool is_inside(std::string_view path, std::string_view directory) {
  return !directory.empty() && path.size() > directory.size() && path.starts_with(directory) &&
         path[directory.size()] == '/';
}

std::string display_path(const std::string& path) {
  const std::string here = full_path(".");
  return is_inside(path, here) ? path.substr(here.size() + 1) : path;
}

std::string as_utf8(std::string_view bytes) {
  return llvm::json::isUTF8(bytes) ? std::string(bytes) : llvm::json::fixUTF8(bytes);
}

const std::vector<std::string>& SourceText::lines(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (!is_new) return entry->second;
  if (const auto buffer = llvm::MemoryBuffer::getFile(file)) {
    llvm::StringRef rest = (*buffer)->getBuffer();
    rest.consume_front("\xEF\xBB\xBF");
    while (!rest.empty()) {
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
