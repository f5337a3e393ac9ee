#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "binary/callees.hpp"
#include "recording/access_profile.hpp"

namespace coalesce {

// A cubin's DWARF line table, with NVIDIA's extension for inlining. libdw cannot serve: it leaves every
// kernel at address 0, and mixes up the inlined-at lines when there are several.
class LineTable {
 public:
  explicit LineTable(const Cubin& cubin);  // throws InputError

  // The innermost inlined function first; empty if the instruction has no line. The offset may be a
  // callee's.
  std::vector<SourceLocation> lines_at(const std::string& kernel, std::uint64_t offset) const;

  // Each source file's size when it was compiled, where that was noted.
  const std::map<std::string, std::uint64_t>& file_sizes() const { return file_sizes_; }

 private:
  struct Row {
    std::uint64_t address = 0;
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint64_t inlined_at = 0;  // a row of the same sequence, from 1
  };

  // An address in a function's section.
  struct CodeAddress {
    std::string_view section;
    std::uint64_t offset = 0;
  };
  using Relocations = std::map<std::uint64_t, CodeAddress>;  // by their offset in the table

  class Reader;
  void read_unit(Reader& reader, const Relocations& relocations);
  void read_files(Reader& reader);

  std::vector<Callee> callees_;
  std::vector<std::string> files_;
  std::map<std::string, std::uint64_t> file_sizes_;
  std::multimap<std::string, std::vector<Row>> sequences_;  // by the function whose section they cover
};

}  // namespace coalesce
