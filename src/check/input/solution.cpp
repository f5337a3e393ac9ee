#include "check/input/solution.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

#include "check/core/finding.hpp"
#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "check/input/msbuild.hpp"
#include "common/input_limits.hpp"

namespace check {
namespace {

using llvm::StringRef;

// A solution has configurations of its own, and maps each to one of every project that it builds.
std::vector<SolutionProject> projects_of_solution(const std::string& path, const std::string& wanted) {
  static const llvm::Regex project(R"re(^Project\(.*\) *= *".*" *, *"(.*\.vcxproj)" *, *"(\{.*\})")re",
                                   llvm::Regex::IgnoreCase);
  static const llvm::Regex mapping(R"(^(\{[^}]*\})\.(.*)\.Build\.0 *= *(.*)$)");
  std::vector<std::pair<std::string, std::string>> names;  // path and identifier
  // By identifier and the solution's configuration.
  std::map<std::pair<std::string, std::string>, std::string> built;
  std::vector<std::string> offered;
  const std::string text = read_text(path, common::limits::project_mebibytes);
  if (!StringRef(text).contains("Solution File"))
    throw InputError("'" + display_path(path) + "' is not a Visual Studio solution");
  for (StringRef line, rest = text; !rest.empty();) {
    std::tie(line, rest) = llvm::getToken(rest, "\r\n");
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

bool lists_project(const std::string& solution, const std::string& project) {
  try {
    return llvm::is_contained(llvm::map_range(projects_of(solution, ""), std::mem_fn(&SolutionProject::path)),
                              project);
  } catch (const InputError&) {
    return false;  // nobody asked for this solution
  }
}

}  // namespace

bool is_solution(std::string_view path) {
  return StringRef(path).ends_with_insensitive(".sln") || StringRef(path).ends_with_insensitive(".slnx");
}

std::vector<SolutionProject> projects_of(const std::string& solution, const std::string& wanted) {
  std::vector<SolutionProject> projects = StringRef(solution).ends_with_insensitive(".slnx")
                                              ? projects_of_xml_solution(solution, wanted)
                                              : projects_of_solution(solution, wanted);
  WindowsPaths paths;
  for (SolutionProject& project : projects)
    project.path = full_path(paths.find(project.path, folder_of(solution)));
  return projects;
}

std::string solution_of(const std::string& project) {
  for (std::string folder = folder_of(project); !folder.empty(); folder = folder_of(folder)) {
    std::set<std::string> solutions;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      const std::string file = entry.path().generic_string();
      if (is_solution(file) && lists_project(file, project)) solutions.insert(file);
    }
    if (!solutions.empty()) return *solutions.begin();
  }
  return "";
}

std::string choose_configuration(const std::vector<std::string>& offered, std::string_view wanted,
                                 const std::string& file) {
  std::vector<std::string> matching;
  for (const StringRef name : offered) {
    if (wanted.empty() || name.equals_insensitive(wanted) || name.split('|').first.equals_insensitive(wanted))
      matching.push_back(name.str());
  }
  if (offered.empty())
    throw InputError("'" + display_path(file) + "' lists no configuration of a C++ project");
  if (matching.empty())
    throw InputError(fmt::format("'{}' has no configuration '{}'; it has {}", display_path(file), wanted,
                                 fmt::join(offered, ", ")));
  return *std::ranges::max_element(matching, {}, [](StringRef name) {
    return std::pair(name.ends_with_insensitive("|x64"), name.starts_with_insensitive("Release|"));
  });
}

}  // namespace check
