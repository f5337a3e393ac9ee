// As much of MSBuild's evaluation as decides how a project's sources are compiled.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <pugixml.hpp>

namespace check {

// Stands for the folders of Visual Studio and of its CUDA integration, whose headers the views supply
// themselves.
inline constexpr std::string_view visual_studio_folder = "<Visual Studio>";

struct Setting {
  std::string text;
  std::set<std::string> unknown;  // the references in it that had no value, and so were left out
};
using NamedSettings = std::map<std::string, Setting>;  // by name in lower case

struct ProjectItem {
  std::string type;  // in lower case
  Setting path;
  NamedSettings metadata;  // with its type's defaults
};

struct EvaluatedProject {
  NamedSettings properties;
  std::map<std::string, NamedSettings> defaults;  // by type of item
  std::vector<ProjectItem> items;                 // ClCompile and CudaCompile
  std::set<std::string> unread;                   // sentences on what could not be evaluated
  bool has_toolset_element = false;               // even one whose condition is false
  bool needs_solution = false;                    // an import does
  unsigned cuda_version = 0;  // of the build customisation that it imports, as CUDA_VERSION
};

// Both throw InputError. The project can change `defaults`, but not what is `given`.
pugi::xml_document read_xml(const std::string& path);
EvaluatedProject evaluate_project(const std::string& path, const NamedSettings& given,
                                  const NamedSettings& defaults);

bool is_solution_folder(std::string_view reference);

// The entries of a list with semicolons.
std::vector<std::string> entries_of(const std::string& list);

}  // namespace check
