#include "check/core/code_page.hpp"

#include <iconv.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <memory>

#include "check/core/finding.hpp"

namespace check {
namespace {

// No code page has this as a second byte.
constexpr char stand_in = '\x7F';

using Decoder = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

Decoder decoder_for(const std::string& code_page) {
  const iconv_t opened = iconv_open("UTF-32LE", code_page.c_str());
  return {opened == reinterpret_cast<iconv_t>(-1) ? nullptr : opened, iconv_close};
}

}  // namespace

std::string code_page_named(std::string_view name) {
  const std::string lower = llvm::StringRef(name).ltrim('.').lower();
  const bool is_number = !lower.empty() && llvm::all_of(lower, llvm::isDigit);
  // To MSVC these names mean Windows' supersets.
  std::string code_page = llvm::StringSwitch<std::string>(lower)
                              .Case("65001", "UTF-8")
                              .Case("54936", "GB18030")
                              .Case("gb2312", "CP936")
                              .Case("shift_jis", "CP932")
                              .Case("shift-jis", "CP932")
                              .Case("big5", "CP950")
                              .Case("ks_c_5601-1987", "CP949")
                              .Default(is_number ? "CP" + lower : llvm::StringRef(lower).upper());
  if (lower.empty() || !decoder_for(code_page))
    throw InputError("'" + std::string(name) + "' is not a code page such as 932, gbk, big5 or utf-8");
  return code_page;
}

std::string hide_false_backslashes(std::string_view bytes, const std::string& code_page) {
  std::string text(bytes);
  const Decoder decoder = decoder_for(code_page);
  if (!decoder) throw InputError("this system's iconv lacks the code page " + code_page);
  char* next = text.data();
  for (std::size_t left = text.size(); left != 0;) {
    char* const first = next;
    // With room for one character, iconv stops where the next begins.
    std::array<char, 4> character{};
    char* out = character.data();
    std::size_t room = character.size();
    iconv(decoder.get(), &next, &left, &out, &room);
    if (next == first) {  // MSVC only warns of a byte that the code page lacks
      ++next;
      --left;
    } else if (next - first > 1 && next[-1] == '\\') {
      next[-1] = stand_in;
    }
  }
  return text;
}

std::string restore_false_backslashes(std::string_view text) {
  std::string bytes(text);
  for (std::size_t i = 1; i < bytes.size(); ++i) {
    if (bytes[i] == stand_in && (bytes[i - 1] & 0x80) != 0) bytes[i] = '\\';
  }
  return bytes;
}

}  // namespace check
