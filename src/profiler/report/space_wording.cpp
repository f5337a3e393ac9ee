#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/source/words.hpp"
#include "common/gpu_traits.hpp"
#include "report/fix_code.hpp"
#include "report/phrases.hpp"
#include "report/wording.hpp"

namespace coalesce {
namespace {

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

std::string shared_declaration(const std::string& type, const std::string& name,
                               const std::vector<std::string>& extents) {
  return fmt::format("__shared__ {} {}[{}];", type, name, fmt::join(extents, "]["));
}

// A line without the loop or the check of bounds that it starts with.
std::string body_of(const std::string& line) {
  const Words words = words_in(line);
  if (words.size() < 2 || !is_among(words[0], {"for", "if"})) return line;
  const std::size_t end = closing(words, 1);
  const bool is_bound = words[0] == "for" || (end == 5 && words[3] == "<");
  return is_bound && end < words.size() ? text_of(WordSpan(words).subspan(end + 1)) : line;
}

Code elementwise_code(const Fix& fix) {
  const common::Spelling& access = any_access(fix);
  const std::string index = words_in(access.index).size() == 1 ? access.index : "i";
  const std::string count = or_else(index == access.index ? access.count : "", "count");
  std::string body = body_of(fix.statement);
  std::vector<std::string> parameters, arrays, types;
  for (const common::Operand& operand : fix.operands) {
    const std::string name = operand.name.empty() ? fmt::format("array{}", arrays.size() + 1) : operand.name;
    const std::string element = fmt::format("{}_{}", words_in(name).back(), index);
    const std::string written = fmt::format("{}[{}]", name, index);
    body = body.find(written) == std::string::npos ? "" : replaced(body, written, element);
    types.push_back(or_else(operand.type, "T"));
    parameters.push_back(fmt::format("{}{}& {}", operand.is_written ? "" : "const ", types.back(), element));
    arrays.push_back(fmt::format("aligned::{}({})",
                                 !operand.is_written ? "reads"
                                 : operand.is_read   ? "updates"
                                                     : "writes",
                                 name));
  }
  return {"#include <aligned/elementwise.hpp>",
          fmt::format("aligned::elementwise({}, [&](size_t {}, {}) {{", count, index,
                      fmt::join(parameters, ", ")),
          "  " + (body.ends_with(';') ? body : "/* the work for one element */"),
          fmt::format("}}, {});", fmt::join(arrays, ", ")),
          fmt::format("<<<aligned::elementwise_blocks<{}>({}, 256), 256>>>", fmt::join(types, ", "), count)};
}

FixWords wider_access_words(const Fix& fix) {
  const std::uint64_t bytes = fix.count * fix.size;
  FixWords text{fmt::format("let each thread take {} elements, in one access of {} bytes", fix.count, bytes)};
  if (fix.operands.empty()) {
    text.price = {
        fmt::format("each access must start on a multiple of {} bytes, and a row's last elements "
                    "need plain ones",
                    bytes)};
  } else {
    text.code = elementwise_code(fix);
  }
  return text;
}

FixWords field_order_words(const Fix& fix) {
  std::vector<std::string> code{aligned_head(fix) + " {"};
  for (const std::string& field : fix.fields) code.push_back("  " + field + ';');
  code.push_back(code.front().starts_with("typedef") ? "} " + fix.type + ';' : "};");
  return {fmt::format("order its fields by alignment, which makes it {} bytes, and move it whole", fix.count),
          with_whole_access(code, fix),
          {"initialisers that list the fields in order, and data saved in the old layout, must change"}};
}

FixWords warp_reduction_words(const Fix& fix) {
  FixWords text{"combine the lanes' values first, so that a warp updates each address once"};
  const std::string sum = replaced(fix.statement, "atomicAdd(", "aligned::warp_atomic_add(");
  if (sum == fix.statement && fix.statement.find("atomic") != std::string::npos) return text;  // not a sum
  text.code = {
      "#include <aligned/warp_atomic.hpp>",
      sum != fix.statement ? sum : "aligned::warp_atomic_add(address, value);  /* in place of atomicAdd */"};
  text.price = {"floating-point sums round differently"};
  return text;
}

FixWords block_reduction_words(const Fix& fix) {
  const std::string array = or_else(fix.store.array, "out");
  const std::string own = fmt::format("own_{}", words_in(array).back());
  const std::string update = replaced(fix.statement, '&' + array + '[', '&' + own + '[');
  return {fmt::format("let about {} blocks loop over the input, each updating a copy in shared memory, and "
                      "add the copies up at the end",
                      fix.count),
          {fmt::format("__shared__ {} {}[length];  /* set to zero, then __syncthreads() */",
                       or_else(fix.type, "T"), own),
           (update != fix.statement ? update : "atomicAdd(&" + own + "[index], value);") +
               "  /* then __syncthreads() */",
           fmt::format("for (int k = threadIdx.x; k < length; k += blockDim.x) atomicAdd(&{}[k], {}[k]);",
                       array, own)},
          {"it does not suit an atomic whose result is used"}};
}

// "alignas(16) ", on which wide accesses may rely.
std::string alignment_in(const std::string& declaration) {
  const Words words = words_in(declaration);
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (is_among(words[at], {"alignas", "__align__"}) && closing(words, at + 1) < words.size())
      return text_of(WordSpan(words).subspan(at, closing(words, at + 1) - at + 1)) + ' ';
  }
  return "";
}

FixWords padded_rows_words(const Fix& fix) {
  const std::uint64_t unit = fix.counts_words ? fix.size : 1;
  const std::uint64_t pitch = fix.row_length + fix.count;
  std::vector<std::string> extents = fix.extents;
  std::string& columns = extents.back();
  if (columns.find_first_of("<>&|^?") != std::string::npos) columns = '(' + columns + ')';
  if (fix.counts_words) {
    columns += fmt::format(" + {} / sizeof({})", fix.count * fix.size, fix.type);
  } else {
    columns = columns == std::to_string(fix.row_length) ? std::to_string(pitch)
                                                        : fmt::format("{} + {}", columns, fix.count);
  }
  return {
      fmt::format("pad its rows from {} to {} {}", fix.row_length * unit, pitch * unit,
                  fix.counts_words ? "bytes" : "elements"),
      {shared_declaration(alignment_in(fix.declaration) + or_else(fix.type, "T"), fix.variable, extents)}};
}

// A name without a declaration is a pointer, which may start anywhere in the array.
std::string array_name(const Fix& fix) { return fix.definition.file.empty() ? "array" : fix.variable; }

FixWords padded_index_words(const Fix& fix) {
  const std::string name = array_name(fix);
  const std::string factor = fix.count == 1 ? "" : fmt::format(" * {}", fix.count);
  const std::string elements =
      counted(fix.count, "element") + (fix.type.empty() ? " of " + counted(fix.size, "byte") : "");
  FixWords text{
      fmt::format("leave {} free after every {}; for rows of {}, that is a pitch of {}", elements,
                  fix.row_length, fix.row_length, fix.row_length + fix.count),
      {fmt::format("{0}[i + i / {1}{2}]  /* in place of each {0}[i] */", name, fix.row_length, factor)}};
  if (fix.extents.size() == 1 && !fix.extents.front().empty()) {
    const std::string& extent = fix.extents.front();
    const std::string size =
        extent.find_first_of(" +-<>/") == std::string::npos ? extent : '(' + extent + ')';
    text.code.insert(text.code.begin(),
                     shared_declaration(alignment_in(fix.declaration) + fix.type, name,
                                        {fmt::format("{0} + {0} / {1}{2}", size, fix.row_length, factor)}));
  } else {
    text.price.push_back(fmt::format("its size must grow by {}/{}", fix.count, fix.row_length));
  }
  return text;
}

FixWords swizzle_words(const Fix& fix) {
  const std::string name = array_name(fix);
  FixWords text{fmt::format("swizzle its rows of {} elements, which takes no more memory", fix.row_length)};
  if (fix.extents.size() == 2 &&
      fix.count * fix.size == std::max<std::uint64_t>(fix.size, common::bank_bytes)) {
    text.code = {"#include <aligned/shared_tile.hpp>",
                 fmt::format("__shared__ aligned::swizzled_tile<{}, {}> {};", fix.type,
                             fmt::join(fix.extents, ", "), name)};
    return text;
  }
  const std::uint64_t rows_per_key =
      std::uint64_t{common::shared_banks} * common::bank_bytes / (fix.row_length * fix.size);
  const auto key = [&](const std::string& row) {
    return fmt::format("{}{}{} % {}", row, rows_per_key > 1 ? fmt::format(" / {}", rows_per_key) : "",
                       fix.count > 1 ? fmt::format(" * {}", fix.count) : "", fix.row_length);
  };
  text.code = {fix.extents.size() >= 2
                   ? fmt::format("{0}[r][c ^ ({1})]  /* in place of each {0}[r][c] */", name, key("r"))
                   : fmt::format("{0}[i ^ ({1})]  /* in place of each {0}[i], of {2}-byte elements */", name,
                                 key(fmt::format("i / {}", fix.row_length)), fix.size)};
  return text;
}

FixWords split_shared_words(const Fix& fix) {
  FixWords text{"keep each field in an array of its own", {}, {"all code that indexes this array changes"}};
  const std::string type = or_else(fix.type, "T");
  const bool is_static = !fix.extents.empty() && !fix.extents.front().empty();
  for (const std::string& field : fix.fields)
    text.code.push_back(shared_declaration(fmt::format("decltype({}::{})", type, field),
                                           fix.variable + '_' + field,
                                           is_static ? fix.extents : std::vector<std::string>{"count"}));
  text.code.push_back(
      fmt::format("{0}_{1}[i]  /* in place of each {0}[i].{1} */", fix.variable, fix.fields.front()));
  return text;
}

FixWords constant_index_words(const Fix& fix) {
  const std::string array =
      fix.extents.empty() && !fix.variable.empty() ? fix.variable + ".array" : or_else(fix.variable, "array");
  const std::string& indexed = fix.fields.empty() ? array : fix.fields.front();
  return {"make every index a constant: unroll the loops over it, and choose among its elements",
          {"#pragma unroll",
           fmt::format("for (int k = 0; k < {}; ++k) {{", fix.extents.size() == 1 ? fix.extents.front()
                                                          : fix.count > 0         ? std::to_string(fix.count)
                                                                                  : "length"),
           fmt::format("  value = k == index ? {0}[k] : value;  /* to read {0}[index] */", indexed),
           fmt::format("  {0}[k] = k == index ? value : {0}[k];  /* to write it */", indexed), "}"},
          {fix.size > 0
               ? "a register, and a selection, for each element"
               : "a register, and a selection, for each element, which does not pay beyond a few dozen"}};
}

FixWords spill_words(const Fix& fix) {
  constexpr std::uint64_t most_registers = 255;
  FixWords text{"keep fewer values alive at once, also across calls that are not inlined"};
  if (fix.count >= most_registers) return text;
  text.summary += "; or allow more registers, if __launch_bounds__ or -maxrregcount caps them";
  text.code = {fmt::format("__launch_bounds__({}, 1)", fix.block_x)};
  text.price = {"with more registers, fewer warps are resident"};
  return text;
}

FixWords words_without_place(const Fix& fix) {
  switch (fix.kind) {
    case FixKind::more_per_thread: return wider_access_words(fix);
    case FixKind::element_loop:
      return {"let each block of a full grid move its elements together, in wide pieces",
              elementwise_code(fix),
              {"the loop becomes a lambda, and takes shared memory; the layout stays"}};
    case FixKind::reorder_fields: return field_order_words(fix);
    case FixKind::pad_rows: return padded_rows_words(fix);
    case FixKind::pad_index: return padded_index_words(fix);
    case FixKind::swizzle: return swizzle_words(fix);
    case FixKind::split_shared: return split_shared_words(fix);
    case FixKind::constant_index: return constant_index_words(fix);
    case FixKind::smaller_frame:
      return {fmt::format(
                  "{} bytes a thread are too many to choose among: make the lengths constants and unroll the "
                  "loops; move a table that is the same in every thread to __constant__ or __shared__ memory",
                  fix.size),
              {},
              {"a register for each element that stays"}};
    case FixKind::grid_constant:
      return {"let the threads read the parameter where it is",
              {fmt::format("const __grid_constant__ {} {}", or_else(fix.type, "T"),
                           or_else(fix.variable, "parameter"))},
              {"it must not be written"}};
    case FixKind::keep_in_registers:
      return {"inline those calls, or pass and return by value; a virtual call has to become a switch",
              {"__forceinline__  /* on each of them */"},
              {"more registers, and more code"}};
    case FixKind::fewer_live_values: return spill_words(fix);
    case FixKind::reduce_in_warp: return warp_reduction_words(fix);
    case FixKind::reduce_in_block: return block_reduction_words(fix);
    default: return {};
  }
}

}  // namespace

FixWords space_fix_words(const Fix& fix) {
  FixWords text = words_without_place(fix);
  if (!fix.definition.file.empty() && fix.kind != FixKind::element_loop)
    text.summary +=
        fmt::format(" (declared at {})", location_text({fix.definition.file, fix.definition.line}));
  if (fix.definition.file.empty() && !fix.variable.empty() &&
      (fix.kind == FixKind::pad_index || fix.kind == FixKind::swizzle))
    text.summary += fmt::format(" (in the array that {} points into)", fix.variable);
  return text;
}

}  // namespace coalesce
