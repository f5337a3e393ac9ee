#include "check/input/units.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "check/core/code_page.hpp"
#include "check/core/finding.hpp"
#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"
#include "check/input/command_line.hpp"
#include "check/input/toolchain.hpp"
#include "check/input/visual_studio.hpp"

namespace check {
namespace {

using llvm::StringRef;

using Entry = CompiledFile;

bool has_extension(StringRef file, std::initializer_list<StringRef> extensions) {
  return llvm::is_contained(extensions, llvm::sys::path::extension(file).lower());
}

bool is_header(StringRef file) {
  return has_extension(file, {".h", ".hpp", ".hh", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".cuh"});
}

bool is_other_language(StringRef file) {
  return has_extension(file, {".s",   ".asm", ".rc", ".f",  ".for",   ".f77",    ".f90",  ".f95",
                              ".f03", ".f08", ".m",  ".mm", ".swift", ".hip",    ".ispc", ".ptx",
                              ".o",   ".obj", ".a",  ".so", ".cubin", ".fatbin", ".ii"});
}

// bear also records the steps that nvcc runs.
bool is_step_of_nvcc(const Entry& entry) {
  return llvm::sys::path::filename(entry.file).starts_with("tmpxft_") ||
         llvm::is_contained(entry.command.arguments, "-D__NVCC__");
}

Language language_of(StringRef file, bool headers_are_cuda) {
  if (has_extension(file, {".cu", ".cuh"}) || (headers_are_cuda && is_header(file))) return Language::cuda;
  return file.ends_with(".c") ? Language::c : Language::cxx;
}

Entry read_entry(const llvm::json::Value& value, const std::string& database, std::size_t index) {
  const std::string entry_name = "'" + display_path(database) + "': entry " + std::to_string(index + 1);
  const llvm::json::Object* object = value.getAsObject();
  if (object == nullptr || !object->getString("file") || !object->getString("directory")) {
    throw InputError(entry_name + R"( needs "file" and "directory")");
  }
  std::vector<std::string> words;
  if (const llvm::json::Array* arguments = object->getArray("arguments")) {
    for (const llvm::json::Value& word : *arguments) words.push_back(word.getAsString().value_or("").str());
  } else if (const auto command = object->getString("command")) {
    words = split_command(command->str());
  }
  const auto is_launcher = [](StringRef word) {
    const StringRef name = llvm::sys::path::stem(word);
    return name == "ccache" || name == "sccache" || name == "distcc" || name == "icecc";
  };
  const auto compiler = llvm::find_if_not(words, is_launcher);
  if (compiler == words.end()) throw InputError(entry_name + R"( needs "command" or "arguments")");
  return {object->getString("file")->str(),
          {object->getString("directory")->str(), *compiler, {compiler + 1, words.end()}}};
}

// The file's path on the machine that wrote the entry, if that was Windows.
std::string windows_path_of(const Entry& entry) {
  if (has_drive_letter(entry.file)) return entry.file;
  return has_drive_letter(entry.command.directory) ? entry.command.directory + "/" + entry.file : "";
}

// Its own, the current one, and the parents of each up to the root of a checkout, the nearest first.
std::vector<std::string> folders_near(const std::string& database) {
  std::vector<std::string> folders{folder_of(database), full_path(".")};
  for (std::size_t i = 0; i < folders.size(); ++i) {
    std::string parent = folder_of(folders[i]);
    if (!parent.empty() && !llvm::sys::fs::exists(folders[i] + "/.git")) folders.push_back(std::move(parent));
  }
  return folders;
}

// Turns the paths of the entries into this machine's.
void find_files(std::vector<Entry>& entries, const std::string& database,
                const std::vector<std::string>& mappings) {
  PathMap paths;
  for (const std::string& mapping : mappings) paths.add(mapping);
  // A long path is the least likely to end like another file's.
  std::vector<std::string> files;
  files.reserve(entries.size());
  for (const Entry& entry : entries) files.push_back(windows_path_of(entry));
  std::ranges::stable_sort(files, std::greater(), &std::string::size);
  const std::vector<std::string> folders = folders_near(database);
  for (const std::string& file : files) paths.learn_from(file, folders);
  for (Entry& entry : entries) {
    const std::string theirs = windows_path_of(entry);
    const std::string file = paths.local(theirs.empty() ? entry.file : theirs);
    if (has_drive_letter(file) && !runs_on_windows) {
      throw InputError("'" + display_path(database) + "' was written on Windows, and '" + file +
                       "' was not found here; say where its folder is, as in --path-map " + folder_of(file) +
                       "=DIR");
    }
    entry.command.directory = full_path(paths.local(entry.command.directory), folder_of(database));
    entry.command.paths = paths;
    entry.file = full_path(file, entry.command.directory);
  }
}

std::vector<Entry> read_database(std::string path, const std::vector<std::string>& mappings) {
  path = full_path(path);
  if (llvm::sys::fs::is_directory(path)) path += "/compile_commands.json";
  if (!llvm::sys::fs::exists(path)) {
    throw InputError("there is no '" + display_path(path) +
                     "'; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  const llvm::json::Value database = read_json(path, "'" + display_path(path) + "' is not JSON: ");
  const llvm::json::Array* array = database.getAsArray();
  if (array == nullptr) throw InputError("'" + display_path(path) + "' is not a list of compile commands");
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < array->size(); ++i) {
    Entry entry = read_entry((*array)[i], path, i);
    if (!is_other_language(entry.file) && !is_step_of_nvcc(entry)) entries.push_back(std::move(entry));
  }
  if (entries.empty()) throw InputError("'" + display_path(path) + "' lists no C, C++ or CUDA file");
  find_files(entries, path, mappings);
  return entries;
}

const Entry& nearest(const std::vector<Entry>& entries, const std::string& file, Language language) {
  const auto closeness = [&](const Entry& entry) {
    const auto shared = std::mismatch(file.begin(), file.end(), entry.file.begin(), entry.file.end()).first;
    return std::pair(language_of(entry.file, false) == language, shared - file.begin());
  };
  return *std::max_element(entries.begin(), entries.end(),
                           [&](const Entry& a, const Entry& b) { return closeness(a) < closeness(b); });
}

}  // namespace

Units load_units(const Inputs& inputs, bool headers_are_cuda) {
  Units loaded;
  std::vector<Entry> entries;
  if (!inputs.build_directory.empty()) entries = read_database(inputs.build_directory, inputs.path_maps);
  std::vector<std::string> sources;
  for (const std::string& name : inputs.files) {
    if (llvm::sys::fs::is_directory(name)) {
      throw InputError("'" + name + "' is a directory; name its files, or give a build directory with -p");
    }
    if (has_extension(name, {".vcxproj", ".sln", ".slnx"})) {
      llvm::append_range(entries, read_visual_studio(full_path(name), inputs.configuration, loaded.unread));
    } else {
      sources.push_back(full_path(name));
    }
  }
  if (!inputs.configuration.empty() && sources.size() == inputs.files.size())
    throw InputError("--config needs a .vcxproj or .sln");

  const std::string code_page = inputs.source_charset.empty() ? "" : code_page_named(inputs.source_charset);
  std::set<Unit> known;
  const auto add = [&](const std::string& file, const Entry* entry) {
    const Language language = language_of(file, headers_are_cuda);
    Unit unit{.file = file, .language = language, .in_whole_build = sources.empty(), .code_page = code_page};
    if (entry != nullptr) apply_command(entry->command, unit);
    if (entry != nullptr && entry->file != file) unit.language = language;
    apply_command({full_path("."), "", inputs.flags}, unit);
    if (known.insert(unit).second) loaded.units.push_back(std::move(unit));
  };
  if (sources.empty()) {
    for (const Entry& entry : entries) add(entry.file, &entry);
  }
  for (const std::string& file : sources) {
    const auto lists_it = [&](const Entry& entry) { return entry.file == file; };
    for (const Entry& entry : llvm::make_filter_range(entries, lists_it)) add(file, &entry);
    if (llvm::none_of(entries, lists_it))
      add(file, entries.empty() ? nullptr : &nearest(entries, file, language_of(file, headers_are_cuda)));
  }
  return loaded;
}

}  // namespace check
