#pragma once

#include <llvm/Support/JSON.h>

#include <functional>
#include <string>

// The files that steer the checker, read within common/input_limits.hpp. Each throws InputError.
namespace check {

// Runs the step, and puts the file's name on any limit that it finds exceeded.
void while_reading(const std::string& path, const std::function<void()>& step);

std::string read_input(const std::string& path, std::size_t most_mebibytes);
std::string read_text(const std::string& path, std::size_t most_mebibytes);  // decoded

std::string read_json_text(const std::string& path);
llvm::json::Value read_json(const std::string& path, const std::string& complaint);

}  // namespace check
