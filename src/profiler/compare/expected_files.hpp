#pragma once

#include "compare/expected_text.hpp"
#include "compare/file_journal.hpp"
#include "compare/variation.hpp"

namespace coalesce {

// The files that a program writes, as its plain runs show them.
class ExpectedFiles {
 public:
  explicit ExpectedFiles(std::vector<WrittenFile> first_run);

  void learn(const std::vector<WrittenFile>& plain_run);
  void learn_timings(const std::vector<WrittenFile>& slowed_run);

  // A file may be a plain copy of such structs.
  void learn_layouts(std::vector<ElementLayout> padded) { padded_ = std::move(padded); }

  bool varies() const;
  bool hold_results() const;  // some file has more than a banner in it, and repeats

  // Returns the first difference, or nothing.
  std::string compare(const std::vector<WrittenFile>& run, const Slack& slack, ComparedData& compared) const;

 private:
  struct File {
    bool repeats() const { return !is_erratic && variation.always_repeats(); }
    ExpectedText& text();

    WrittenFile first;
    bool is_text = false;
    bool is_erratic = false;  // some run does not write it, or gives it another size
    bool is_steady = true;    // to the last byte
    std::size_t runs = 1;
    std::optional<ExpectedText> parsed;  // only once some run differs, since a large text is slow to read
    Variation variation;                 // of one that is not text
  };

  std::vector<const WrittenFile*> twins_in(const std::vector<WrittenFile>& run) const;
  std::string compare(const File& file, const WrittenFile& twin, const Slack& slack,
                      ComparedData& compared) const;

  std::vector<File> files_;
  std::vector<ElementLayout> padded_;
  std::size_t most_files_ = 0;
};

}  // namespace coalesce
