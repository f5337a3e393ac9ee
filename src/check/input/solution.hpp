// Visual Studio's .sln and .slnx files.
#pragma once

#include <string>
#include <vector>

namespace check {

struct SolutionProject {
  std::string path;
  std::string configuration;
};

bool is_solution(std::string_view path);

// Those that the configuration builds. Throws InputError.
std::vector<SolutionProject> projects_of(const std::string& solution, const std::string& wanted);

// The nearest solution that lists the project, in its folder or above; empty if there is none.
std::string solution_of(const std::string& project);

// Release and x64 are preferred wherever `wanted` leaves the choice open. Throws InputError.
std::string choose_configuration(const std::vector<std::string>& offered, std::string_view wanted,
                                 const std::string& file);

}  // namespace check
