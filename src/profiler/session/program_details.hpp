#pragma once

#include <filesystem>
#include <map>

#include "binary/host_debug_info.hpp"
#include "binary/line_table.hpp"
#include "model/model.hpp"
#include "recording/journal_reader.hpp"

namespace coalesce {

// Adds to a recording what the program's files know: lines, types, source text and the model's addresses.
// A file that is missing or unreadable costs that detail alone.
class ProgramDetails {
 public:
  explicit ProgramDetails(Recording& recording) : recording_(recording) {}

  void add_lines(Kernel& kernel, const KernelOrigin& origin);
  void add_types(Kernel& kernel, const std::vector<HostFrame>& stack);
  // For a library's kernel, or one that runs a lambda: the library, and the user's call that led to it.
  void add_caller(Kernel& kernel, const std::vector<HostFrame>& stack);
  // `addresses` are the launch's return addresses in `file`, if it was launched.
  void add_parameter_types(Kernel& kernel, const std::string& file,
                           const std::vector<std::uint64_t>& addresses = {});

  // For each launch shape whose measured sectors the model reproduces.
  void add_model_profiles(Kernel& kernel, const std::vector<HostFrame>& stack);

  // False if it was no failure after all.
  bool add_advice(Failure& failure, const std::vector<HostFrame>& stack);

  // Last, once all lines are known: copies the functions that make the accesses, and no more. A file
  // counts as changed if its size is not the compiled one or, where that is unknown, if it is newer than
  // `program`.
  void add_source_text(const std::filesystem::path& program);

 private:
  HostDebugInfo& debug_info_of(const std::string& object);
  void note(const std::string& text);

  Recording& recording_;
  std::map<std::filesystem::path, std::optional<LineTable>> line_tables_;
  std::map<std::string, std::uint64_t> compiled_sizes_;
  std::map<std::string, HostDebugInfo> debug_infos_;
  std::map<std::string, std::optional<ProgramModel>> models_;
};

}  // namespace coalesce
