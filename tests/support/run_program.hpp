#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace test_support {

// A new folder, removed with its contents.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "aligned-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline void write_file(const std::filesystem::path& file, const std::string& text) {
  std::ofstream(file, std::ios::binary) << text;
}

// As one word of a shell command.
inline std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

// With each run of white space as one space, so that a phrase is found wherever its line was broken.
inline std::string unwrapped(const std::string& text) {
  std::istringstream words(text);
  std::string joined;
  for (std::string word; words >> word;) joined += word + ' ';
  return joined;
}

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs a shell command with empty input.
inline Outcome run(const std::string& command) {
  const Scratch scratch;
  const std::string redirected =
      "(" + command + ") </dev/null >" + shell_word(scratch / "out") + " 2>" + shell_word(scratch / "err");
  const int status =
      std::system(redirected.c_str());  // NOLINT(bugprone-command-processor): tests are scripts
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(scratch / "out"),
          read_file(scratch / "err")};
}

}  // namespace test_support
