#include "cli/output_file.hpp"

#include <algorithm>
#include <cctype>
#include <system_error>

#include "cli/process_identity.hpp"
#include "cli/terminal.hpp"
#include "common/files.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

Format format_of(const fs::path& file, std::span<const Format> choices) {
  std::string ending = file.extension();
  std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return std::tolower(c); });
  std::string known;
  for (const Format& format : choices) {
    if (ending == format.ending) return format;
    known.append(known.empty() ? "" : &format == &choices.back() ? " or " : ", ").append(format.ending);
  }
  throw InputError("-o " + file.string() + ": the name must end in " + known);
}

InputError write_error(const fs::path& file, const std::system_error& error) {
  const bool lacks_folder = error.code() == std::errc::no_such_file_or_directory;
  return InputError("cannot write " + file.string() + ": " +
                    (lacks_folder ? "its folder does not exist" : error.code().message()));
}

}  // namespace

OutputFile::OutputFile(const std::string& pattern, std::span<const Format> known)
    : path_(expand_placeholders(pattern)), format_(format_of(path_, known)) {
  try {
    common::try_writing(path_);
  } catch (const std::system_error& error) {
    throw write_error(path_, error);
  }
}

bool OutputFile::write(std::string_view content) const try {
  common::write_bytes(path_, content);
  return true;
} catch (const std::system_error& error) {
  complain(write_error(path_, error).what());
  return false;
}

}  // namespace coalesce
