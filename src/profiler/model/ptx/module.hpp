#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/ptx_header.hpp"
#include "model/ptx/function.hpp"

namespace coalesce::ptx {

// An index of one PTX text, which must outlive it. Function bodies are skipped, not parsed.
struct Module {
  std::string_view text;
  PtxHeader header;
  std::vector<std::string_view> kernels;                          // in the text's order
  std::unordered_map<std::string_view, std::size_t> definitions;  // where each .entry or .func starts
  std::unordered_map<std::string_view, Variable> variables;
  std::unordered_map<std::uint32_t, std::string> files;
};

// Throws InputError, naming the line.
Module index_module(std::string_view text);

// Parses one of the module's definitions. Throws InputError, naming the line.
Function parse_function(const Module& module, std::string_view name);

}  // namespace coalesce::ptx
