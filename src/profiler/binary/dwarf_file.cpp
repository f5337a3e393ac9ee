#include "binary/dwarf_file.hpp"

namespace coalesce {
namespace {

// libdwfl's own search for separate debug files may go to the network.
constexpr Dwfl_Callbacks this_file_only{.find_debuginfo = [](auto...) { return -1; },
                                        .section_address = dwfl_offline_section_address};

int add_part(Dwfl_Module*, void**, const char*, Dwarf_Addr, Dwarf* dwarf, Dwarf_Addr, void* parts) {
  if (dwarf != nullptr) static_cast<std::vector<Dwarf*>*>(parts)->push_back(dwarf);
  return DWARF_CB_OK;
}

}  // namespace

// An object leaves the offsets of its names and files to the linker, and libdwfl fills them in.
DwarfFile::DwarfFile(const std::filesystem::path& path) : session_(dwfl_begin(&this_file_only), dwfl_end) {
  dwfl_report_offline(session_.get(), path.c_str(), path.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  dwfl_getdwarf(session_.get(), add_part, &parts_, 0);
}

}  // namespace coalesce
