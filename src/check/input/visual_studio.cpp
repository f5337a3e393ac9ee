#include "check/input/visual_studio.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "check/input/msbuild.hpp"
#include "check/input/solution.hpp"

namespace check {
namespace {

using llvm::StringRef;

// Turns an evaluated project into commands of cl and nvcc.
class CommandWriter {
 public:
  CommandWriter(EvaluatedProject& project, const std::string& path, bool is_from_2010)
      : project_(project), folder_(folder_of(path)), is_from_2010_(is_from_2010) {}

  std::optional<CompiledFile> write(ProjectItem& item) {
    if (is_on(item.metadata, "excludedfrombuild", false)) return std::nullopt;
    text(item.path);
    words_.clear();
    add_compiler();
    const bool is_cuda = item.type == "cudacompile";
    if (is_cuda) {
      add_cuda(item.metadata);
    } else {
      add_cl(item.metadata);
    }
    add_folders(text(project_.properties, "includepath"), "-I");
    add_folders(text(project_.properties, "externalincludepath"), "-isystem");
    return CompiledFile{item.path.text,
                        {folder_,
                         is_cuda      ? "nvcc"
                         : is_clang() ? "clang-cl"
                                      : "cl",
                         words_,
                         {},
                         project_.cuda_version}};
  }

 private:
  bool is_clang() {
    const StringRef toolset = project_.properties["platformtoolset"].text;
    return toolset.contains_insensitive("clang") || toolset.contains_insensitive("llvm");
  }

  std::string text(NamedSettings& settings, const std::string& name) { return text(settings[name]); }

  std::string text(const Setting& setting) {
    project_.needs_solution |= llvm::any_of(setting.unknown, is_solution_folder);
    for (const std::string& reference : setting.unknown) {
      const bool is_property = StringRef(reference).find_first_of(".[@") == StringRef::npos;
      project_.unread.insert(reference + (is_property ? " has no value here; set it in the environment"
                                                      : " could not be evaluated"));
    }
    return setting.text;
  }

  bool is_on(NamedSettings& settings, const std::string& name, bool by_default) {
    const std::string value = StringRef(text(settings, name)).lower();
    return value.empty() ? by_default : value == "true";
  }

  void add_compiler() {
    const Setting& setting = project_.properties["platformtoolset"];
    // VS2010 wrote no toolset for its own.
    const std::string toolset = !project_.has_toolset_element && is_from_2010_ ? "v100" : setting.text;
    const unsigned version = version_of_toolset(StringRef(toolset).split('_').first.lower());
    if (version == 0)
      project_.unread.insert(
          (toolset.empty() ? "it names no toolset, so its compiler" : "the toolset '" + toolset + "'") +
          " is taken to be current MSVC");
    const std::string platform = StringRef(text(project_.properties, "platform")).lower();
    const bool x86 = platform == "win32" || platform == "x86";
    if (!x86 && platform != "x64") project_.unread.insert("the platform '" + platform + "' is read as x64");
    words_ = {x86 ? "--target=i686-pc-windows-msvc" : "--target=x86_64-pc-windows-msvc",
              fmt::format("-fmsc-version={}", version == 0 ? Msvc::current_version : version)};
  }

  void add_folders(const std::string& list, const char* flag) {
    for (const StringRef entry : entries_of(list)) {
      if (entry.contains(visual_studio_folder)) continue;
      const std::string folder = paths_.find(entry.trim('"').str(), folder_);
      if (llvm::sys::fs::is_directory(folder)) {
        words_.insert(words_.end(), {flag, folder});
      } else {
        project_.unread.insert("the include folder '" + entry.str() + "' was not found");
      }
    }
  }

  void add_each(const std::string& list, const std::string& flag) {
    for (const std::string& entry : entries_of(list)) words_.push_back(flag + entry);
  }

  void add_host_macros(NamedSettings& settings) {
    add_each(text(settings, "preprocessordefinitions"), "-D");
    add_each(text(settings, "undefinepreprocessordefinitions"), "-U");
    const std::string characters = text(project_.properties, "characterset");
    add_each(characters == "Unicode" ? "UNICODE;_UNICODE" : characters == "MultiByte" ? "_MBCS" : "", "-D");
    if (text(project_.properties, "configurationtype") == "DynamicLibrary") words_.emplace_back("-D_WINDLL");
    if (StringRef(text(settings, "runtimelibrary")).contains("Debug")) words_.emplace_back("-D_DEBUG");
  }

  void add_standard(NamedSettings& settings) {
    const std::string standard = text(settings, "languagestandard");
    if (standard.starts_with("stdcpp")) words_.push_back("-std:c++" + standard.substr(std::strlen("stdcpp")));
  }

  void add_cl(NamedSettings& settings) {
    add_folders(text(settings, "additionalincludedirectories"), "-I");
    add_host_macros(settings);
    add_standard(settings);
    add_each(text(settings, "forcedincludefiles"), "-FI");
    const std::string packing = text(settings, "structmemberalignment");
    if (!packing.empty() && llvm::isDigit(packing.front()))
      words_.push_back("-Zp" + StringRef(packing).take_while(llvm::isDigit).str());
    const std::string instructions = text(settings, "enableenhancedinstructionset");
    if (instructions.starts_with("AdvancedVectorExtensions"))
      words_.emplace_back(instructions.ends_with('s') ? "-arch:AVX" : "-arch:AVX2");
    const std::string language = text(settings, "compileas");
    if (language == "CompileAsC" || language == "CompileAsCpp")
      words_.emplace_back(language.ends_with('C') ? "-TC" : "-TP");
    if (is_on(settings, "openmpsupport", false)) words_.emplace_back("-openmp");
    llvm::append_range(words_, split_windows_command(text(settings, "additionaloptions")));
  }

  void add_cuda(NamedSettings& settings) {
    NamedSettings& host = project_.defaults["clcompile"];
    words_.insert(words_.end(), {"-x", "cu"});
    add_folders(text(settings, "include"), "-I");
    if (is_on(settings, "usehostinclude", true))
      add_folders(text(host, "additionalincludedirectories"), "-I");
    add_each(text(settings, "defines"), "-D");
    if (is_on(settings, "usehostdefines", true)) add_host_macros(host);
    add_each(text(settings, "codegeneration"), "-gencode=arch=");
    if (is_on(settings, "generaterelocatabledevicecode", false)) words_.emplace_back("-rdc=true");
    if (is_on(settings, "gpudebuginfo", is_on(project_.properties, "usedebuglibraries", false)))
      words_.emplace_back("-G");
    // nvcc's own -std, if the options have one, comes later and wins.
    if (text(host, "languagestandard") != "stdcpp14") add_standard(host);
    llvm::append_range(words_, split_windows_command(text(settings, "additionalcompileroptions")));
    llvm::append_range(words_, split_windows_command(text(settings, "additionaloptions")));
  }

  EvaluatedProject& project_;
  std::string folder_;
  bool is_from_2010_;
  WindowsPaths paths_;
  std::vector<std::string> words_;
};

// A project may choose its toolset by the Visual Studio that opens it. This takes the newest that it provides
// for, with VS2026 last.
EvaluatedProject evaluate_in_newest_studio(const std::string& path, const NamedSettings& given) {
  if (llvm::sys::Process::GetEnv("VisualStudioVersion")) return evaluate_project(path, given, {});
  const auto evaluate_in = [&](const char* version) {
    return evaluate_project(path, given, {{"visualstudioversion", {version}}});
  };
  for (const char* version : {"17.0", "16.0", "15.0", "14.0", "12.0", "11.0", "10.0", "18.0"}) {
    EvaluatedProject project = evaluate_in(version);
    if (!project.has_toolset_element || !project.properties["platformtoolset"].text.empty()) return project;
  }
  return evaluate_in("17.0");
}

// `solution` is empty if there is none.
void read_project(const std::string& path, const std::string& wanted, const std::string& solution,
                  std::vector<CompiledFile>& files, std::vector<Gap>& unread) {
  std::vector<std::string> offered;
  const pugi::xml_document document = read_xml(path);
  for (const pugi::xpath_node& entry : document.select_nodes("//ProjectConfiguration"))
    offered.emplace_back(entry.node().attribute("Include").value());
  const std::string chosen = choose_configuration(offered, wanted, path);
  const auto [configuration, platform] = StringRef(chosen).split('|');
  NamedSettings given{{"configuration", {configuration.str()}},
                      {"configurationname", {configuration.str()}},
                      {"platform", {platform.str()}},
                      {"platformname", {platform.str()}},
                      {"platformarchitecture", {platform.ends_with("64") ? "64" : "32"}},
                      {"defaultplatformtoolset", {"v143"}}};
  if (!solution.empty()) {
    given["solutiondir"] = {folder_of(solution) + "/"};
    given["solutionname"] = {llvm::sys::path::stem(solution).str()};
  } else if (const auto folder = llvm::sys::Process::GetEnv("SolutionDir")) {
    given["solutiondir"] = {full_path(*folder) + "/"};
  }
  EvaluatedProject project = evaluate_in_newest_studio(path, given);
  CommandWriter writer(project, path,
                       StringRef(document.document_element().attribute("ToolsVersion").value()) == "4.0");
  for (ProjectItem& item : project.items) {
    if (std::optional<CompiledFile> file = writer.write(item)) files.push_back(std::move(*file));
  }
  if (project.needs_solution) {
    throw InputError("'" + display_path(path) +
                     "' needs $(SolutionDir), and no solution above it lists it; "
                     "name the .sln in its place, or set SolutionDir in the environment");
  }
  for (const std::string& sentence : project.unread) unread.push_back({path, sentence});
}

}  // namespace

std::vector<CompiledFile> read_visual_studio(const std::string& path, const std::string& configuration,
                                             std::vector<Gap>& unread) {
  std::vector<CompiledFile> files;
  if (!is_solution(path)) {
    const bool folder_is_given = llvm::sys::Process::GetEnv("SolutionDir").has_value();
    read_project(path, configuration, folder_is_given ? "" : solution_of(path), files, unread);
  } else {
    for (const SolutionProject& project : projects_of(path, configuration)) {
      // A project that is missing, as in a submodule, fails like a missing source, and the others are
      // checked.
      if (llvm::sys::fs::exists(project.path)) {
        read_project(project.path, project.configuration, path, files, unread);
      } else {
        files.push_back({project.path, {folder_of(path), "cl"}});
      }
    }
  }
  if (files.empty())
    throw InputError("'" + display_path(path) + "' compiles no C, C++ or CUDA file in this configuration");
  return files;
}

}  // namespace check
