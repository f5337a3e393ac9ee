// Which of a project's files include which, by their text alone: under any conditions, with any flags.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace check {

using IncludeGraph = std::map<std::string, std::set<std::string>>;

// Of every C, C++ and CUDA file below `root` that is the project's own.
IncludeGraph read_include_graph(const std::filesystem::path& root);

// The words of the project's files in other languages that may call C, in lower case.
std::set<std::string> words_of_other_languages(const std::filesystem::path& root);

// The files that may be compiled together with this one.
std::set<std::string> compiled_with(const IncludeGraph& includes, const std::string& file);

bool is_compiled_alone(const std::filesystem::path& file);

}  // namespace check
