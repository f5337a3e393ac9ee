#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

// The limits on what the programs read, which the manual states. Parsers spend many bytes of memory for each
// byte of input, and stack for each level, so a text is measured before it is parsed. Each function throws
// std::runtime_error with the cause alone, for the caller to name the file.
namespace common {

struct JsonLimits {
  std::size_t mebibytes, objects, values;
};

namespace limits {

constexpr std::size_t nesting = 64;  // of JSON, XML, imports, conditions and regular expressions

// A real recording reaches the limit on its size before the others. Journals have the same.
constexpr JsonLimits recording{1024, 1U << 24U, 1U << 27U};
// Compile commands, baselines and requests for edits. LLVM's parser takes 4 KiB for an object.
constexpr JsonLimits checker_json{512, 1U << 18U, 1U << 25U};

constexpr std::size_t source_mebibytes = 256;
constexpr std::size_t response_file_mebibytes = 4;

constexpr std::size_t project_mebibytes = 64;  // of each of Visual Studio's files
constexpr std::size_t project_tags = 1U << 21U;
// With the properties that they refer to written out.
constexpr std::size_t setting_bytes = 1U << 20U, all_settings_bytes = 1U << 28U;

constexpr std::size_t suppressions_mebibytes = 1, suppressions = 10'000;
// With the repeats written out. The C library's memory grows with the square of the operators.
constexpr std::size_t regex_characters = 65'536, regex_operators = 2'048;

}  // namespace limits

// Refuses an amount above the limit, as in "it has more than the limit of 5 apples".
void require_within(std::size_t amount, std::size_t limit, const char* unit);
void require_size(std::size_t bytes, std::size_t most_mebibytes);
void require_nesting(std::size_t levels);

// The bytes of a file or a pipe.
std::string read_input(const std::filesystem::path& file, std::size_t most_mebibytes);

// These judge only the limits, and leave the syntax to the parser.
void require_json_within(std::string_view text, const JsonLimits& most);
void require_regex_within_limits(std::string_view pattern);  // in POSIX's extended syntax

}  // namespace common
