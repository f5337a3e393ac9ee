#pragma once

#include <string>
#include <string_view>

namespace coalesce {

// Sets errno on failure. A closed pipe or a limit on file size is such a failure, not a fatal signal.
bool write_all(int descriptor, std::string_view content);

bool wants_colour(int descriptor);

// To standard error, after the program's name.
void complain(const std::string& message);

}  // namespace coalesce
