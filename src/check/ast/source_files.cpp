#include "check/ast/source_files.hpp"

#include <llvm/Support/JSON.h>

#include "check/ast/dialect.hpp"
#include "check/ast/edited_files.hpp"
#include "check/ast/words.hpp"
#include "check/core/code_page.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"

namespace check {
namespace {

namespace vfs = llvm::vfs;

// The offset of the first false backslash that changes the tokens; nothing if they are the same.
std::optional<std::size_t> first_difference(llvm::StringRef bytes, llvm::StringRef hidden) {
  const auto extent = [](const RawToken& token) {
    return std::tuple(token.offset, token.text.size(), token.starts_line);
  };
  const std::vector<RawToken> plain = raw_tokens(bytes);
  const std::vector<RawToken> other = raw_tokens(hidden);
  const auto [a, b] = std::ranges::mismatch(plain, other, {}, extent, extent);
  if (a == plain.end() && b == other.end()) return std::nullopt;
  std::size_t end = b == other.end() ? bytes.size() : b->offset + b->text.size();
  while (end > 1 && bytes[end - 1] == hidden[end - 1]) --end;
  return end - 1;
}

// Nothing if its bytes can be read as they are.
std::optional<std::string> in_code_page(llvm::StringRef bytes, const std::string& code_page,
                                        const std::string& file, std::vector<ParseError>& errors) {
  const auto may_be_one = [](char first, char second) { return (first & 0x80) != 0 && second == '\\'; };
  if (code_page.empty() ? llvm::json::isUTF8(bytes) : code_page == "UTF-8") return std::nullopt;
  if (bytes.starts_with("\xEF\xBB\xBF") || is_utf16(bytes) ||
      std::ranges::adjacent_find(bytes, may_be_one) == bytes.end())
    return std::nullopt;
  if (!code_page.empty()) return hide_false_backslashes(bytes, code_page);
  for (const char* double_byte : {"CP932", "CP936", "CP950"}) {
    std::string hidden = hide_false_backslashes(bytes, double_byte);
    const std::optional<std::size_t> offset = first_difference(bytes, hidden);
    if (!offset) continue;
    const llvm::StringRef before = bytes.take_front(*offset);
    const Location where{full_path(file), static_cast<unsigned>(before.count('\n') + 1),
                         static_cast<unsigned>(before.size() - before.rfind('\n'))};
    errors.push_back(
        {.remark = {where,
                    "the meaning of this file depends on its code page: this byte is a backslash, or half "
                    "of a character in Shift-JIS, GBK or Big5; name the code page with --source-charset, "
                    "such as 932, 936, 950 or 1252, or save the file as UTF-8"},
         .needs_code_page = true});
    // The file fails either way. With this reading it brings no further errors.
    return hidden;
  }
  return std::nullopt;
}

class RespeltFile : public vfs::File {
 public:
  RespeltFile(std::unique_ptr<vfs::File> file, std::string path, const ViewRequest& request,
              std::vector<ParseError>& errors)
      : file_(std::move(file)), path_(std::move(path)), request_(request), errors_(errors) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, std::int64_t size,
                                                               bool terminated, bool may_change) override {
    auto buffer = file_->getBuffer(name, size, terminated, may_change);
    if (!buffer || is_standard_header() || path_.ends_with(".pch")) return buffer;
    const llvm::StringRef bytes = (*buffer)->getBuffer();
    if (request_.view.on_windows() && is_utf16(bytes)) {
      std::string text = decoded(bytes);
      // Clang expects the size that the disk reported.
      text.resize(std::max(text.size(), bytes.size()), ' ');
      buffer = llvm::MemoryBuffer::getMemBufferCopy(text, name);
    } else if (const auto text = in_code_page(bytes, request_.unit.code_page, path_, errors_)) {
      buffer = llvm::MemoryBuffer::getMemBufferCopy(*text, name);
    }
    if (request_.view.on_windows() && !request_.unit.built_by_clang) {
      if (const auto text = without_gnu_layout_attributes((*buffer)->getBuffer()))
        buffer = llvm::MemoryBuffer::getMemBufferCopy(*text, name);
    }
    if (request_.unit.language != Language::cuda) return buffer;
    const std::optional<std::string> text = respell((*buffer)->getBuffer());
    if (text) return llvm::MemoryBuffer::getMemBufferCopy(*text, name);
    return buffer;
  }

 private:
  // These are plain C++, and many.
  bool is_standard_header() const {
    const Toolchain& toolchain = request_.toolchain;
    const auto holds_it = [&](const std::string& folder) { return is_inside(path_, folder); };
    return holds_it(toolchain.clang_resources) || holds_it(toolchain.mingw) ||
           path_.find("/include/c++/") != std::string::npos;
  }

  std::unique_ptr<vfs::File> file_;
  std::string path_;
  const ViewRequest& request_;
  std::vector<ParseError>& errors_;
};

class SourceFiles : public vfs::ProxyFileSystem {
 public:
  SourceFiles(const ViewRequest& request, std::vector<ParseError>& errors)
      : ProxyFileSystem(with_edited_texts(request.settings.edited_texts)),
        request_(request),
        errors_(errors) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    return ProxyFileSystem::status(on_disk(path));
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const std::string name = on_disk(path);
    auto file = ProxyFileSystem::openFileForRead(name);
    if (!file) return file;
    return std::make_unique<RespeltFile>(std::move(*file), name, request_, errors_);
  }

 private:
  std::string on_disk(const llvm::Twine& path) {
    if (!request_.view.on_windows()) return path.str();
    // MSVC also takes `#include < time.h >`.
    const std::string name = path.str();
    const auto [folder, file] = llvm::StringRef(name).rsplit("/ ");
    return paths_.find(file.empty() ? name : folder.str() + "/" + file.trim().str());
  }

  const ViewRequest& request_;
  std::vector<ParseError>& errors_;
  WindowsPaths paths_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> source_files(const ViewRequest& request,
                                                       std::vector<ParseError>& errors) {
  return llvm::makeIntrusiveRefCnt<SourceFiles>(request, errors);
}

}  // namespace check
