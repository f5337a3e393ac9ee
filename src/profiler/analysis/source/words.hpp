#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Source text is read word by word, not parsed: what macros or unusual layouts hide is not found.
namespace coalesce {

using Words = std::vector<std::string_view>;
using WordSpan = std::span<const std::string_view>;

// Names, numbers and single signs, up to a comment. They point into `line`.
Words words_in(std::string_view line);

// Of words on one line, with the spaces between them.
std::string text_of(WordSpan words);

bool is_name(std::string_view word);
// As BLOCK_SIZE or threads_per_block, which may stand for blockDim.
bool names_block_size(std::string_view word);
bool is_among(std::string_view word, std::initializer_list<std::string_view> words);
bool has_word(WordSpan words, std::string_view word);

// The name of the `__device__` function whose head is on this line; empty if there is none.
std::string_view device_function_in(WordSpan line);

// The bracket that closes the one at `open`, or the end.
std::size_t closing(WordSpan words, std::size_t open);

// The parts between those `sign`s that lie outside all brackets.
std::vector<WordSpan> split_at(WordSpan words, std::string_view sign);

}  // namespace coalesce
