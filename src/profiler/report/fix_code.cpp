#include "report/fix_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <regex>

#include "analysis/source/words.hpp"

namespace coalesce {
namespace {

using common::Fix;
using common::FixKind;
using common::Spelling;

std::string bracketed(const std::string& expression) {
  const Words parts = words_in(expression);
  const bool is_single = parts.size() <= 1 || (parts[0] == "(" && closing(parts, 0) + 1 == parts.size());
  return is_single || expression.find_first_of("+-*/%&|^?< ") == std::string::npos ? expression
                                                                                   : "(" + expression + ")";
}

// A number is only the first of the columns.
bool starts_row(const Spelling& access) {
  return access.column.find_first_not_of("0123456789") == std::string::npos;
}

// The struct that an access lies in: its member path, less the field at the end.
std::string struct_at(const Spelling& access, const Fix& fix, const char* placeholder) {
  std::string path = access.member;
  const std::size_t dot = path.rfind('.');
  if (dot != std::string::npos) {
    const std::string field = path.substr(dot + 1, path.find('[', dot) - dot - 1);
    if (fix.fields.empty() || std::ranges::count(fix.fields, field) > 0) path.resize(dot);
  }
  return fmt::format("{}[{}]{}", or_else(access.array, placeholder), or_else(access.index, "i"), path);
}

Code wrapper_code(const Fix& fix) {
  const bool is_complex = fix.type.starts_with("std::complex<");
  const std::string wrapper =
      is_complex ? "aligned" + fix.type.substr(fix.type.find(':'))
                 : fmt::format("aligned::with_alignment<{}, {}>", or_else(fix.type, "T"), fix.alignment);
  return {fmt::format("#include <aligned/{}.hpp>", is_complex ? "complex" : "with_alignment"),
          wrapper + "  /* in place of " + fix.type + " */"};
}

Code alignment_code(const Fix& fix) {
  const Code code = fix.wraps_type ? wrapper_code(fix) : Code{aligned_head(fix)};
  return fix.moves_whole ? with_whole_access(code, fix) : code;
}

Code warp_access_code(const Fix& fix) {
  const auto arguments = [](const Spelling& access, const char* placeholder) {
    return fmt::format("{}, {}, {}", or_else(access.array, placeholder), or_else(access.index, "i"),
                       or_else(access.count, "count"));
  };
  Code code{"#include <aligned/warp_access.hpp>"};
  if (fix.loads)
    code.push_back(fmt::format("auto value = aligned::warp_load({});", arguments(fix.load, "in")));
  if (fix.stores) code.push_back(fmt::format("aligned::warp_store({}, value);", arguments(fix.store, "out")));
  return code;
}

Code one_access_code(const Fix& fix) {
  const auto first = [&](const Spelling& access, const char* placeholder) {
    const bool counts_row =
        !access.row.empty() && (starts_row(access) || has_word(words_in(access.loop), access.column));
    return counts_row ? fmt::format("&{}[{} * {}]", access.matrix, fix.count, bracketed(access.row))
                      : fmt::format("&{}[first]", or_else(access.array, placeholder));
  };
  Code code{"#include <aligned/access.hpp>", fmt::format("struct alignas({}) Owned {{ {} at[{}]; }};",
                                                         fix.size, or_else(fix.type, "T"), fix.count)};
  if (fix.loads)
    code.push_back(fmt::format("Owned owned = aligned::load(reinterpret_cast<const Owned*>({}));",
                               first(fix.load, "in")));
  if (fix.stores)
    code.push_back(
        fmt::format("aligned::store(reinterpret_cast<Owned*>({}), owned);", first(fix.store, "out")));
  return code;
}

Code arrays_code(const Fix& fix) {
  const std::string type = or_else(fix.type, "T");
  const Spelling& access = any_access(fix);
  const std::string array = words_in(access.array).size() == 1 ? access.array : "data";
  Code code{"#include <aligned/soa.hpp>"};
  // A comma would split the macro's first argument.
  if (!fix.fields.empty()) {
    code.push_back(fmt::format("ALIGNED_FIELDS({}, {});",
                               type.find(',') == std::string::npos ? type : "(" + type + ")",
                               fmt::join(fix.fields, ", ")));
  }
  code.push_back(fmt::format("aligned::soa_vector<{}> {}({});  /* on the host */", type, array,
                             or_else(words_in(access.count).size() == 1 ? access.count : "", "count")));
  code.push_back(fmt::format("aligned::soa_view<{}> {}  /* as the parameter */", type, array));
  return code;
}

Code transposed_code(const Fix& fix) {
  const Spelling& access = any_access(fix);
  if (access.row.empty())
    return {or_else(access.array, "data") + "[k * count + i]  /* element k of thread i */"};
  if (starts_row(access)) {
    return {fmt::format("{0}[k * {1} + {2}]  /* element k of row {2} */", access.matrix,
                        bracketed(or_else(access.count, "count")), access.row)};
  }
  return {fmt::format("{}[{} * {} + {}]  /* for {}[{}]{} */", access.matrix,
                      bracketed(or_else(access.column, "k")), bracketed(or_else(access.count, "count")),
                      access.row, access.array, access.index, access.member)};
}

Code warp_per_row_code(const Fix& fix) {
  Code code;
  for (const std::string& statement : fix.thread_statements) {
    // Dividing suits only a statement that just numbers the threads along x.
    if (statement.find("threadIdx.x") == std::string::npos || statement.find('[') != std::string::npos)
      continue;
    const std::size_t value = statement.find_first_not_of(' ', statement.find('=') + 1);
    code.push_back(fmt::format("{}{} / 32;", statement.substr(0, value), bracketed(statement.substr(value))));
  }
  static const std::regex counting(
      R"(for \(([^=;]*?(\w+)) *= *([^;,]+);([^;]+); *(?:\+\+\2|\2\+\+|\2 *\+= *1) *\))");
  std::smatch loop;
  if (std::regex_match(fix.row_loop, loop, counting)) {
    code.push_back(fmt::format("for ({} = {}threadIdx.x % 32;{}; {} += 32)", loop.str(1),
                               loop.str(3) == "0" ? "" : loop.str(3) + " + ", loop.str(4), loop.str(2)));
  } else {
    code.emplace_back("for (int k = threadIdx.x % 32; k < row_length; k += 32)");
  }
  return code;
}

Code block_code(const Fix& fix) {
  Code code;
  for (std::string statement : fix.kind == FixKind::swap_x_and_y ? fix.thread_statements : Code{}) {
    for (const char* coordinate : {"Idx.", "Dim."}) {
      for (std::size_t at = 0; (at = statement.find(coordinate, at)) != std::string::npos;) {
        char& axis = statement[at += std::strlen(coordinate)];
        if (axis == 'x' || axis == 'y') axis = axis == 'x' ? 'y' : 'x';
      }
    }
    code.push_back(statement + ";");
  }
  code.push_back(fmt::format("dim3 block({}, {});", fix.block_x, fix.block_y));
  return code;
}

}  // namespace

std::string or_else(const std::string& text, const char* placeholder) {
  return text.empty() ? placeholder : text;
}

const Spelling& any_access(const Fix& fix) {
  return fix.load.index.empty() || (fix.load.column.empty() && !fix.store.column.empty()) ? fix.store
                                                                                          : fix.load;
}

Code with_whole_access(Code code, const Fix& fix) {
  code.insert(code.begin(), "#include <aligned/access.hpp>");
  if (fix.loads)
    code.push_back(fmt::format("auto value = aligned::load(&{});", struct_at(fix.load, fix, "in")));
  if (fix.stores)
    code.push_back(fmt::format("aligned::store(&{}, value);", struct_at(fix.store, fix, "out")));
  return code;
}

std::string aligned_head(const Fix& fix) {
  const std::string scoped = fix.type.substr(0, fix.type.find('<'));
  const std::string name = or_else(scoped.substr(scoped.rfind(':') + 1), "T");
  const Words line = words_in(fix.declaration);
  const char* keyword = has_word(line, "class") ? "class" : has_word(line, "union") ? "union" : "struct";
  const bool is_unnamed = !line.empty() && !has_word(split_at(line, "{").front(), name);
  const bool had_alignment = has_word(line, "alignas") || has_word(line, "__align__");
  return fmt::format("{}{} alignas({}){}{}", is_unnamed ? "typedef " : "", keyword, fix.alignment,
                     is_unnamed ? "" : " " + name, had_alignment ? "  /* in place of its alignment */" : "");
}

// Comments are closed, since a line may be wrapped.
Code code_of(const Fix& fix) {
  switch (fix.kind) {
    case FixKind::align: return alignment_code(fix);
    case FixKind::move_whole: return with_whole_access({}, fix);
    case FixKind::warp_access: return warp_access_code(fix);
    case FixKind::one_access: return one_access_code(fix);
    case FixKind::split_fields: return arrays_code(fix);
    case FixKind::widen_block:
    case FixKind::swap_x_and_y: return block_code(fix);
    case FixKind::warp_per_row: return warp_per_row_code(fix);
    case FixKind::interleave: return transposed_code(fix);
    default: return {};
  }
}

}  // namespace coalesce
