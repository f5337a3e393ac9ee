#include "binary/line_table.hpp"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "recording/input_error.hpp"

namespace coalesce {

class LineTable::Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position) { position_ = position; }
  bool at_end() const { return position_ >= bytes_.size(); }

  std::uint64_t fixed(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size; ++i) {
      if (at_end()) throw InputError("the line table is cut short");
      value |= std::uint64_t{static_cast<unsigned char>(bytes_[position_++])} << (8 * i);
    }
    return value;
  }

  std::int64_t signed_byte() { return static_cast<std::int8_t>(fixed(1)); }

  // Seven bits a byte, the lowest first. A byte's top bit says that more follow, and the next is the sign.
  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7fU) << shift;
      if ((byte & 0x80U) != 0) continue;
      return is_signed && (byte & 0x40U) != 0 && shift < 57 ? value | ~0ULL << (shift + 7) : value;
    }
    throw InputError("the line table has a malformed number");
  }

  std::string text() {
    std::string result;
    while (const auto c = static_cast<char>(fixed(1))) result += c;
    return result;
  }

 private:
  std::string_view bytes_;
  std::uint64_t position_ = 0;
};

LineTable::LineTable(const Cubin& cubin) : callees_(callees_in(cubin)) {
  Relocations relocations;
  const std::string_view symbols = cubin.section(".symtab");
  const auto add = [&](const auto& entry, std::uint64_t addend) {
    const auto symbol =
        read_at<Elf64_Sym>(symbols, ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym), "a symbol");
    if (symbol.st_shndx < cubin.sections.size())
      relocations[entry.r_offset] = {cubin.sections[symbol.st_shndx].name, symbol.st_value + addend};
  };
  for (const auto& entry : records_in<Elf64_Rela>(cubin.section(".rela.debug_line")))
    add(entry, entry.r_addend);
  for (const auto& entry : records_in<Elf64_Rel>(cubin.section(".rel.debug_line"))) add(entry, 0);
  for (Reader reader(cubin.section(".debug_line")); !reader.at_end();) read_unit(reader, relocations);
}

void LineTable::read_files(Reader& reader) {
  std::vector<std::filesystem::path> folders(1);
  for (std::string name = reader.text(); !name.empty(); name = reader.text()) folders.emplace_back(name);
  for (std::string name = reader.text(); !name.empty(); name = reader.text()) {
    const std::uint64_t folder = reader.leb128();
    files_.push_back(folder < folders.size() ? (folders[folder] / name).string() : name);
    reader.leb128();  // the time of modification, which any copy or checkout changes
    if (const std::uint64_t size = reader.leb128()) file_sizes_[files_.back()] = size;
  }
}

void LineTable::read_unit(Reader& reader, const Relocations& relocations) {
  constexpr unsigned inlined_call = 0x90;
  const std::uint64_t length = reader.fixed(4);
  const std::uint64_t end = reader.position() + length;
  const std::uint64_t version = reader.fixed(2);
  if (version < 2 || version > 4) throw InputError("the line table is in DWARF " + std::to_string(version));
  const std::uint64_t header_length = reader.fixed(4);
  const std::uint64_t program = reader.position() + header_length;
  const std::uint64_t address_unit = reader.fixed(1);
  reader.fixed(version == 4 ? 2 : 1);  // operations per instruction, and whether rows start as statements
  const std::int64_t line_base = reader.signed_byte();
  const std::uint64_t line_range = std::max<std::uint64_t>(reader.fixed(1), 1);
  std::vector<std::uint64_t> operand_counts(reader.fixed(1));
  for (std::size_t i = 1; i < operand_counts.size(); ++i) operand_counts[i] = reader.fixed(1);
  const auto first_file = static_cast<std::uint32_t>(files_.size());
  read_files(reader);

  const Row initial{.file = first_file, .line = 1};
  Row row = initial;
  std::vector<Row> rows;
  std::string function;
  for (reader.seek(program); reader.position() < end;) {
    const std::uint64_t opcode = reader.fixed(1);
    if (opcode >= operand_counts.size()) {
      // A special opcode packs a step in address and one in line.
      const std::uint64_t step = opcode - operand_counts.size();
      row.address += step / line_range * address_unit;
      row.line += line_base + step % line_range;
      rows.push_back(row);
    } else if (opcode == 0) {
      const std::uint64_t size = reader.leb128();
      const std::uint64_t next = reader.position() + std::min(size, length);
      const std::uint64_t extended = reader.fixed(1);
      if (extended == inlined_call) row.inlined_at = reader.leb128();
      if (const auto target = relocations.find(reader.position());
          extended == DW_LNE_set_address && target != relocations.end()) {
        const std::string_view name = target->second.section;
        function = name.substr(std::min(name.size(), code_section_prefix.size()));
        row.address = target->second.offset + reader.fixed(8);
      }
      if (extended == DW_LNE_end_sequence) {
        rows.push_back(row);
        sequences_.emplace(std::exchange(function, ""), std::exchange(rows, {}));
        row = initial;
      }
      reader.seek(next);
    } else {
      switch (opcode) {
        case DW_LNS_copy: rows.push_back(row); break;
        case DW_LNS_advance_pc: row.address += reader.leb128() * address_unit; break;
        case DW_LNS_advance_line: row.line += reader.leb128(true); break;
        case DW_LNS_set_file: row.file = first_file + reader.leb128() - 1; break;
        case DW_LNS_const_add_pc:
          row.address += (255 - operand_counts.size()) / line_range * address_unit;
          break;
        case DW_LNS_fixed_advance_pc: row.address += reader.fixed(2); break;
        default:
          for (std::uint64_t i = 0; i < operand_counts[opcode]; ++i) reader.leb128();
      }
    }
  }
  reader.seek(end);
}

std::vector<SourceLocation> LineTable::lines_at(const std::string& kernel, std::uint64_t offset) const {
  const auto callee =
      std::ranges::find_if(callees_, [&](const Callee& each) { return offset - each.offset < each.bytes; });
  const bool is_in_callee = callee != callees_.end();
  if (is_in_callee) offset -= callee->offset;
  std::vector<SourceLocation> chain;
  for (auto [entry, end] = sequences_.equal_range(is_in_callee ? callee->symbol : kernel);
       entry != end && chain.empty(); ++entry) {
    const std::vector<Row>& rows = entry->second;
    // The last row marks the end, and of several rows at one address the last is the innermost.
    auto number =
        static_cast<std::uint64_t>(std::ranges::upper_bound(rows, offset, {}, &Row::address) - rows.begin());
    if (number == rows.size()) continue;
    while (number > 0) {
      const Row& row = rows[number - 1];
      if (row.file < files_.size() && row.line > 0) chain.push_back({files_[row.file], row.line});
      number = row.inlined_at < number ? row.inlined_at : 0;
    }
  }
  return chain;
}

}  // namespace coalesce
