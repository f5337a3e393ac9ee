#include "check/flow/include_graph.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include "check/core/source_text.hpp"
#include "common/ownership.hpp"

namespace check {
namespace {

namespace fs = std::filesystem;

bool is_included_only(const fs::path& file) {
  return llvm::is_contained(
      {".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".tcc"},
      llvm::StringRef(file.extension().string()).lower());
}

std::vector<std::string> included_names(const std::string& file) {
  std::vector<std::string> names;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  const std::string text = buffer ? decoded((*buffer)->getBuffer()) : "";
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
    llvm::StringRef rest = llvm::StringRef(text).drop_front(++at).ltrim(" \t");
    if (!rest.consume_front("include")) continue;
    std::string name =
        rest.ltrim(" \t\"<").take_until([](char c) { return c == '"' || c == '>' || c == '\n'; }).str();
    std::ranges::replace(name, '\\', '/');
    names.push_back(name);
  }
  return names;
}

std::vector<fs::path> own_files_below(const fs::path& root) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (fs::recursive_directory_iterator
           entry(root, fs::directory_options::skip_permission_denied, unreadable),
       end;
       entry != end; entry.increment(unreadable)) {
    const fs::path& path = entry->path();
    if (entry->is_regular_file(unreadable)) {
      files.push_back(path);
    } else if (path.filename().string().starts_with('.') || common::is_made_elsewhere(path)) {
      entry.disable_recursion_pending();
    }
  }
  return files;
}

void add_reached(const IncludeGraph& graph, const std::string& file, std::set<std::string>& reached) {
  const auto next = graph.find(file);
  if (!reached.insert(file).second || next == graph.end()) return;
  for (const std::string& other : next->second) add_reached(graph, other, reached);
}

}  // namespace

bool is_compiled_alone(const fs::path& file) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".m", ".mm"},
                            llvm::StringRef(file.extension().string()).lower());
}

IncludeGraph read_include_graph(const fs::path& root) {
  // In lower case, as Windows finds them.
  std::multimap<std::string, std::string> by_name;
  for (const fs::path& path : own_files_below(root)) {
    if (is_compiled_alone(path) || is_included_only(path))
      by_name.emplace(llvm::StringRef(path.filename().string()).lower(), full_path(path.string()));
  }
  std::error_code unreadable;
  IncludeGraph graph;
  for (const auto& [own_name, file] : by_name) {
    std::set<std::string>& included = graph[file];
    for (const std::string& name : included_names(file)) {
      const fs::path beside = fs::path(file).parent_path() / name;
      if (fs::is_regular_file(beside, unreadable)) {
        included.insert(full_path(beside.string()));
        continue;
      }
      // Some -I could lead to any file whose path ends so.
      llvm::StringRef ending = name;
      while (ending.consume_front("../") || ending.consume_front("./")) continue;
      const std::string base = llvm::StringRef(fs::path(name).filename().string()).lower();
      for (auto [other, last] = by_name.equal_range(base); other != last; ++other) {
        if (llvm::StringRef(other->second).ends_with_insensitive("/" + ending.str()))
          included.insert(other->second);
      }
    }
  }
  return graph;
}

std::set<std::string> words_of_other_languages(const fs::path& root) {
  // Most scripts only plot results. One that calls C says so.
  static const std::multimap<std::string, llvm::StringRef> signs{
      {".f", ""},       {".for", ""},      {".f90", ""},        {".f95", ""},      {".f03", ""},
      {".f08", ""},     {".cuf", ""},      {".pyx", ""},        {".pxd", ""},      {".py", "ctypes"},
      {".py", "cffi"},  {".py", "cupy"},   {".py", "cuda"},     {".rs", "extern"}, {".go", "\"c\""},
      {".jl", "ccall"}, {".cs", "import"}, {".java", "native"}, {".zig", ""},      {".d", "extern"},
      {".lua", "ffi"},  {".r", ".c("},     {".swift", ""}};
  std::set<std::string> words;
  for (const fs::path& path : own_files_below(root)) {
    const auto kinds =
        llvm::make_range(signs.equal_range(llvm::StringRef(path.extension().string()).lower()));
    const auto buffer = kinds.empty() ? std::errc::not_supported : llvm::MemoryBuffer::getFile(path.string());
    std::string text = buffer ? (*buffer)->getBuffer().lower() : "";
    if (llvm::none_of(kinds, [&](const auto& kind) { return llvm::StringRef(text).contains(kind.second); }))
      continue;
    std::ranges::replace_if(text, [](char c) { return !llvm::isAlnum(c) && c != '_'; }, ' ');
    for (const llvm::StringRef word : llvm::split(text, ' ')) words.insert(word.str());
  }
  return words;
}

std::set<std::string> compiled_with(const IncludeGraph& includes, const std::string& file) {
  IncludeGraph includers;
  for (const auto& [includer, included] : includes) {
    for (const std::string& each : included) includers[each].insert(includer);
  }
  std::set<std::string> above, together;
  add_reached(includers, file, above);
  for (const std::string& each : above) add_reached(includes, each, together);
  return together;
}

}  // namespace check
