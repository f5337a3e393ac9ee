#include "check/ast/edited_files.hpp"

namespace check {
namespace {

namespace vfs = llvm::vfs;

class EditedFile : public vfs::File {
 public:
  EditedFile(vfs::Status status, const std::string& text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*may_change*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, name);
  }

 private:
  vfs::Status status_;
  const std::string& text_;
};

class EditedFiles : public vfs::ProxyFileSystem {
 public:
  explicit EditedFiles(const std::map<std::string, std::string>& texts)
      : ProxyFileSystem(vfs::getRealFileSystem()) {
    for (const auto& [path, text] : texts) {
      if (const auto found = ProxyFileSystem::status(path)) texts_[found->getUniqueID()] = &text;
    }
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    auto found = ProxyFileSystem::status(path);
    if (!found || !texts_.contains(found->getUniqueID())) return found;
    return vfs::Status::copyWithNewSize(*found, texts_[found->getUniqueID()]->size());
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const auto found = status(path);
    if (!found || !texts_.contains(found->getUniqueID())) return ProxyFileSystem::openFileForRead(path);
    return std::make_unique<EditedFile>(*found, *texts_[found->getUniqueID()]);
  }

 private:
  std::map<llvm::sys::fs::UniqueID, const std::string*> texts_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> with_edited_texts(const std::map<std::string, std::string>& texts) {
  if (texts.empty()) return vfs::getRealFileSystem();
  return llvm::makeIntrusiveRefCnt<EditedFiles>(texts);
}

}  // namespace check
