#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "check/ast/facts.hpp"
#include "check/input/view.hpp"

namespace check {

// The disk as one view reads it: CUDA is respelt, and Windows forgives backslashes, letter case and UTF-16.
// A file whose meaning depends on a code page that nobody named is added to `errors`.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> source_files(const ViewRequest& request,
                                                             std::vector<ParseError>& errors);

}  // namespace check
