#include <algorithm>
#include <array>
#include <string_view>

#include "recording/collections.hpp"
#include "recording/demangle.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

struct Explanation {
  std::string_view error;  // after CUDA_ERROR_
  const char* cause;
  const char* fix;
  bool is_fault = false;  // reported late, by whichever call comes next
};

constexpr std::array explanations{
    Explanation{"NO_BINARY_FOR_GPU", "the program has no code that this GPU can run",
                "rebuild for this GPU; `coalesce-report targets FILE` lists what is inside"},
    Explanation{"NOT_FOUND", "the program has no code that this GPU can run", "rebuild for this GPU"},
    Explanation{
        "INVALID_PTX", "the driver could not compile the PTX",
        "raise the target to the one that the log names, or guard the instruction with __CUDA_ARCH__"},
    Explanation{"UNSUPPORTED_PTX_VERSION", "the PTX is newer than the driver",
                "update the driver, or build machine code for this GPU (-arch=native)"},
    Explanation{"INVALID_IMAGE", "the module is neither a cubin, a fatbin nor PTX",
                "check the file, and that PTX ends with a zero byte"},
    Explanation{"JIT_COMPILER_NOT_FOUND", "the driver's PTX compiler is not installed",
                "install it, or build machine code for this GPU"},
    Explanation{"JIT_COMPILATION_DISABLED", "PTX compilation is switched off",
                "unset CUDA_DISABLE_PTX_JIT, or build machine code for this GPU"},
    Explanation{"INVALID_VALUE", "the launch's shape or arguments are not valid",
                "keep the block, the grid and the shared memory within the limits"},
    Explanation{"LAUNCH_OUT_OF_RESOURCES", "the block needs more registers than an SM has",
                "use a smaller block, or __launch_bounds__"},
    Explanation{"COOPERATIVE_LAUNCH_TOO_LARGE",
                "the blocks of a cooperative launch do not all fit on the GPU at once",
                "size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor"},
    Explanation{
        "MISALIGNED_ADDRESS", "a kernel accessed an address that is not a multiple of the access's width",
        "look for a cast to a wider or aligned type; aligned-check and compute-sanitizer find the line",
        true},
    Explanation{"ILLEGAL_ADDRESS", "a kernel accessed memory that is not mapped",
                "look for a host pointer, a reference parameter or an index out of range; compute-sanitizer "
                "finds the line",
                true},
    Explanation{"ASSERT", "an assertion failed in a kernel", "see the message on standard error", true},
};

std::string note_words(const Note& note) {
  const std::string detail = note.text.empty() ? "" : " (" + note.text + ")";
  switch (note.kind) {
    case NoteKind::no_driver:
      return "No NVIDIA driver is installed" + detail +
             ". To measure, install one or use a machine with a GPU; --engine model predicts without.";
    case NoteKind::no_gpu:
      return "The driver finds no usable GPU" + detail +
             ". Check nvidia-smi and CUDA_VISIBLE_DEVICES; --engine model predicts without one.";
    case NoteKind::collector_not_loaded:
      return "The profiler's library was not loaded into the program" +
             (detail.empty()
                  ? ": the program never started CUDA, or something cleared CUDA_INJECTION64_PATH on the way "
                    "(sudo, a container, env -i). Put coalesce-report directly before the CUDA program."
                  : detail + (note.text.find("driver") == std::string::npos
                                  ? ". CUDA_HOME names the toolkit to take its libraries from."
                                  : "."));
    case NoteKind::no_kernel_launched:
      return "The program started CUDA but launched no kernel" + detail + ". Check its arguments.";
    case NoteKind::none_selected: return "Kernels that -k does not match are left out.";
    case NoteKind::counters_denied:
      return "This user may not read the GPU's counters (ERR_NVGPUCTRPERM), which only DRAM figures and "
             "--engine counters need. Run as root, or load the driver with "
             "NVreg_RestrictProfilingToAdminUsers=0; give a container --cap-add=SYS_ADMIN; under WSL2, allow "
             "them in the NVIDIA Control Panel's developer settings.";
    case NoteKind::counters_busy:
      return "Another program is using the GPU's counters, which only DRAM figures and --engine counters "
             "need. It may be another profiler, or DCGM (dcgmi profile --pause).";
    case NoteKind::counters_unsupported:
      return "CUPTI cannot read this GPU's counters" + detail +
             ", which only DRAM figures and --engine counters need.";
    case NoteKind::counters_polluted:
      return "Another process used the GPU during this run. Counts that include its work were dropped, and "
             "times may be too long.";
    case NoteKind::own_profiler_blind:
      return "The program started a profiler of its own, such as torch.profiler, which sees no kernels while "
             "coalesce-report is attached.";
    case NoteKind::second_run_failed:
      return "The second run failed" + detail + ", so some times are missing.";
    case NoteKind::no_sanitizer:
      return "The toolkit's compute-sanitizer folder was not found (CUDA_HOME names a toolkit), so this run "
             "used --engine counters.";
    case NoteKind::collector_error: return "The profiler had a problem inside the program: " + note.text;
    case NoteKind::stuck_sample:
      return "The program ended while " + note.text +
             " was being sampled. If that kernel waits for the host or for another kernel, leave it out with "
             "--exclude-kernel.";
    case NoteKind::fell_back:
    case NoteKind::detail_missing: break;
  }
  return note.text;
}

std::vector<std::string> recorded_words(const RunResult& run, bool of_details) {
  std::vector<std::string> all;
  for (const Note& note : run.recorded_notes) {
    // Without counters, a run that has figures lacks only detail.
    const bool is_about_counters = note.kind == NoteKind::counters_denied ||
                                   note.kind == NoteKind::counters_busy ||
                                   note.kind == NoteKind::counters_unsupported;
    const bool is_detail = note.kind == NoteKind::detail_missing || note.kind == NoteKind::none_selected ||
                           (is_about_counters && run.sampled_time_share > 0.0);
    if (is_detail == of_details) add_unique(all, note_words(note));
  }
  return all;
}

}  // namespace

FailureWords words(const Failure& failure) {
  FailureWords result{demangle(failure.kernel), "the driver reported an error",
                      "look up " + failure.error + " in the CUDA Driver API"};
  const auto known = std::ranges::find_if(explanations, [&](const Explanation& entry) {
    return failure.error == "CUDA_ERROR_" + std::string(entry.error);
  });
  if (known != explanations.end()) {
    result.cause = known->cause;
    result.fix = known->fix;
    if (known->is_fault && failure.kernel.empty())
      result.fix = "run again with --sync to name the kernel; " + result.fix;
  }
  if (!failure.advice.empty()) result.fix = failure.advice;
  return result;
}

std::vector<std::string> warnings_of(const RunResult& run) {
  std::vector<std::string> all = words(run.warnings);
  std::ranges::copy(recorded_words(run, false), std::back_inserter(all));
  return all;
}

std::vector<std::string> warnings_of(const RunDiff& diff) {
  std::vector<std::string> all = words(diff.warnings);
  // A -G baseline would otherwise pass for a speed-up.
  for (const std::string& warning : warnings_of(*diff.before)) all.push_back("Before: " + warning);
  for (const std::string& warning : warnings_of(*diff.after)) all.push_back("After: " + warning);
  return all;
}

std::vector<std::string> notes_of(const RunResult& run) {
  std::vector<std::string> all = recorded_words(run, true);
  std::ranges::copy(words(run.notes), std::back_inserter(all));
  return all;
}

}  // namespace coalesce
