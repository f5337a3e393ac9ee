#include "binary/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "common/descriptor.hpp"
#include "recording/input_error.hpp"

namespace coalesce {

MappedFile::MappedFile(const std::filesystem::path& path, IfEmpty if_empty) {
  const auto refuse = [&](std::string_view why) {
    throw InputError("cannot read " + path.string() + ": " + std::string(why));
  };
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) refuse(error.message());
  if (is_directory(status)) refuse("it is a directory");
  if (!is_regular_file(status)) refuse("it is not a regular file");
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse(error.message());
  if (size_ == 0 && if_empty == IfEmpty::accept) return;
  if (size_ == 0) refuse("it is empty");

  const common::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) refuse(std::strerror(errno));
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start_ == MAP_FAILED) refuse(std::strerror(errno));
}

MappedFile::~MappedFile() { munmap(start_, size_); }

}  // namespace coalesce
