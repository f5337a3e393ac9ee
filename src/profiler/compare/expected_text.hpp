#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace coalesce {

// What the comparison of memory allows the numbers in a text.
struct Slack {
  double share = 0;  // of a number's magnitude. If it is not 0, the last digit may change too
  double floor = 0;  // a smaller change is rounding, as in a printed error
  bool frees_varying_numbers = false;  // the GPU's results repeat exactly, so these cannot come from them
};

// What a program prints or writes every time, less its timings.
class ExpectedText {
 public:
  explicit ExpectedText(const std::string& first_run);

  void learn(const std::string& plain_run);

  // A run that is slowed by profiling shows up the timings that have no unit.
  void learn_timings(const std::string& slowed_run);

  bool varies() const;  // in more than timings
  std::size_t compared_lines() const;
  // A banner or a size is printed without the work being done, but a number with many digits hardly is.
  bool has_computed_numbers() const;

  // Empty if there is none. `verb` is "prints" or "holds".
  std::string difference_from(const std::string& text, const Slack& slack, const std::string& verb) const;

 private:
  struct Number {
    void take_in(const Number& seen);

    std::size_t spelling = 0;  // a hash
    double low = 0, high = 0;
    double last_place = 0;  // 0 for an integer
    bool is_left_out = false;
    bool is_headed_as_speed = false;  // by its column in a table
    bool varies = false;
    bool is_rising = true;  // from each run to the next, like a process id or the time of day
  };

  struct Line {
    std::string text;
    std::vector<Number> numbers;
  };

  // By their words without the numbers, because threads may print their lines in any order.
  using Lines = std::map<std::string, std::vector<Line>>;

  static Lines parse(const std::string& text);
  static bool is_compared(const Number& number);
  static std::vector<double> spreads_of(const std::vector<Line>& lines);
  static bool agrees(const Number& expected, const Number& found, double spread, const Slack& slack);

  Lines lines_;                                   // that every run has, as often
  std::map<std::string, std::size_t> runs_with_;  // by the words of a line
  std::size_t runs_ = 1;
};

}  // namespace coalesce
