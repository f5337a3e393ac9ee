#pragma once

#include <string>
#include <vector>

#include "check/core/outcome.hpp"
#include "check/input/unit.hpp"

namespace check {

struct Inputs {
  std::vector<std::string> files;
  std::string build_directory;         // or its compile_commands.json
  std::vector<std::string> flags;      // what follows --
  std::string configuration;           // of Visual Studio projects
  std::vector<std::string> path_maps;  // each is THEIRS=OURS
  std::string source_charset;          // for the files whose command names none
};

struct Units {
  std::vector<Unit> units;
  std::vector<Gap> unread;  // what could not be evaluated in a Visual Studio project
};

// The files named, or else every C, C++ and CUDA file of the database. A file that the database lacks borrows
// the flags of its nearest neighbour. Throws InputError.
Units load_units(const Inputs& inputs, bool headers_are_cuda);

}  // namespace check
