#include "check/input/visual_studio.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "check/input/msbuild.hpp"

namespace check {
namespace {

using llvm::StringRef;

// Release and x64 are preferred wherever `wanted` leaves the choice open.
std::string choose_configuration(const std::vector<std::string>& offered, StringRef wanted,
                                 const std::string& file) {
  std::vector<std::string> matching;
  for (const StringRef name : offered) {
    if (wanted.empty() || name.equals_insensitive(wanted) || name.split('|').first.equals_insensitive(wanted))
      matching.push_back(name.str());
  }
  if (offered.empty())
    throw InputError("'" + display_path(file) + "' lists no configuration of a C++ project");
  if (matching.empty())
    throw InputError(fmt::format("'{}' has no configuration '{}'; it has {}", display_path(file),
                                 wanted.str(), fmt::join(offered, ", ")));
  return *std::ranges::max_element(matching, {}, [](StringRef name) {
    return std::pair(name.ends_with_insensitive("|x64"), name.starts_with_insensitive("Release|"));
  });
}

// Turns an evaluated project into commands of cl and nvcc.
class CommandWriter {
 public:
  CommandWriter(EvaluatedProject& project, const std::string& path)
      : project_(project), folder_(folder_of(path)) {}

  std::optional<CompiledFile> write(ProjectItem& item) {
    if (is_on(item.metadata, "excludedfrombuild", false)) return std::nullopt;
    for (const std::string& reference : item.path.unknown)
      project_.unread.insert(reference + " has no value here; set it in the environment");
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
    return CompiledFile{item.path.text, {folder_, is_cuda ? "nvcc" : "cl", words_}};
  }

 private:
  std::string text(NamedSettings& settings, const std::string& name) {
    const Setting& setting = settings[name];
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
    const std::string toolset = setting.text.empty() && setting.unknown.empty() ? "v100" : setting.text;
    const unsigned version = version_of_toolset(StringRef(toolset).split('_').first.lower());
    if (version == 0) project_.unread.insert("the toolset '" + toolset + "' is taken to be current MSVC");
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
  WindowsPaths paths_;
  std::vector<std::string> words_;
};

void read_project(const std::string& path, const std::string& wanted, const std::string& solution,
                  std::vector<CompiledFile>& files, std::vector<Gap>& unread) {
  std::vector<std::string> offered;
  const pugi::xml_document document = read_xml(path);
  for (const pugi::xpath_node& entry : document.select_nodes("//ProjectConfiguration"))
    offered.emplace_back(entry.node().attribute("Include").value());
  const std::string chosen = choose_configuration(offered, wanted, path);
  const auto [configuration, platform] = StringRef(chosen).split('|');
  EvaluatedProject project =
      evaluate_project(path, {{"configuration", {configuration.str()}},
                              {"configurationname", {configuration.str()}},
                              {"platform", {platform.str()}},
                              {"platformname", {platform.str()}},
                              {"platformarchitecture", {platform.ends_with("64") ? "64" : "32"}},
                              {"defaultplatformtoolset", {"v143"}},
                              {"solutiondir", {folder_of(solution) + "/"}},
                              {"solutionname", {llvm::sys::path::stem(solution).str()}}});
  CommandWriter writer(project, path);
  for (ProjectItem& item : project.items) {
    if (std::optional<CompiledFile> file = writer.write(item)) files.push_back(std::move(*file));
  }
  for (const std::string& sentence : project.unread) unread.push_back({path, sentence});
}

struct SolutionProject {
  std::string path;
  std::string configuration;
};

// A solution has configurations of its own, and maps each to one of every project that it builds.
std::vector<SolutionProject> projects_of_solution(const std::string& path, const std::string& wanted) {
  static const llvm::Regex project(R"re(^Project\(.*\) *= *".*" *, *"(.*\.vcxproj)" *, *"(\{.*\})")re",
                                   llvm::Regex::IgnoreCase);
  static const llvm::Regex mapping(R"(^(\{[^}]*\})\.(.*)\.Build\.0 *= *(.*)$)");
  std::vector<std::pair<std::string, std::string>> names;  // path and identifier
  // By identifier and the solution's configuration.
  std::map<std::pair<std::string, std::string>, std::string> built;
  std::vector<std::string> offered;
  SourceText text;
  if (!StringRef(read_text(path)).contains("Solution File"))
    throw InputError("'" + display_path(path) + "' is not a Visual Studio solution");
  for (const StringRef line : text.lines(path)) {
    llvm::SmallVector<StringRef> parts;
    if (project.match(line.trim(), &parts)) names.emplace_back(parts[1], parts[2].upper());
    if (!mapping.match(line.trim(), &parts)) continue;
    built[{parts[1].upper(), parts[2].str()}] = parts[3];
    if (!llvm::is_contained(offered, parts[2])) offered.push_back(parts[2].str());
  }
  const std::string chosen = offered.empty() ? wanted : choose_configuration(offered, wanted, path);
  std::vector<SolutionProject> projects;
  for (const auto& [file, identifier] : names) {
    const auto own = built.find({identifier, chosen});
    if (own != built.end() || offered.empty())
      projects.push_back({file, offered.empty() ? wanted : own->second});
  }
  return projects;
}

std::vector<SolutionProject> projects_of_xml_solution(const std::string& path, const std::string& wanted) {
  std::vector<SolutionProject> projects;
  const pugi::xml_document document = read_xml(path);
  for (const pugi::xpath_node& entry : document.select_nodes("//Project")) {
    const StringRef file = entry.node().attribute("Path").value();
    if (file.ends_with_insensitive(".vcxproj")) projects.push_back({file.str(), wanted});
  }
  return projects;
}

}  // namespace

std::vector<CompiledFile> read_visual_studio(const std::string& path, const std::string& configuration,
                                             std::vector<Gap>& unread) {
  std::vector<SolutionProject> projects{{path, configuration}};
  if (StringRef(path).ends_with_insensitive(".sln")) projects = projects_of_solution(path, configuration);
  if (StringRef(path).ends_with_insensitive(".slnx"))
    projects = projects_of_xml_solution(path, configuration);
  std::vector<CompiledFile> files;
  WindowsPaths paths;
  for (const SolutionProject& project : projects)
    read_project(full_path(paths.find(project.path, folder_of(path))), project.configuration, path, files,
                 unread);
  if (files.empty())
    throw InputError("'" + display_path(path) + "' compiles no C, C++ or CUDA file in this configuration");
  return files;
}

}  // namespace check
