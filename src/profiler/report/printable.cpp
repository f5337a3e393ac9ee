#include "report/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>

namespace coalesce {
namespace {

struct Character {
  char32_t code = 0;  // 0 for a malformed byte
  std::size_t bytes = 1;
};

Character first_character(std::string_view text) {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  char32_t code = 0;
  const char* read = nullptr;
  char32_t* written = nullptr;
  utf8.in(state, text.data(), text.data() + text.size(), read, &code, &code + 1, written);
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return written == &code || is_surrogate ? Character{}
                                          : Character{code, static_cast<std::size_t>(read - text.data())};
}

bool is_control(char32_t code) {
  const bool sets_direction = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return (code < 0x20 && code != '\n') || (code >= 0x7F && code < 0xA0) || sets_direction;
}

// fmt knows which characters are wide, and shows it by how much it pads them.
std::size_t columns_of(std::string_view character) {
  return character.size() < 3 ? 1 : 2 - (fmt::formatted_size("{:2}", character) - character.size());
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const Character character = first_character(text);
    if (character.code == '\t') {
      out += ' ';
    } else if (!text.starts_with("\r\n")) {
      out += is_control(character.code) ? "\xEF\xBF\xBD" : text.substr(0, character.bytes);
    }
    text.remove_prefix(character.bytes);
  }
  return out;
}

std::string printable_line(std::string_view text) {
  std::string out = printable(text);
  std::ranges::replace(out, '\n', ' ');
  return out;
}

std::size_t display_width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const std::size_t bytes = first_character(text).bytes;
    columns += columns_of(text.substr(0, bytes));
    text.remove_prefix(bytes);
  }
  return columns;
}

std::size_t bytes_within(std::string_view text, std::size_t columns) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < text.size();) {
    const std::size_t bytes = first_character(text.substr(end)).bytes;
    used += columns_of(text.substr(end, bytes));
    if (used > columns) break;
    end += bytes;
  }
  return end;
}

std::string shortened(const std::string& text, std::size_t columns) {
  if (bytes_within(text, columns) == text.size()) return text;
  return text.substr(0, bytes_within(text, columns - 3)) + "...";
}

}  // namespace coalesce
