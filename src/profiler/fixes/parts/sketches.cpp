#include <sstream>

#include "fixes/parts/kind.hpp"

namespace coalesce {

void add_sketch(FixWords& words, std::string_view code) {
  if (words.code.empty()) words.code = {"/* A sketch in made-up names, not your code. */"};
  std::istringstream lines{std::string(code)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) words.code.push_back(line);
  }
}

void add_whole_move(FixWords& words, const common::OnStruct& fix, const Places& places) {
  words.steps.push_back(fmt::format(
      "access: at {}, copy each {} of {} with aligned::load, work on the copy, and put it back with "
      "aligned::store if it changed",
      lines_text(fix), name_or(fix.type, "struct"), arrays_text(places)));
  words.needs += words.needs.empty() ? "" : "; ";
  words.needs += "nothing else writes to an element between its load and its store";
  add_sketch(words, R"(
#include <aligned/access.hpp>
__global__ void example(Example* items, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  Example item = aligned::load(&items[i]);
  item.x += item.y;
  aligned::store(&items[i], item);
})");
}

void add_elementwise(FixWords& words, const common::OnLines& fix, const Places& places) {
  words.steps = {
      "index: drop the thread's index, its bounds check and any grid-stride loop, since every thread must "
      "call aligned::elementwise",
      fmt::format(
          "access: move the work for one element ({}) into the lambda, and pass each array ({}) through "
          "aligned::reads, or aligned::updates if it is written",
          lines_text(fix), arrays_text(places)),
      "launch: take the grid from aligned::elementwise_blocks, at every launch of the kernel"};
  words.needs = "the work for one element touches no other element, and the arrays do not overlap";
  add_sketch(words, R"(
#include <aligned/elementwise.hpp>
__global__ void example(const float* in, float* out, size_t n) {
  aligned::elementwise(
      n, [](size_t, const float& a, float& b) { b += a; },
      aligned::reads(in), aligned::updates(out));
}
void launch_example(const float* in, float* out, size_t n) {
  auto grid = aligned::elementwise_blocks<float, float>(n, 256);
  example<<<grid, 256>>>(in, out, n);
})");
}

void add_block_sketch(FixWords& words) {
  add_sketch(words, R"(
__global__ void example(float* a, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && column < columns)
    a[row * columns + column] += row;
}
void launch_example(float* a, int rows, int columns) {
  dim3 block(32, 8), grid((columns + 31) / 32, (rows + 7) / 8);
  example<<<grid, block>>>(a, rows, columns);
})");
}

}  // namespace coalesce
