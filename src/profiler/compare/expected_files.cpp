#include "compare/expected_files.hpp"

#include <fmt/format.h>

namespace coalesce {
namespace {

bool is_readable_text(const WrittenFile& file) {
  constexpr std::uint64_t largest = 32U << 20U;
  const auto is_control = [](unsigned char c) { return c < ' ' && std::isspace(c) == 0 && c != '\x1b'; };
  // An image whose pixels are all bright has no control character, but it has few bytes that are ASCII.
  const auto is_beyond_ascii = [](unsigned char c) { return c > '~'; };
  return file.image().is_whole() && file.bytes <= largest && std::ranges::none_of(file.kept, is_control) &&
         static_cast<std::uint64_t>(std::ranges::count_if(file.kept, is_beyond_ascii)) <= file.bytes / 2;
}

bool are_identical(const WrittenFile& first, const WrittenFile& second) {
  return first.bytes == second.bytes && first.digest == second.digest;
}

// Without the letter that a number's exponent may bring.
std::string letters_of(const WrittenFile& file) {
  std::string letters;
  std::ranges::copy_if(file.kept, std::back_inserter(letters),
                       [](unsigned char c) { return std::isalpha(c) != 0 && std::tolower(c) != 'e'; });
  return letters;
}

// The elements end with the file, after a header of any length. If the header differs, only that is told.
std::vector<Deviation> deviations_of_file(const WrittenFile& plain, const WrittenFile& other,
                                          const std::optional<ElementLayout>& layout = std::nullopt) {
  const auto deviations_in = [&](std::uint64_t begin, std::uint64_t end,
                                 const std::optional<ElementLayout>& held) {
    return deviations_between({plain.image(), 0, begin, end, held}, {other.image(), 0, begin, end, held},
                              std::nullopt);
  };
  const std::uint64_t start = plain.bytes % (layout ? layout->size : sizeof(double));
  std::vector<Deviation> header = deviations_in(0, start, layout_of_scalar(ValueKind::unsigned_integer, 1));
  return header.front().differing > 0 ? header : deviations_in(start, plain.bytes, layout);
}

std::string name_of_file(const WrittenFile& file) {
  const std::string near = file.path.lexically_proximate(std::filesystem::current_path());
  return near.starts_with("../") ? file.path.string() : near;
}

}  // namespace

ExpectedText& ExpectedFiles::File::text() {
  if (parsed) return *parsed;
  parsed.emplace(first.kept);
  if (runs > 1) parsed->learn(first.kept);
  return *parsed;
}

ExpectedFiles::ExpectedFiles(std::vector<WrittenFile> first_run) : most_files_(first_run.size()) {
  for (WrittenFile& file : first_run) {
    const bool is_text = is_readable_text(file);
    files_.push_back({std::move(file), is_text});
  }
}

// By name, and then in order, since a name may hold the date or come from an argument.
std::vector<const WrittenFile*> ExpectedFiles::twins_in(const std::vector<WrittenFile>& run) const {
  std::map<std::filesystem::path, const WrittenFile*> unpaired;
  for (const WrittenFile& file : run) unpaired[file.path] = &file;
  std::vector<const WrittenFile*> twins;
  for (const File& file : files_) {
    const auto found = unpaired.extract(file.first.path);
    twins.push_back(found ? found.mapped() : nullptr);
  }
  auto next = run.begin();
  for (const WrittenFile*& twin : twins) {
    while (next != run.end() && !unpaired.contains(next->path)) ++next;
    if (twin == nullptr && next != run.end()) twin = &*next++;
  }
  return twins;
}

void ExpectedFiles::learn(const std::vector<WrittenFile>& plain_run) {
  most_files_ = std::max(most_files_, plain_run.size());
  const std::vector<const WrittenFile*> twins = twins_in(plain_run);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    File& file = files_[i];
    file.is_steady &= twins[i] != nullptr && are_identical(file.first, *twins[i]);
    if (twins[i] == nullptr || (!file.is_text && twins[i]->bytes != file.first.bytes)) {
      file.is_erratic = true;
    } else if (!file.is_steady && file.is_text) {
      file.text().learn(twins[i]->kept);
    } else if (!file.is_steady) {
      file.variation.learn(deviations_of_file(file.first, *twins[i]).front(), 0);
    }
    ++file.runs;
  }
}

void ExpectedFiles::learn_timings(const std::vector<WrittenFile>& slowed_run) {
  const std::vector<const WrittenFile*> twins = twins_in(slowed_run);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (twins[i] != nullptr && files_[i].is_text && !are_identical(files_[i].first, *twins[i]))
      files_[i].text().learn_timings(twins[i]->kept);
  }
}

bool ExpectedFiles::varies() const {
  return std::ranges::any_of(
      files_, [](const File& file) { return file.parsed ? file.parsed->varies() : !file.is_steady; });
}

bool ExpectedFiles::hold_results() const {
  constexpr std::size_t enough_text = 64U << 10U;
  return std::ranges::any_of(files_, [](const File& file) {
    if (!file.repeats() || !file.is_text) return file.repeats();
    return file.parsed ? file.parsed->has_computed_numbers()
                       : ExpectedText(file.first.kept.substr(0, enough_text)).has_computed_numbers();
  });
}

std::string ExpectedFiles::compare(const File& file, const WrittenFile& twin, const Slack& slack,
                                   ComparedData& compared) const {
  if (are_identical(file.first, twin)) return "";
  const std::string name = name_of_file(twin);
  if (file.is_text) {
    const std::string difference =
        file.parsed ? file.parsed->difference_from(twin.kept, slack, "holds")
                    : ExpectedText(file.first.kept).difference_from(twin.kept, slack, "holds");
    if (!difference.empty()) return name + " " + difference;
    compared.bound = std::max(compared.bound, slack.share);
    const bool is_rearranged = file.is_steady && letters_of(twin) != letters_of(file.first);
    return is_rearranged ? name + " holds its lines in another order" : "";
  }
  if (twin.bytes != file.first.bytes)
    return fmt::format("{} has {} bytes in place of {}", name, twin.bytes, file.first.bytes);
  const auto differs_only_in_padding = [&](const ElementLayout& layout) {
    return std::ranges::all_of(deviations_of_file(file.first, twin, layout),
                               [](const Deviation& each) { return each.differing == 0; });
  };
  if (twin.kept != file.first.kept && std::ranges::any_of(padded_, differs_only_in_padding)) return "";
  const Deviation deviation = deviations_of_file(file.first, twin).front();
  const Variation::Verdict verdict = file.variation.judge(deviation, 0, compared);
  compared.is_sampled |= !deviation.is_whole;
  const bool may_round = slack.share > 0;
  if (verdict == Variation::Verdict::differs ||
      (verdict == Variation::Verdict::within_rounding && !may_round))
    return fmt::format("in {}, {}", name, deviation.example);
  const bool differs_unseen = file.is_steady && !may_round && twin.kept == file.first.kept;
  return differs_unseen ? fmt::format("in {}, some of the bytes differ", name) : "";
}

std::string ExpectedFiles::compare(const std::vector<WrittenFile>& run, const Slack& slack,
                                   ComparedData& compared) const {
  compared = {};
  const std::vector<const WrittenFile*> twins = twins_in(run);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const File& file = files_[i];
    ++(file.repeats() ? compared.count : compared.unrepeatable);
    if (!file.repeats()) continue;
    if (twins[i] == nullptr) return "it no longer writes " + name_of_file(file.first);
    compared.bytes += file.first.bytes;
    if (std::string difference = compare(file, *twins[i], slack, compared); !difference.empty())
      return difference;
  }
  const auto is_new = [&](const WrittenFile& file) { return std::ranges::count(twins, &file) == 0; };
  return run.size() > most_files_ ? "it also writes " + name_of_file(*std::ranges::find_if(run, is_new)) : "";
}

}  // namespace coalesce
