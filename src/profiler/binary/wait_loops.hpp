#pragma once

#include <string_view>

namespace coalesce {

// Who could end a kernel's wait.
enum class WaitScope { none, device, system };

// Looks in a function's machine code (sm_70 and later) for a short loop that reads one flag again and again.
WaitScope find_wait_loop(std::string_view code, unsigned architecture);

}  // namespace coalesce
