#include "model/support.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace coalesce::testing {
namespace {

void expand(std::string& body, const std::string& macro, const char* access) {
  for (std::size_t at = 0; (at = body.find(macro + "(")) != std::string::npos;) {
    const std::size_t start = at + macro.size() + 1, end = body.find(')', start);
    body.replace(
        at, end + 1 - at,
        fmt::format("mad.wide.s32 %address, {}, 4, %base; {};", body.substr(start, end - start), access));
  }
}

}  // namespace

std::string kernel_around(std::string body, const std::string& declarations) {
  // Volatile, so that the loads count although nothing uses them.
  expand(body, "LOAD", "ld.volatile.global.u32 %loaded, [%address]");
  expand(body, "STORE", "st.global.u32 [%address], 0");
  return ptx_preamble + declarations + R"(
.visible .entry k(.param .u64 data, .param .u32 n) {
  .reg .pred %p<9>; .reg .b16 %h<9>; .reg .b32 %r<99>, %t, %i, %n, %loaded; .reg .b64 %rd<9>, %base, %address;
  ld.param.u64 %base, [data]; cvta.to.global.u64 %base, %base; ld.param.u32 %n, [n];
  mov.u32 %t, %tid.x; mad.lo.s32 %i, %ctaid.x, %ntid.x, %t;
)" + body +
         "\n  ret;\n}\n";
}

AccessProfile profile_of(const std::string& ptx, ModelSettings settings) {
  if (settings.blocks.empty()) settings.blocks = {"32"};
  const ModelledKernel kernel = ProgramModel::of_bytes(ptx).predict_all(settings).at(0);
  if (!kernel.profile) throw std::runtime_error(kernel.why_not);
  return *kernel.profile;
}

std::optional<Traffic> total_of(const AccessProfile& profile, AccessKind kind) {
  Traffic total;
  for (const Instruction& instruction : profile.global()) {
    if (instruction.kind != kind) continue;
    if (!instruction.traffic) return std::nullopt;
    total += *instruction.traffic;
  }
  return total;
}

std::optional<double> efficiency_of(const std::optional<Traffic>& traffic) {
  if (!traffic || traffic->sectors == 0) return std::nullopt;
  return 100.0 * static_cast<double>(traffic->bytes) / static_cast<double>(traffic->sectors * sector_bytes);
}

std::filesystem::path built_input(const std::string& name) {
  return std::filesystem::path(BUILT_INPUTS) / name;
}

std::filesystem::path source_input(const std::string& name) {
  return std::filesystem::path(SOURCE_INPUTS) / name;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path.string());
  return text.str();
}

std::string output_of(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the tests' own commands
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  if (!pipe) throw std::runtime_error("cannot run " + command);
  std::string output;
  std::array<char, 4096> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), pipe.get()))
    output.append(chunk.data(), size);
  return output;
}

}  // namespace coalesce::testing
