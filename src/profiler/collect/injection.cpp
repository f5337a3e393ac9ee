// What CUDA_INJECTION64_PATH and NVTX_INJECTION64_PATH name. It links nothing of NVIDIA's, so it loads even
// where an engine cannot, and can say why: the driver itself says nothing.

#include <cstdlib>

#include "collect/cupti/cupti.hpp"
#include "collect/driver/driver.hpp"
#include "collect/driver/trace.hpp"
#include "collect/python/python_stack.hpp"
#include "collect/tracking/blocking_launches.hpp"
#include "collect/tracking/engines.hpp"
#include "collect/tracking/nvtx_ranges.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the name is a declarator.
#define COALESCE_EMBED(name, file) \
  extern "C" const char name[];    \
  asm(".pushsection .rodata\n.balign 64\n.hidden " #name "\n" #name ": .incbin \"" file "\"\n.popsection")
// NOLINTEND(bugprone-macro-parentheses)

COALESCE_EMBED(coalesce_delay_image, COALESCE_DELAY_FILE);
COALESCE_EMBED(coalesce_digest_image, COALESCE_DIGEST_FILE);

#ifdef COALESCE_PATCH_FILE
#include "collect/addresses/sanitizer.hpp"
COALESCE_EMBED(coalesce_patch_image, COALESCE_PATCH_FILE);
COALESCE_EMBED(coalesce_helpers_image, COALESCE_HELPERS_FILE);
#endif

namespace coalesce {
namespace {

void start_engine(Collection& collection) {
  Trace trace;
  if (!find_python())
    collection.journal.add_note(
        {NoteKind::detail_missing, "Python's lines are read only in CPython 3.9 to 3.15."});
  load_driver();
  if (collection.settings.uses_counters) {
    load_cupti();
    start_counter_engine(collection);
  } else {
#ifdef COALESCE_PATCH_FILE
    const char* file = std::getenv(sanitizer_variable);
    load_sanitizer(file != nullptr ? file : "libsanitizer-public.so");
    start_address_engine(collection, {coalesce_patch_image, coalesce_helpers_image});
    if (!collection.results && !collection.settings.only_times) BlockingLaunches::take_over();
#else
    throw EngineUnavailable("this coalesce-report was built without the Sanitizer API");
#endif
  }
  trace.step("subscribe");
}

}  // namespace
}  // namespace coalesce

extern "C" int InitializeInjection() {
  using namespace coalesce;
  const char* session = std::getenv(session_variable);
  if (session == nullptr) return 0;
  try {
    static auto* const collection = new Collection(session, coalesce_delay_image, coalesce_digest_image);
    try {
      start_engine(*collection);
    } catch (const std::runtime_error& error) {
      collection->journal.add_note({NoteKind::collector_not_loaded, error.what()});
    }
    return 1;
  } catch (const std::exception& error) {
    // A process that outlives the launcher finds the session gone, which is no news to anyone.
    std::error_code ignored;
    if (std::filesystem::exists(session, ignored))
      std::fprintf(stderr, "coalesce-report: %s\n", error.what());
    return 0;
  }
}

extern "C" int InitializeInjectionNvtx2(void* get_export_table) {
  return coalesce::follow_nvtx_ranges(get_export_table) ? 1 : 0;
}
