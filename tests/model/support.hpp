#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/model.hpp"

namespace coalesce::testing {

constexpr const char* ptx_preamble = ".version 8.0\n.target sm_80\n.address_size 64\n";

// A kernel k(float* data, int n) around `body`. On entry %base is data, %n is n, %t is the thread's index in
// its block and %i in the grid. LOAD(x) and STORE(x) in the body access data[x].
std::string kernel_around(std::string body, const std::string& declarations = {});

// Of the one kernel in `ptx`, with one warp to a block unless the settings say otherwise.
AccessProfile profile_of(const std::string& ptx, ModelSettings settings = {});

// Nothing if any instruction of that kind is unknown.
std::optional<Traffic> total_of(const AccessProfile& profile, AccessKind kind);
std::optional<double> efficiency_of(const std::optional<Traffic>& traffic);

std::filesystem::path built_input(const std::string& name);  // compiled by tests/model/CMakeLists.txt
std::filesystem::path source_input(const std::string& name);
std::string read_file(const std::filesystem::path& path);
std::string output_of(const std::string& command);

}  // namespace coalesce::testing
