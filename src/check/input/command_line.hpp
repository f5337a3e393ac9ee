#pragma once

#include <string>
#include <vector>

#include "check/input/path_map.hpp"
#include "check/input/unit.hpp"

namespace check {

struct Command {
  std::string directory;
  std::string compiler;  // empty for flags given after --
  std::vector<std::string> arguments;
  PathMap paths;
  unsigned cuda_version = 0;  // where something other than its words names the toolkit
};

struct CompiledFile {
  std::string file;
  Command command;
};

// Splits a compile_commands.json "command" by the quoting rules of the system that it was written for.
std::vector<std::string> split_command(const std::string& text);

std::vector<std::string> split_windows_command(const std::string& text);

// Adds to `unit` what a command of nvcc, GCC, Clang or cl says. Flags that cannot change a finding are
// dropped. Throws InputError.
void apply_command(const Command& command, Unit& unit);

}  // namespace check
