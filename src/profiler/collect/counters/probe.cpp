// Finds out, before the program starts, whether it will get the GPU's counters: an engine cannot be swapped
// once it is in the process. Prints nothing if so, else the number of a NoteKind and the reason.

#include <cupti_pmsampling.h>
#include <cupti_profiler_target.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <future>
#include <thread>
#include <vector>

#include "collect/counters/cupti_error.hpp"
#include "collect/policy/counter_lease.hpp"
#include "collect/tracking/driver.hpp"

namespace coalesce {
namespace {

using namespace std::chrono_literals;

void answer(const std::optional<Note>& obstacle) {
  if (obstacle) std::printf("%d %s", static_cast<int>(obstacle->kind), obstacle->text.c_str());
  std::fclose(stdout);
}

// The one call that reserves the counters and needs no context.
std::optional<Note> reserve_briefly() try {
  auto query = COALESCE_CUPTI_PARAMS(CUpti_PmSampling_GetCounterAvailability_Params);
  COALESCE_CHECK(cuptiPmSamplingGetCounterAvailability, &query);
  std::vector<std::uint8_t> image(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = image.data();
  COALESCE_CHECK(cuptiPmSamplingGetCounterAvailability, &query);
  return std::nullopt;
} catch (const CuptiError& error) {
  // A GPU without this kind of sampling may still have the Range Profiler.
  const Note note = explain(error);
  return note.kind == NoteKind::counters_unsupported ? std::nullopt : std::optional(note);
}

void probe() {
  // Loading it takes as long as cuInit does.
  const std::jthread preload([] { dlopen("libnvperf_host.so", RTLD_LAZY); });
  if (const CUresult status = cuInit(0); status != CUDA_SUCCESS) {
    answer(Note{NoteKind::no_gpu, "cuInit returned " + error_name(status)});
    return;
  }
  // If another collector has the counters, they can be had, and it will share them.
  CounterLease lease(shared_lock_folder, uuid_of(0));
  if (!lease.acquire(0ms)) return;
  auto start = COALESCE_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  COALESCE_CHECK(cuptiProfilerInitialize, &start);
  // A refusal comes at once, and a grant takes several times as long, so the program need not wait for it.
  auto reservation = std::async(std::launch::async, reserve_briefly);
  answer(reservation.wait_for(70ms) == std::future_status::ready ? reservation.get() : std::nullopt);
}

}  // namespace
}  // namespace coalesce

int main() {
  try {
    coalesce::probe();
  } catch (const coalesce::CuptiError& error) {
    coalesce::answer(coalesce::explain(error));
  } catch (...) {
    return 1;
  }
}
