#include <fmt/format.h>

#include "report/wording.hpp"

namespace coalesce {
namespace {

constexpr const char* indexing_changes = "all code that indexes this array changes";

std::string type_of(const Fix& fix) { return fix.type.empty() ? "T" : fix.type; }

FixWords with_whole_access(FixWords text, const Fix& fix) {
  text.code.insert(text.code.begin(), "#include <aligned/access.hpp>");
  if (fix.loads) text.code.push_back(type_of(fix) + " value = aligned::load(&in[i]);");
  if (fix.stores) text.code.emplace_back("aligned::store(&out[i], value);");
  return text;
}

FixWords alignment_words(const Fix& fix) {
  const std::string name = type_of(fix);
  FixWords text{fmt::format("align it to {}, at the same size{}", fix.alignment,
                            fix.moves_whole ? ", and move it whole" : "")};
  // The standard library's type cannot be edited, but has a replacement.
  if (name.starts_with("std::complex<")) {
    text.code = {"#include <aligned/complex.hpp>", "aligned" + name.substr(3) + "  // in place of " + name};
  } else {
    const std::string scoped = name.substr(0, name.find('<'));
    text.code = {fmt::format("struct alignas({}) {}", fix.alignment, scoped.substr(scoped.rfind(':') + 1))};
  }
  return fix.moves_whole ? with_whole_access(text, fix) : text;
}

FixWords warp_access_words(const Fix& fix) {
  FixWords text{"let each warp move its 32 elements together",
                {"#include <aligned/warp_access.hpp>"},
                {"lanes must call it together; the layout stays"}};
  if (fix.loads) text.code.push_back(type_of(fix) + " value = aligned::warp_load(in, i, count);");
  if (fix.stores) text.code.emplace_back("aligned::warp_store(out, i, count, value);");
  return text;
}

FixWords fix_words(const Fix& fix) {
  switch (fix.kind) {
    case FixKind::align: return alignment_words(fix);
    case FixKind::move_whole: return with_whole_access({"move it whole"}, fix);
    case FixKind::warp_access: return warp_access_words(fix);
    case FixKind::split_fields:
      return {"keep each field in an array of its own, or split the struct",
              {"#include <aligned/soa.hpp>", "aligned::soa_vector<" + type_of(fix) + "> data(count);",
               "__global__ void kernel(aligned::soa_view<" + type_of(fix) + "> data)"},
              {indexing_changes}};
    case FixKind::widen_block:
      return {"make the block wider in x, so that a warp stays in one row", {"dim3 block(32, 8);"}};
    case FixKind::warp_per_row:
      return {"give each row a warp: its lanes take neighbouring elements, then reduce",
              {"for (int k = threadIdx.x % 32; k < row_length; k += 32)"},
              {"32 times the threads, and a warp reduction"}};
    case FixKind::interleave:
      return {"let neighbouring lanes take neighbouring elements",
              {"data[base + k * blockDim.x + threadIdx.x]"}};
    case FixKind::pack:
      return {"pack the elements that are used into an array of their own", {}, {indexing_changes}};
    case FixKind::follow_contiguous:
      return {
          "let threadIdx.x run along the contiguous index; where another access needs this order, go through "
          "a "
          "tile in shared memory; where the index is loaded, sort it",
          {"data[row * width + threadIdx.x]"}};
    case FixKind::align_rows:
      return {"start each warp's data on a multiple of 32 bytes: shift the index, or pad the rows",
              {"cudaMallocPitch(&data, &pitch, row_bytes, rows);"},
              {"up to 31 bytes more per row, or the pitch's padding"}};
    case FixKind::stage_row:
      return {"stage the row in shared memory: neighbouring offsets cannot all be aligned",
              {},
              {"a barrier, and L1 already serves most of the overlap"}};
    case FixKind::compact:
      return {"compact the work, so that active lanes and their data are neighbours",
              {},
              {"a pass that builds the compact list"}};
    case FixKind::sort_indices:
      return {"sort or bin the indices; the figures are the best case, in which they become consecutive",
              {},
              {"the sort, which pays only if the order is reused"}};
  }
  return {};
}

}  // namespace

FixWords words(const Advice& advice) {
  FixWords text = fix_words(advice.fix);
  for (const Remark& price : advice.price) text.price.push_back(words(price));
  return text;
}

}  // namespace coalesce
