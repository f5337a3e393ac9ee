#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "check/input/view.hpp"

namespace check {

// The disk as one view reads it: CUDA is respelt, and Windows forgives backslashes, letter case and UTF-16.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> source_files(const ViewRequest& request);

}  // namespace check
