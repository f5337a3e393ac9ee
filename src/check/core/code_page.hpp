// In GBK, Shift-JIS and Big5, the second byte of a character can be that of a backslash.
#pragma once

#include <string>
#include <string_view>

namespace check {

// The system's name for a value of /source-charset or -finput-charset. Throws InputError.
std::string code_page_named(std::string_view name);

// The same bytes, but with a stand-in for each backslash that is part of another character. No byte moves, so
// places and edits stay true.
std::string hide_false_backslashes(std::string_view bytes, const std::string& code_page);
// For text that is copied back to its file.
std::string restore_false_backslashes(std::string_view text);

}  // namespace check
