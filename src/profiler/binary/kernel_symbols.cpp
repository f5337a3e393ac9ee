#include "binary/kernel_symbols.hpp"

#include "binary/elf_file.hpp"
#include "binary/ptx_lexer.hpp"

namespace coalesce {

std::set<std::string> kernel_symbols(std::span<const CodeImage> unit) {
  const auto any = [](Architecture) { return true; };
  std::set<std::string> symbols;
  std::string buffer;
  if (const CodeImage* cubin = newest_image(unit, CodeKind::machine_code, any)) {
    // Only a kernel has a constant bank for its parameters.
    constexpr std::string_view parameters = ".nv.constant0.";
    for (const ElfSection& section : read_elf(contents_of(*cubin, buffer)).sections) {
      if (section.name.starts_with(parameters)) symbols.emplace(section.name.substr(parameters.size()));
    }
  } else if (const CodeImage* ptx = newest_image(unit, CodeKind::ptx, any)) {
    for (PtxLexer lexer(contents_of(*ptx, buffer)); !lexer.peek().empty(); lexer.next()) {
      if (lexer.accept(".entry")) symbols.emplace(lexer.peek());
    }
  }
  return symbols;
}

}  // namespace coalesce
