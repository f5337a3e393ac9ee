#pragma once

#include <string>
#include <vector>

#include "check/input/unit.hpp"

namespace check {

struct Inputs {
  std::vector<std::string> files;
  std::string build_directory;     // or its compile_commands.json
  std::vector<std::string> flags;  // what follows --
};

// The files named, or else every C, C++ and CUDA file of the database. A file that the database lacks borrows
// the flags of its nearest neighbour. Throws InputError.
std::vector<Unit> load_units(const Inputs& inputs, bool headers_are_cuda);

}  // namespace check
