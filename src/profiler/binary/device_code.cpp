#include "binary/device_code.hpp"

#include <fmt/format.h>

#include "binary/elf_file.hpp"
#include "binary/fatbin.hpp"
#include "binary/ptx_header.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

// CUDA 12.8's cubin ABI (version 8) moved the architecture from the flags' first byte to their second, and
// the `a` from a flag into a record of .nv.compat.
Architecture architecture_of_cubin(const ElfFile& cubin) {
  constexpr std::uint32_t old_exact_flag = 0x800, exact_flag = 0x8;
  constexpr std::string_view exact_record("\x02\x09\x01\x00", 4);
  const bool is_old = cubin.abi_version < 8;
  bool is_exact = (cubin.flags & (is_old ? old_exact_flag : exact_flag)) != 0;
  for (const ElfSection& section : cubin.sections) {
    if (section.name == ".nv.compat" && section.bytes.starts_with(exact_record)) is_exact = true;
  }
  return {(is_old ? cubin.flags : cubin.flags >> 8U) & 0xFFU,
          is_exact ? Architecture::Scope::exact : Architecture::Scope::portable};
}

void add_elf(std::string_view bytes, std::vector<CodeImage>& images) {
  const ElfFile elf = read_elf(bytes);
  if (elf.is_cubin) {
    images.push_back({.kind = CodeKind::machine_code,
                      .architecture = architecture_of_cubin(elf),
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
  } else if (bytes.starts_with("#!")) {
    throw InputError("this is a script; name the program or library that holds the kernels");
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw InputError("this is UTF-16 text; PTX must be saved as ASCII or UTF-8");
  } else {
    throw InputError("this is not an ELF executable, library or object, nor a fatbin, a cubin or PTX");
  }
  return images;
}

bool is_library(const std::filesystem::path& file) {
  const std::string name = file.filename();
  return name.ends_with(".so") || name.find(".so.") != std::string::npos || name.ends_with(".a");
}

DeviceCode::DeviceCode(const std::filesystem::path& path) : file_(path) {
  try {
    images_ = find_device_code(file_.bytes());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace coalesce
