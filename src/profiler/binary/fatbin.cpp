#include "binary/fatbin.hpp"

#include <fmt/format.h>

#include "binary/elf_file.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

// NVIDIA does not document the format. The tests hold this reading of it against cuobjdump's.
struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t entry_bytes;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint16_t minor;
  std::uint16_t major;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_bytes;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t decompressed_bytes;
};

constexpr std::string_view magic = "\x50\xED\x55\xBA";
constexpr std::uint16_t ptx_kind = 1, elf_kind = 2, lto_kind = 8;
constexpr std::uint64_t lz4_flag = 0x2000, zstd_flag = 0x8000, exact_flag = 0x100000, family_flag = 0x200000;

std::string_view take(std::string_view& bytes, std::uint64_t count, const char* what) {
  if (count > bytes.size()) {
    throw InputError(
        fmt::format("truncated or damaged: {} needs {} bytes, and {} are left", what, count, bytes.size()));
  }
  const auto taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class Header>
Header peek(std::string_view bytes, const char* what) {
  const auto header = read_at<Header>(take(bytes, sizeof(Header), what), 0, what);
  if (header.header_bytes < sizeof header) {
    throw InputError(fmt::format("damaged: {} claims to be {} bytes long", what, header.header_bytes));
  }
  return header;
}

std::optional<CodeImage> take_entry(std::string_view& entries) {
  const auto header = peek<EntryHeader>(entries, "a fatbin entry's header");
  const auto whole_header = take(entries, header.header_bytes, "a fatbin entry's header");
  auto payload = take(entries, header.payload_bytes, "a fatbin entry");

  CodeImage image{.architecture = {header.architecture}, .stored = payload, .bytes = payload.size()};
  switch (header.kind) {
    case ptx_kind: image.ptx_version = {header.major, header.minor}; break;
    case elf_kind: image.kind = CodeKind::machine_code; break;
    case lto_kind: image.kind = CodeKind::lto_ir; break;
    default: return std::nullopt;
  }
  if ((header.flags & exact_flag) != 0) image.architecture.scope = Architecture::Scope::exact;
  if ((header.flags & family_flag) != 0) image.architecture.scope = Architecture::Scope::family;
  if (header.name_offset < whole_header.size()) {
    image.source = whole_header.substr(header.name_offset, header.name_bytes);
  }
  if ((header.flags & (lz4_flag | zstd_flag)) != 0) {
    image.compression = (header.flags & zstd_flag) != 0 ? Compression::zstd : Compression::lz4;
    image.stored = take(payload, header.compressed_bytes, "a compressed fatbin entry");
    image.bytes = header.decompressed_bytes;
  }
  return image;
}

}  // namespace

bool is_fatbin(std::string_view bytes) { return bytes.starts_with(magic); }

void read_fatbins(std::string_view bytes, bool relocatable, std::vector<CodeImage>& images) {
  // The linker pads between the fatbins of different objects.
  for (std::size_t start = 0; (start = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
    bytes.remove_prefix(start);
    if (!is_fatbin(bytes)) throw InputError("damaged: its device code does not start like a fatbin");
    const auto header = peek<ContainerHeader>(bytes, "a fatbin's header");
    take(bytes, header.header_bytes, "a fatbin's header");
    const std::size_t unit = images.empty() ? 0 : images.back().unit + 1;
    for (auto entries = take(bytes, header.entry_bytes, "a fatbin"); !entries.empty();) {
      if (auto image = take_entry(entries)) {
        image->unit = unit;
        image->relocatable = relocatable;
        images.push_back(*image);
      }
    }
  }
}

}  // namespace coalesce
