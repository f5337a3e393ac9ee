// Everything that `targets` does with a file's bytes, and the decoding of every image in it.
#include <cstdint>

#include "binary/device_code.hpp"
#include "binary/elf_file.hpp"
#include "binary/machine_accesses.hpp"
#include "recording/input_error.hpp"
#include "targets/targets_report.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace coalesce;
  try {
    const auto images = find_device_code({reinterpret_cast<const char*>(data), size});
    report_targets("libinput.so", images, {{90, 13000, "GPU"}, {120}}, std::nullopt);
    for (const CodeImage& image : images) {
      std::string buffer;
      const auto contents = contents_of(image, buffer);
      if (image.kind != CodeKind::machine_code) continue;
      AccessWidths widths;
      for (const ElfSection& section : read_elf(contents).sections)
        count_machine_accesses(section.bytes, widths);
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
