#include "recording/text_file.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "common/input_limits.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

std::string from_utf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError("it is in UTF-16, which this system cannot convert; save it as UTF-8");
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  const int error = iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX ? errno : 0;
  iconv_close(converter);
  if (error == EINVAL) throw InputError("it is truncated: it ends in the middle of a UTF-16 character");
  if (error != 0) throw InputError("it starts as UTF-16 but does not go on as such");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& file, std::size_t most_mebibytes) {
  std::string bytes = common::read_input(file, most_mebibytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return from_utf16(std::move(bytes));
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace coalesce
