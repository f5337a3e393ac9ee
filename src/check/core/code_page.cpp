#include "check/core/code_page.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <array>

#include "check/core/finding.hpp"
#include "check/core/source_text.hpp"

#if defined(_WIN32)
#include <windows.h>
#else
#include <iconv.h>
#endif

namespace check {
namespace {

// No code page has this as a second byte.
constexpr char stand_in = '\x7F';

#if defined(_WIN32)
class Decoder {
 public:
  explicit Decoder(const std::string& code_page)
      : number_(code_page == "UTF-8"     ? CP_UTF8
                : code_page == "GB18030" ? 54936
                                         : number_matching("^(CP|WINDOWS-)([0-9]+)$", code_page)) {}

  bool exists() const { return number_ != 0 && IsValidCodePage(number_) != 0; }
  // In bytes; 0 if the text starts with no character of the code page.
  std::size_t first_character(std::string_view text) const {
    for (int length = 1; length <= 4 && length <= std::ssize(text); ++length) {
      if (MultiByteToWideChar(number_, MB_ERR_INVALID_CHARS, text.data(), length, nullptr, 0) != 0)
        return static_cast<std::size_t>(length);
    }
    return 0;
  }

 private:
  UINT number_;
};
#else
class Decoder {
 public:
  explicit Decoder(const std::string& code_page) : state_(iconv_open("UTF-32LE", code_page.c_str())) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() {
    if (exists()) iconv_close(state_);
  }

  bool exists() const { return state_ != reinterpret_cast<iconv_t>(-1); }
  // In bytes; 0 if the text starts with no character of the code page.
  std::size_t first_character(std::string_view text) const {
    char* next = const_cast<char*>(text.data());
    std::size_t left = text.size();
    // With room for one character, iconv stops where the next begins.
    std::array<char, 4> character{};
    char* out = character.data();
    std::size_t room = character.size();
    iconv(state_, &next, &left, &out, &room);
    return text.size() - left;
  }

 private:
  iconv_t state_;
};
#endif

}  // namespace

std::string code_page_named(std::string_view name) {
  const std::string lower = llvm::StringRef(name).ltrim('.').lower();
  const bool is_number = !lower.empty() && llvm::all_of(lower, llvm::isDigit);
  // To MSVC these names mean Windows' supersets.
  std::string code_page = llvm::StringSwitch<std::string>(lower)
                              .Case("65001", "UTF-8")
                              .Case("54936", "GB18030")
                              .Case("gb2312", "CP936")
                              .Case("gbk", "CP936")
                              .Case("shift_jis", "CP932")
                              .Case("shift-jis", "CP932")
                              .Case("big5", "CP950")
                              .Case("ks_c_5601-1987", "CP949")
                              .Default(is_number ? "CP" + lower : llvm::StringRef(lower).upper());
  if (lower.empty() || !Decoder(code_page).exists())
    throw InputError("'" + std::string(name) + "' is not a code page such as 932, gbk, big5 or utf-8");
  return code_page;
}

std::string hide_false_backslashes(std::string_view bytes, const std::string& code_page) {
  std::string text(bytes);
  const Decoder decoder(code_page);
  if (!decoder.exists()) throw InputError("this system lacks the code page " + code_page);
  for (std::size_t at = 0; at < bytes.size();) {
    // MSVC only warns of a byte that the code page lacks.
    const std::size_t length =
        (bytes[at] & 0x80) == 0 ? 1 : std::max<std::size_t>(decoder.first_character(bytes.substr(at)), 1);
    at += length;
    if (length > 1 && bytes[at - 1] == '\\') text[at - 1] = stand_in;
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
