#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace coalesce {

// What a program prints every time: its output, less the timings and whatever else differs between runs.
class ExpectedOutput {
 public:
  explicit ExpectedOutput(const std::vector<std::string>& runs);

  // A profiled run takes other times than any plain one, so it shows up timings that all of those shared.
  void ignore_numbers_unlike(const std::string& profiled_run);

  // Those that are the same in every run, or hold a number that is.
  std::size_t compared_lines() const;

  // Empty if there is none.
  std::string difference_from(const std::string& output) const;

 private:
  struct Line {
    std::string text;
    std::vector<std::optional<std::string>> numbers;  // none where it varies
  };
  // By their words without the numbers, because threads may print their lines in any order.
  using Lines = std::map<std::string, std::vector<Line>>;

  static Lines parse(const std::string& output);

  Lines lines_;
  bool has_irregular_lines_ = false;
};

}  // namespace coalesce
