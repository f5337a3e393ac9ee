#include "check/ast/source_files.hpp"

#include "check/ast/dialect.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"

namespace check {
namespace {

namespace vfs = llvm::vfs;

class RespeltFile : public vfs::File {
 public:
  RespeltFile(std::unique_ptr<vfs::File> file, const ViewRequest& request)
      : file_(std::move(file)), request_(request) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t size,
                                                               bool terminated, bool may_change) override {
    auto buffer = file_->getBuffer(name, size, terminated, may_change);
    if (!buffer) return buffer;
    const llvm::StringRef bytes = (*buffer)->getBuffer();
    if (request_.view.on_windows() && is_utf16(bytes)) {
      std::string text = decoded(bytes);
      // Clang expects the size that the disk reported.
      text.resize(std::max(text.size(), bytes.size()), ' ');
      buffer = llvm::MemoryBuffer::getMemBufferCopy(text, name);
    }
    if (request_.unit.language != Language::cuda) return buffer;
    const std::optional<std::string> text = respell((*buffer)->getBuffer());
    if (text) return llvm::MemoryBuffer::getMemBufferCopy(*text, name);
    return buffer;
  }

 private:
  std::unique_ptr<vfs::File> file_;
  const ViewRequest& request_;
};

class SourceFiles : public vfs::ProxyFileSystem {
 public:
  explicit SourceFiles(const ViewRequest& request)
      : ProxyFileSystem(vfs::getRealFileSystem()), request_(request) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    return ProxyFileSystem::status(on_disk(path));
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(on_disk(path));
    if (!file) return file;
    return std::make_unique<RespeltFile>(std::move(*file), request_);
  }

 private:
  std::string on_disk(const llvm::Twine& path) {
    return request_.view.on_windows() ? paths_.find(path.str()) : path.str();
  }

  const ViewRequest& request_;
  WindowsPaths paths_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> source_files(const ViewRequest& request) {
  return llvm::makeIntrusiveRefCnt<SourceFiles>(request);
}

}  // namespace check
