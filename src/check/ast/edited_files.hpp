#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace check {

// The files on the disk, but with these texts in place of some, under whatever name those are opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> with_edited_texts(
    const std::map<std::string, std::string>& texts);

}  // namespace check
