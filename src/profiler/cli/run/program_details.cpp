#include "cli/run/program_details.hpp"

#include <fstream>
#include <set>
#include <sstream>

#include "analysis/figures.hpp"
#include "analysis/labels.hpp"
#include "analysis/user_line.hpp"
#include "binary/device_code/missing_code.hpp"
#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"

namespace coalesce {
namespace {

namespace fs = std::filesystem;

// Opening a library the size of cuBLAS's would cost more than the run, and such libraries ship no lines.
constexpr std::uintmax_t largest_modelled_file = 128U << 20U;
constexpr std::size_t longest_source_line = 400;

std::optional<LineTable> read_line_table(const fs::path& file) {
  std::ostringstream image;
  image << std::ifstream(file, std::ios::binary).rdbuf();
  return LineTable(Cubin(image.view()));
}

}  // namespace

void ProgramDetails::note(const std::string& text) {
  add_unique(recording_.notes, {NoteKind::detail_missing, text});
}

HostDebugInfo& ProgramDetails::debug_info_of(const std::string& object) {
  return debug_infos_.try_emplace(object, object, recording_.types).first->second;
}

void ProgramDetails::add_lines(Kernel& kernel, const KernelOrigin& origin) {
  for (std::size_t i = 0; i < origin.cubins.size(); ++i) {
    if (origin.cubins[i].empty()) continue;
    const auto [entry, is_new] = line_tables_.try_emplace(origin.cubins[i]);
    try {
      if (is_new) entry->second = read_line_table(origin.cubins[i]);
    } catch (const InputError& error) {
      note(std::string("Some source lines are missing: ") + error.what() + ".");
    }
    if (!entry->second) continue;
    compiled_sizes_.insert(entry->second->file_sizes().begin(), entry->second->file_sizes().end());
    for (Instruction& instruction : kernel.profiles[i].instructions)
      instruction.source = entry->second->lines_at(kernel.symbol, instruction.offset);
  }
}

void ProgramDetails::add_types(Kernel& kernel, const std::vector<HostFrame>& stack) {
  if (stack.empty()) return;
  // The stub is only a few calls from the driver. Further out, it could be another kernel's.
  constexpr std::size_t frames_to_stub = 6;
  std::vector<std::uint64_t> addresses;
  for (std::size_t i = 0; i < std::min(stack.size(), frames_to_stub) && stack[i].object == stack[0].object;
       ++i)
    addresses.push_back(stack[i].address);
  if (kernel.parameters.empty() && !kernel.profiles.empty())
    kernel.parameters = debug_info_of(stack[0].object).parameters_of(kernel.symbol, addresses);

  if (kernel.call_site || !is_library_kernel(demangle(kernel.symbol))) return;
  for (const HostFrame& frame : stack) {
    for (const CallSite& call : debug_info_of(frame.object).calls_at(frame.address)) {
      if (!call.source || is_library_file(call.source->file) ||
          call.function.find("__device_stub_") != std::string::npos)
        continue;
      kernel.call_site = call;
      return;
    }
  }
}

void ProgramDetails::add_model_profiles(Kernel& kernel, const std::vector<HostFrame>& stack) {
  std::set<std::pair<std::optional<Dim3>, Dim3>> shapes;
  for (const CounterSample& sample : kernel.counters) {
    if (stack.empty() || !shapes.emplace(sample.launch.grid, sample.launch.block).second) continue;
    const std::string& object = stack.front().object;
    const auto [entry, is_new] = models_.try_emplace(object);
    try {
      if (is_new && fs::file_size(object) <= largest_modelled_file) {
        entry->second.emplace(
            object, "sm_" + std::to_string(recording_.devices.at(sample.launch.device).architecture));
      }
      if (!entry->second) return;
      ModelledKernel modelled = entry->second->predict(kernel.symbol, sample.launch);
      if (modelled.profile && reproduces(*modelled.profile, sample))
        kernel.profiles.push_back(std::move(*modelled.profile));
    } catch (const std::runtime_error&) {
      return;  // without PTX, the report points to the address engine
    }
  }
}

void ProgramDetails::add_advice(Failure& failure, const std::vector<HostFrame>& stack) {
  if (failure.error != "CUDA_ERROR_NO_BINARY_FOR_GPU" || stack.empty() || recording_.devices.empty()) return;
  const MissingCode missing =
      explain_missing_code(stack.front().object, recording_.devices.front().architecture);
  failure.detail += (failure.detail.empty() ? "" : "\n") + missing.cause;
  failure.advice = missing.fix;
}

void ProgramDetails::add_source_text(const fs::path& program) {
  std::map<std::string, std::set<std::uint32_t>> wanted;
  for (const Kernel& kernel : recording_.kernels) {
    for (const AccessProfile& profile : kernel.profiles) {
      for (const Instruction& instruction : profile.instructions) {
        // Only lines that could be in a finding: a recording should carry no more of the source than it must.
        const bool wastes =
            instruction.traffic && instruction.traffic->sectors > instruction.traffic->fewest_sectors;
        if (const auto line = user_line(instruction.source); line && wastes)
          wanted[line->file].insert(line->line);
      }
    }
  }
  for (const auto& [file, lines] : wanted) {
    std::error_code error;
    std::ifstream in;
    if (fs::is_regular_file(file, error)) in.open(file, std::ios::binary);
    if (!in.is_open()) {
      note("The source " + file + " cannot be read, so its lines are not shown.");
      continue;
    }
    const auto size = compiled_sizes_.find(file);
    if (size != compiled_sizes_.end() ? size->second != fs::file_size(file, error)
                                      : fs::last_write_time(file, error) >
                                            fs::last_write_time(program, error) + std::chrono::seconds(2)) {
      note("The source " + file + " has changed since it was compiled, so its lines are not shown.");
      continue;
    }
    std::string text;
    for (std::uint32_t line = 1; line <= *lines.rbegin() && std::getline(in, text); ++line) {
      if (text.ends_with('\r')) text.pop_back();
      if (lines.contains(line)) recording_.source_lines[{file, line}] = text.substr(0, longest_source_line);
    }
  }
}

}  // namespace coalesce
