#include "binary/device_code.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>
#include <set>
#include <sstream>

#include "binary/elf_file.hpp"
#include "binary/machine_accesses.hpp"
#include "binary/ptx_lexer.hpp"
#include "model/support.hpp"
#include "recording/input_error.hpp"

namespace coalesce::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string cuobjdump(const char* options, const std::filesystem::path& file) {
  return output_of(fmt::format("'{}' -all {} '{}' 2>/dev/null", CUOBJDUMP, options, file.string()));
}

std::vector<std::string> listed_by_us(const std::filesystem::path& file) {
  std::vector<std::string> entries;
  const DeviceCode code(file);
  for (const CodeImage& image : code.images()) {
    const char* kind = image.kind == CodeKind::ptx ? "ptx" : image.kind == CodeKind::lto_ir ? "nvvm" : "elf";
    entries.push_back(fmt::format("{} sm_{}", kind, image.architecture.digits()));
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<std::string> listed_by_cuobjdump(const std::filesystem::path& file) {
  std::vector<std::string> entries;
  std::istringstream words(cuobjdump("", file));
  for (std::string word, kind; words >> word;) {
    if (word == "Fatbin") words >> kind;
    if (word == "arch" && words >> word >> word) entries.push_back(fmt::format("{} {}", kind, word));
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<std::string_view> tokens_of(std::string_view ptx) {
  std::vector<std::string_view> tokens;
  for (PtxLexer lexer(ptx, ptx.find(".version")); !lexer.peek().empty();) tokens.push_back(lexer.next());
  return tokens;
}

class AgainstCuobjdump : public ::testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(CUOBJDUMP)) GTEST_SKIP() << "cuobjdump is not installed";
  }
};

TEST_F(AgainstCuobjdump, EveryKindOfFileListsTheSameCode) {
  for (const char* input :
       {"none.fatbin", "speed.fatbin", "balance.fatbin", "size.fatbin", "default.fatbin", "widths.fatbin",
        "sm_90a.fatbin", "family.fatbin", "sm_80.o", "lto.o", "tiny.a", "rdc.so", "patterns"}) {
    EXPECT_FALSE(listed_by_us(built_input(input)).empty()) << input;
    EXPECT_EQ(listed_by_us(built_input(input)), listed_by_cuobjdump(built_input(input))) << input;
  }
}

TEST_F(AgainstCuobjdump, EveryCompressionModeDecodesToTheSameCode) {
  const DeviceCode plain(built_input("none.fatbin"));
  std::set<Compression> seen;
  for (const std::string mode : {"none", "speed", "balance", "size", "default"}) {
    const DeviceCode code(built_input(mode + ".fatbin"));
    ASSERT_EQ(code.images().size(), 2U);
    for (std::size_t i = 0; i < 2; ++i) {
      std::string buffer, unused;
      const auto contents = contents_of(code.images()[i], buffer);
      seen.insert(code.images()[i].compression);
      if (code.images()[i].kind == CodeKind::ptx) {
        EXPECT_EQ(tokens_of(contents), tokens_of(cuobjdump("-ptx", built_input(mode + ".fatbin")))) << mode;
      } else {
        EXPECT_EQ(contents, contents_of(plain.images()[i], unused).substr(0, contents.size())) << mode;
      }
    }
  }
  EXPECT_EQ(seen, (std::set{Compression::none, Compression::lz4, Compression::zstd}));
}

TEST_F(AgainstCuobjdump, TheToolkitsDeviceRuntimeListsTheSameCode) {
  EXPECT_EQ(listed_by_us(DEVICE_RUNTIME), listed_by_cuobjdump(DEVICE_RUNTIME));
}

// Too slow for every run: ALIGNED_LIBRARIES names a folder, such as the toolkit's lib64.
TEST_F(AgainstCuobjdump, EveryLibraryInAFolderListsTheSameCode) {
  const char* const folder = std::getenv("ALIGNED_LIBRARIES");
  if (folder == nullptr) GTEST_SKIP() << "ALIGNED_LIBRARIES is not set";
  std::size_t libraries = 0, images = 0;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != ".so" && file.extension() != ".a") continue;
    const auto ours = listed_by_us(file);
    EXPECT_TRUE(ours == listed_by_cuobjdump(file)) << file;
    libraries += ours.empty() ? 0 : 1;
    images += ours.size();
  }
  fmt::print("{} images in {} libraries\n", images, libraries);
  EXPECT_GT(images, 0U);
}

AccessWidths widths_in_disassembly(const std::string& listing, MemorySpace space) {
  const char suffix_of_space = "GSL"[static_cast<int>(space)];
  AccessWidths widths;
  std::istringstream words(listing);
  for (std::string word; words >> word;) {
    const std::string opcode = word.substr(0, word.find('.'));
    const std::string with_space = opcode.size() == 2 ? opcode + 'G' : opcode;
    if (with_space != std::string("LD") + suffix_of_space &&
        with_space != std::string("ST") + suffix_of_space)
      continue;
    unsigned width = 4;
    for (const auto& [suffix, bytes] : {std::pair{".U8", 1U},
                                        {".S8", 1},
                                        {".U16", 2},
                                        {".S16", 2},
                                        {".64", 8},
                                        {".128", 16},
                                        {".256", 32}}) {
      if (word.find(suffix) != std::string::npos) width = bytes;
    }
    ++(opcode[0] == 'L' ? widths.loads : widths.stores)[width];
  }
  return widths;
}

TEST_F(AgainstCuobjdump, AccessWidthsAreDecodedForEveryArchitecture) {
  if (!std::filesystem::exists(NVDISASM)) GTEST_SKIP() << "nvdisasm is not installed";
  const DeviceCode code(built_input("widths.fatbin"));
  for (const CodeImage& image : code.images()) {
    if (image.kind != CodeKind::machine_code) continue;
    std::string buffer;
    const ElfFile cubin = read_elf(contents_of(image, buffer));
    const std::string listing =
        output_of(fmt::format("NVDISASM_PATH='{}' '{}' -sass -arch sm_{} '{}'",
                              std::filesystem::path(NVDISASM).parent_path().string(), CUOBJDUMP,
                              image.architecture.number, built_input("widths.fatbin").string()));
    EXPECT_TRUE(can_decode(image.architecture));
    for (const MemorySpace space : all_spaces) {
      AccessWidths ours;
      for (const ElfSection& section : cubin.sections) {
        if (section.name.starts_with(".text.")) count_machine_accesses(section.bytes, ours, space);
      }
      EXPECT_GE(ours.loads.size(), 5U);
      EXPECT_EQ(ours.loads, widths_in_disassembly(listing, space).loads) << image.architecture.digits();
      EXPECT_EQ(ours.stores, widths_in_disassembly(listing, space).stores) << image.architecture.digits();
    }
  }
}

TEST(Cubin, NamesItsArchitecture) {
  EXPECT_EQ(listed_by_us(built_input("sm_90a.cubin")), std::vector<std::string>{"elf sm_90a"});
}

TEST(Library, IsToldByItsFilesName) {
  for (const char* name : {"libx.so", "/lib/libx.so.13.0", "libx.a"}) EXPECT_TRUE(is_library(name)) << name;
  for (const char* name : {"/home/a.sorensen/app", "heat.solver"}) EXPECT_FALSE(is_library(name)) << name;
}

TEST(BadInput, TruncatedAtAnyLengthIsRefused) {
  for (const char* input : {"size.fatbin", "sm_80.o"}) {
    const std::string whole = read_file(built_input(input));
    for (std::size_t size = 0; size < whole.size(); size += size < 200 ? 1 : 97) {
      EXPECT_THROW(find_device_code(whole.substr(0, size)), InputError) << input << " at " << size;
    }
  }
  const std::string archive = read_file(built_input("tiny.a"));
  EXPECT_THAT([&] { find_device_code(archive.substr(0, archive.size() - 9)); },
              ThrowsMessage<InputError>(HasSubstr("truncated")));
}

TEST(BadInput, AnImpossibleSizeIsRefusedBeforeAllocating) {
  constexpr std::size_t first_entrys_size = 16 + 56;
  for (const char* input : {"size.fatbin", "speed.fatbin"}) {
    for (const auto& claim : {std::pair{1ULL << 50U, "the limit for one module"}, {1ULL << 29U, "damaged"}}) {
      std::string bytes = read_file(built_input(input)), buffer;
      std::memcpy(&bytes[first_entrys_size], &claim.first, sizeof claim.first);
      EXPECT_THAT([&] { contents_of(find_device_code(bytes).at(0), buffer); },
                  ThrowsMessage<InputError>(HasSubstr(claim.second)));
      EXPECT_TRUE(buffer.empty());
    }
  }
}

TEST(BadInput, OfAnotherKindIsNamed) {
  const auto refusal = [](const char* words) { return ThrowsMessage<InputError>(HasSubstr(words)); };
  EXPECT_THAT([] { DeviceCode(source_input("absent")); }, refusal("absent: No such file"));
  EXPECT_THAT([] { DeviceCode(source_input("")); }, refusal("it is a directory"));
  EXPECT_THAT([] { DeviceCode("/dev/zero"); }, refusal("not a regular file"));
  EXPECT_THAT([] { DeviceCode(source_input("tiny.cu")); }, refusal("tiny.cu: this is not an ELF"));
  EXPECT_THAT([] { find_device_code("#!/bin/sh\n"); }, refusal("a script"));
  EXPECT_THAT([] { find_device_code("!<thin>\n"); }, refusal("a thin archive"));
}

}  // namespace
}  // namespace coalesce::testing
