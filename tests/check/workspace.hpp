#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>

#include <filesystem>
#include <string>
#include <vector>

namespace check_test {

using Words = std::vector<std::string>;

struct Result {
  int status = 0;
  std::string out;
  std::string err;

  llvm::json::Object json() const;
  // "LINE RULE" for each error and warning of a JSON report.
  Words alarms() const;
};

// A scratch directory that is the current one while it lives.
class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  static void write(const std::string& name, const std::string& text);
  static std::string read(const std::string& name);
  Result run(const std::string& program, const Words& arguments) const;
  Result check(const Words& arguments) const { return run(CHECK_PROGRAM, arguments); }
  std::string path() const { return directory_.string(); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path directory_;
};

inline std::string input(const std::string& name) { return SOURCE_DIR "/tests/check/inputs/" + name; }

}  // namespace check_test

#define NEED_CUDA() \
  if (std::string(CUDA_BIN_DIR).empty()) GTEST_SKIP() << "no CUDA toolkit"
