#include "recording/demangle.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace coalesce {
namespace {

int nesting_change(char c) {
  if (c == '<' || c == '(' || c == '{' || c == '[') return 1;
  return c == '>' || c == ')' || c == '}' || c == ']' ? -1 : 0;
}

// Removes the bracketed group that `text` ends with, and returns it.
std::string_view take_last_group(std::string_view& text) {
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    depth += nesting_change(text[i]);
    if (depth != 0) continue;
    const std::string_view group = text.substr(i);
    text = text.substr(0, i);
    return group;
  }
  return {};
}

// Splits at each `separator` that is outside all brackets.
std::vector<std::string> split_outside_brackets(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += nesting_change(text[i]);
    if (depth != 0 || i < start || !text.substr(i).starts_with(separator)) continue;
    parts.emplace_back(text.substr(start, i - start));
    start = i + separator.size();
  }
  parts.emplace_back(text.substr(start));
  return parts;
}

// The demangler gives up on some expressions, and on very long names. The function's own name comes first.
std::string bare_name(const std::string& symbol, std::size_t start) {
  std::size_t at = symbol.find_first_not_of("NL", start + 2);
  const bool is_nested = symbol[start + 2] == 'N';
  std::string name;
  while (at < symbol.size() && std::isdigit(static_cast<unsigned char>(symbol[at])) != 0 &&
         (is_nested || name.empty())) {
    char* end = nullptr;
    const std::size_t length = std::min<std::size_t>(std::strtoul(&symbol[at], &end, 10), symbol.size());
    at = static_cast<std::size_t>(end - symbol.data());
    name += (name.empty() ? "" : "::") + symbol.substr(at, length);
    at += length;
  }
  return name.empty() || at > symbol.size() ? symbol : name + "<" + symbol.substr(at) + ">";
}

}  // namespace

std::string demangle(const std::string& symbol) {
  // With -rdc, a static kernel's name follows a prefix that names its file.
  const std::size_t start = symbol.starts_with("__nv_static_") ? symbol.find("__Z") + 1 : 0;
  // Without this check, a C kernel called "f" would come out as "float".
  if (symbol.compare(start, 2, "_Z") != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str() + start, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : bare_name(symbol, start);
}

Signature split_signature(const std::string& demangled) {
  std::string_view rest = demangled;
  Signature signature;
  if (rest.ends_with(')')) {
    const std::string_view list = take_last_group(rest);
    if (list.size() > 2) signature.parameters = split_outside_brackets(list.substr(1, list.size() - 2), ", ");
  }
  if (rest.ends_with('>')) signature.template_arguments = take_last_group(rest);
  // A template's name begins with its result type, which may be an enable_if.
  const std::string qualified = split_outside_brackets(rest, " ").back();
  signature.function = split_outside_brackets(qualified, "::").back();
  signature.scope = qualified.substr(0, qualified.size() - signature.function.size());
  return signature;
}

}  // namespace coalesce
