#pragma once

#include <string>
#include <string_view>

namespace coalesce {

// Sets errno on failure. A closed pipe or a limit on file size is such a failure, not a fatal signal.
bool write_all(int descriptor, std::string_view content);

// Says why if it fails. A reader that has seen enough, such as `head`, is no failure.
bool print_report(int descriptor, std::string_view text);

bool wants_colour(int descriptor);

// To standard error, after the program's name.
void complain(const std::string& message);

}  // namespace coalesce
