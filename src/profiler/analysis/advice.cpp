#include "analysis/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <filesystem>

namespace coalesce {
namespace {

std::string name_or_placeholder(const AdviceContext& context) {
  return context.type_name.empty() ? "T" : context.type_name;
}

std::string subject(const Types& types, const Diagnosis& diagnosis, const AdviceContext& context) {
  if (diagnosis.struct_type) {
    const Type& type = types[diagnosis.struct_type->type];
    return fmt::format("{} ({} bytes, aligned to {})", context.type_name, type.size, type.alignment);
  }
  if (context.type_name.empty())
    return fmt::format("a {}-byte element of unknown type", diagnosis.struct_bytes);
  return fmt::format("{} ({} bytes from lane to lane)", context.type_name, diagnosis.struct_bytes);
}

std::string in_pieces(const std::vector<Span>& pieces) {
  const auto [narrowest, widest] = std::ranges::minmax(pieces, {}, &Span::width);
  if (narrowest.width == widest.width)
    return fmt::format("{} pieces of {} byte{}", pieces.size(), widest.width, widest.width == 1 ? "" : "s");
  return fmt::format("{} pieces of {} to {} bytes", pieces.size(), narrowest.width, widest.width);
}

std::uint64_t bytes_of(const std::vector<Span>& spans) {
  std::uint64_t bytes = 0;
  for (const Span& span : spans) bytes += span.width;
  return bytes;
}

// Types of the standard library or the toolkit cannot be edited, but have a replacement.
std::string replacement_for(const std::string& name) {
  constexpr std::string_view standard = "std::complex<";
  return name.starts_with(standard) ? "aligned::complex<" + name.substr(standard.size()) : "";
}

void add_whole_access(Fix& fix, const AdviceContext& context) {
  fix.code.insert(fix.code.begin(), "#include <aligned/access.hpp>");
  if (context.loads) fix.code.push_back(name_or_placeholder(context) + " value = aligned::load(&in[i]);");
  if (context.stores) fix.code.emplace_back("aligned::store(&out[i], value);");
}

void add_growth(Fix& fix, const Types& types, const Diagnosis& diagnosis) {
  const Realignment layout(types, diagnosis.struct_type->type, diagnosis.alignment);
  for (TypeId id = 0; id < types.size(); ++id) {
    if (types[id].kind != TypeKind::structure || types[id].name.starts_with("__")) continue;
    const bool moves_a_field = std::ranges::any_of(types[id].fields, [&](const Field& field) {
      return layout.offset_in(id, field.offset) != field.offset;
    });
    if (layout.size_of(id) != types[id].size) {
      fix.price.push_back(fmt::format("{} holds it, and grows from {} to {} bytes", types[id].name,
                                      types[id].size, layout.size_of(id)));
    } else if (moves_a_field) {
      fix.price.push_back(types[id].name + " holds it, and its fields move");
    }
  }
}

Fix advise_alignment(const Types& types, const AccessGroup& group, const Diagnosis& diagnosis,
                     const AdviceContext& context) {
  const std::string name = name_or_placeholder(context);
  Fix fix{.summary = fmt::format("align it to {}, at the same size", diagnosis.alignment)};
  if (const std::string replacement = replacement_for(name); !replacement.empty()) {
    fix.code = {"#include <aligned/complex.hpp>", replacement + "  // in place of " + name};
  } else {
    const std::string unqualified = name.substr(0, name.find('<'));
    const std::size_t scope = unqualified.rfind("::");
    fix.code = {fmt::format("struct alignas({}) {}", diagnosis.alignment,
                            unqualified.substr(scope == std::string::npos ? 0 : scope + 2))};
  }
  if (!context.alignas_suffices) {
    fix.summary += ", and move it whole";
    add_whole_access(fix, context);
  }
  if (diagnosis.struct_type) add_growth(fix, types, diagnosis);
  const PointerArgument* pointer = group.pointee.pointer;
  fix.price.push_back(
      pointer != nullptr && pointer->address % diagnosis.alignment != 0
          ? fmt::format("this launch's pointer is not a multiple of {}, and would fault", diagnosis.alignment)
          : fmt::format("pointers to it must be multiples of {}; check casts", diagnosis.alignment));
  if (diagnosis.alignment > 4)
    fix.price.emplace_back("32-bit MSVC before 2017 refuses it by value (C2719): pass const&");
  return fix;
}

Fix advise_arrays(const AdviceContext& context) {
  const std::string name = name_or_placeholder(context);
  return {"keep each field in an array of its own, or split the struct",
          {"#include <aligned/soa.hpp>", "aligned::soa_vector<" + name + "> data(count);",
           "__global__ void kernel(aligned::soa_view<" + name + "> data)"},
          {"all code that indexes this array changes"}};
}

Fix advise_lanes(const AccessGroup& group, const Diagnosis& diagnosis, const AdviceContext& context) {
  const LanePattern& lanes = diagnosis.lanes;
  if (diagnosis.cause == Cause::idle_lanes)
    return {"compact the work, so that active lanes and their data are neighbours",
            {},
            {"a pass that builds the compact list"}};
  if (diagnosis.cause == Cause::scattered)
    return {"sort or bin the indices; the figures are the best case, in which they become consecutive",
            {},
            {"the sort, which pays only if the order is reused"}};
  if (diagnosis.cause == Cause::misaligned_base) {
    if (context.is_stencil)
      return {"stage the row in shared memory: neighbouring offsets cannot all be aligned",
              {},
              {"a barrier, and L1 already serves most of the overlap"}};
    return {"start each warp's data on a multiple of 32 bytes: shift the index, or pad the rows",
            {"cudaMallocPitch(&data, &pitch, row_bytes, rows);"},
            {"up to 31 bytes more per row, or the pitch's padding"}};
  }
  const bool rows_are_short = lanes.run > group.instructions.front()->width && lanes.run < sector_bytes;
  if (context.warps_span_rows && (rows_are_short || lanes.shares_elements)) {
    return {"make the block wider in x, so that a warp stays in one row", {"dim3 block(32, 8);"}, {}};
  }
  if (group.loops_over_element)
    return {"give each row a warp: its lanes take neighbouring elements, then reduce",
            {"for (int k = threadIdx.x % 32; k < row_length; k += 32)"},
            {"32 times the threads, and a warp reduction"}};
  if (group.spans.size() > 1 && bytes_of(group.spans) == group.element_bytes) {
    return {"let neighbouring lanes take neighbouring elements",
            {"data[base + k * blockDim.x + threadIdx.x]"},
            {}};
  }
  if (group.spans.size() == 1 && lanes.step > 0 && lanes.step < std::int64_t{sector_bytes}) {
    return {"pack the elements that are used into an array of their own",
            {},
            {"all code that indexes this array changes"}};
  }
  return {
      "let threadIdx.x run along the contiguous index; where another access needs this order, go through a "
      "tile in shared memory; where the index is loaded, sort it",
      {"data[row * width + threadIdx.x]"}};
}

}  // namespace

std::string describe(const Types& types, const AccessGroup& group, const Diagnosis& diagnosis,
                     const AdviceContext& context) {
  const LanePattern& lanes = diagnosis.lanes;
  const std::string elements = group.pointee.name.empty() ? "" : " through " + group.pointee.name;
  switch (diagnosis.cause) {
    case Cause::under_aligned:
    case Cause::odd_size:
      return subject(types, diagnosis, context) + " moves in " + in_pieces(diagnosis.pieces);
    case Cause::split_access:
      return subject(types, diagnosis, context) + " is aligned, yet moves in " + in_pieces(diagnosis.pieces);
    case Cause::partial_struct:
      return fmt::format("only {} bytes of each {} are used", bytes_of(diagnosis.pieces),
                         subject(types, diagnosis, context));
    case Cause::misaligned_base:
      return fmt::format("lanes are adjacent, but start {} bytes into a sector", lanes.start_in_sector);
    case Cause::strided:
      return fmt::format("lanes step {} bytes{}, using {} at a time", lanes.step, elements, lanes.run);
    case Cause::idle_lanes:
      return fmt::format("only {:.0f} of 32 lanes are active, and the rest leave gaps",
                         lanes.active_share * warp_size);
    case Cause::scattered: break;
  }
  return "lanes have no regular step" + elements;
}

Fix advise_warp_access(const AdviceContext& context) {
  Fix fix{"let each warp move its 32 elements together",
          {"#include <aligned/warp_access.hpp>"},
          {"lanes must call it together; the layout stays"}};
  if (context.loads)
    fix.code.push_back(name_or_placeholder(context) + " value = aligned::warp_load(in, i, count);");
  if (context.stores) fix.code.emplace_back("aligned::warp_store(out, i, count, value);");
  return fix;
}

Fix advise(const Types& types, const AccessGroup& group, const Diagnosis& diagnosis,
           const AdviceContext& context) {
  if (diagnosis.cause == Cause::under_aligned) return advise_alignment(types, group, diagnosis, context);
  if (diagnosis.cause == Cause::split_access) {
    Fix fix{"move it whole"};
    add_whole_access(fix, context);
    return fix;
  }
  if (diagnosis.struct_bytes == 0) return advise_lanes(group, diagnosis, context);
  if (!diagnosis.by_warp) return advise_arrays(context);
  Fix fix = advise_warp_access(context);
  if (const std::uint64_t padded = std::bit_ceil(diagnosis.struct_bytes);
      padded <= widest_access && padded > diagnosis.struct_bytes) {
    fix.price.push_back(fmt::format("padding to {} bytes would show 100% too, but move {}% more bytes",
                                    padded,
                                    100 * (padded - diagnosis.struct_bytes) / diagnosis.struct_bytes));
  }
  return fix;
}

}  // namespace coalesce
