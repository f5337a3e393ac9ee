#include "binary/scout_image.hpp"

#include <elf.h>

#include "binary/cubin_links.hpp"
#include "binary/machine_word.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

// Edits a copy at the places that views into the original name.
struct ImageEditor {
  std::string_view original;
  std::string edited{original};

  char* twin_of(std::string_view part) { return edited.data() + (part.data() - original.data()); }

  template <class T>
  void write(std::string_view part, std::uint64_t offset, const T& value) {
    std::memcpy(twin_of(slice(part, offset, sizeof value, "a link")), &value, sizeof value);
  }

  template <class Change>
  void change_header(std::size_t section, Change change) {
    const std::uint64_t at =
        read_at<Elf64_Ehdr>(original, 0, "the ELF header").e_shoff + section * sizeof(Elf64_Shdr);
    auto header = read_at<Elf64_Shdr>(edited, at, "the ELF section table");
    change(header);
    write(original, at, header);
  }
};

// It still waits for what the instruction waited for, and nothing has to wait for it.
MachineWord without_effect(const MachineWord& word) {
  constexpr std::uint64_t always_nothing = 0x7918;
  constexpr std::uint64_t scheduling = 0x1ffffULL << 41U, sets_no_scoreboard = 0x3fULL << 46U;
  return {always_nothing, (word.high & scheduling) | sets_no_scoreboard};
}

// The target is in units of 4 bytes. From sm_90 on, its lowest 8 bits have a field of their own.
MachineWord with_target(MachineWord call, std::uint64_t address, unsigned architecture) {
  std::uint64_t target = address / 4;
  if (architecture >= 90) {
    call.low |= (target & 0xffU) << 16U;
    target >>= 8U;
  }
  return {call.low | target << 34U, call.high | target >> 30U};
}

std::uint64_t stand_in_for(std::string_view function, const StandIns& stand_ins) {
  if (function == "vprintf" || function == "free") return stand_ins.ignore;
  return function == "malloc" ? stand_ins.allocate : stand_ins.stop;
}

void link_to(std::uint64_t address, const FunctionLink& link, const Cubin& cubin, ImageEditor& editor) {
  constexpr std::uint32_t whole_address = 2;
  const std::string_view bytes = cubin.section(link.section);
  if (ELF64_R_TYPE(read_at<Elf64_Rel>(link.entry, 0, "a relocation").r_info) == whole_address)
    return editor.write(bytes, link.offset, address);
  const auto call = read_at<MachineWord>(bytes, link.offset, "a call");
  if (!link.section.starts_with(code_section_prefix) || !call.is_direct_call())
    throw InputError("it calls " + std::string(link.function) + " in an unknown way");
  editor.write(bytes, link.offset, with_target(call, address, cubin.architecture().number));
}

}  // namespace

std::string scout_image(std::string_view image, const StandIns& stand_ins) {
  const Cubin cubin(image);
  ImageEditor editor{image};
  // From the last to the first, since each entry that goes is replaced by its table's last.
  const std::vector<FunctionLink> links = function_links(cubin);
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    if (!link->is_import) continue;
    link_to(stand_in_for(link->function, stand_ins), *link, cubin, editor);
    editor.change_header(link->table, [&](Elf64_Shdr& table) {
      table.sh_size -= link->entry.size();
      std::memmove(editor.twin_of(link->entry), editor.edited.data() + table.sh_offset + table.sh_size,
                   link->entry.size());
    });
  }
  for (std::size_t index = 0; index < cubin.sections.size(); ++index) {
    const auto& [name, bytes] = cubin.sections[index];
    // From these the driver could make the code anew, without the edits.
    if (name.starts_with(".nv.capmerc.") || name.starts_with(".nv.merc."))
      editor.change_header(index, [](Elf64_Shdr& header) { header = {}; });
    if (!name.starts_with(code_section_prefix)) continue;
    std::uint64_t offset = 0;
    for (const MachineWord& word : records_in<MachineWord>(bytes)) {
      if (word.effect() == Effect::discard || word.effect() == Effect::unseen_write)
        editor.write(bytes, offset, without_effect(word));
      offset += sizeof word;
    }
  }
  return editor.edited;
}

}  // namespace coalesce
