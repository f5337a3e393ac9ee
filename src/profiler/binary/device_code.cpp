#include "binary/device_code.hpp"

#include "binary/cubin.hpp"
#include "binary/fatbin.hpp"
#include "binary/ptx_header.hpp"
#include "binary/ptx_lexer.hpp"

namespace coalesce {
namespace {

void add_elf(std::string_view bytes, std::vector<CodeImage>& images) {
  const ElfFile elf = read_elf(bytes);
  if (elf.is_cubin) {
    images.push_back({.kind = CodeKind::machine_code,
                      .architecture = Cubin(bytes).architecture(),
                      .unit = images.empty() ? 0 : images.back().unit + 1,
                      .stored = bytes,
                      .bytes = bytes.size()});
    return;
  }
  for (const ElfSection& section : elf.sections) {
    const bool relocatable = section.name == "__nv_relfatbin";
    if (relocatable || section.name == ".nv_fatbin") read_fatbins(section.bytes, relocatable, images);
  }
}

}  // namespace

std::vector<CodeImage> find_device_code(std::string_view bytes) {
  std::vector<CodeImage> images;
  if (is_elf(bytes)) {
    add_elf(bytes, images);
  } else if (is_archive(bytes)) {
    for (const std::string_view member : archive_members(bytes)) {
      if (is_elf(member)) add_elf(member, images);
    }
  } else if (is_fatbin(bytes)) {
    read_fatbins(bytes, false, images);
  } else if (const auto header = read_ptx_header(bytes)) {
    images.push_back({.architecture = header->target,
                      .ptx_version = header->version,
                      .stored = without_byte_order_mark(bytes),
                      .bytes = bytes.size()});
  } else if (bytes.starts_with("!<thin>")) {
    throw InputError(
        "this is a thin archive, which only lists its objects; name one, or what they are linked into");
  } else if (bytes.starts_with("#!")) {
    throw InputError("this is a script; name the program or library that holds the kernels");
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("this is UTF-16 text; PTX must be saved as ASCII or UTF-8");
  } else {
    throw InputError("this is not an ELF executable, library or object, nor a fatbin, a cubin or PTX");
  }
  return images;
}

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

bool is_library(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return name.ends_with(".so") || name.find(".so.") != std::string::npos || name.ends_with(".a");
}

std::optional<unsigned> parse_gpu(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const auto architecture = common::parse_architecture(text)) return architecture->number;
  throw InputError("--gpu " + text + ": expected a compute capability, such as sm_90");
}

DeviceCode::DeviceCode(const std::filesystem::path& path)
    : file_(path), images_(naming_file(path, [&] { return find_device_code(file_.bytes()); })) {}

}  // namespace coalesce
