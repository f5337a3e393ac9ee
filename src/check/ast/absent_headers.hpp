#pragma once

#include <clang/Lex/Preprocessor.h>

namespace check {

// Passes over an #include of an inner header of Microsoft's library, or of an older toolkit. What those
// declare comes with the public headers here. It also passes over ATL and the Concurrency Runtime.
void forgive_absent_headers(clang::Preprocessor& preprocessor, bool on_windows);

}  // namespace check
