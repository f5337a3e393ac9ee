#include "fixes/parts/kind.hpp"

namespace coalesce {
namespace {

// C may include such a header, and there alignas cannot follow `struct`.
bool may_be_c(const common::Align& fix) {
  const std::string& file = fix.definition.file;
  return file.ends_with(".h") || file.ends_with(".c");
}

FixWords definition_words(const common::Align& fix) {
  FixWords words{
      .summary = fmt::format("align {}{} to {} bytes, which keeps its size", name_or(fix.type, "the struct"),
                             declared_text(fix.definition), fix.alignment),
      .steps = {fmt::format("type: give {} alignas({}), in place of any alignment that it has",
                            name_or(fix.type, "the struct") + (may_be_c(fix) ? "'s first field alone" : ""),
                            fix.alignment)},
      .name = fmt::format("alignas({}) on {}", fix.alignment, subject_of(fix))};
  const char* field = fix.alignment <= 2   ? "char"
                      : fix.alignment == 4 ? "short"
                      : fix.alignment == 8 ? "float"
                                           : "double";
  const char* others = fix.alignment > 2 * sizeof(double) ? "y, z, w" : "y";
  add_sketch(words, may_be_c(fix) ? fmt::format("#include <stdalign.h>  /* for C */\ntypedef struct {{ "
                                                "alignas({0}) {1} x; {1} {2}; }} Example;",
                                                fix.alignment, field, others)
                                  : fmt::format("struct alignas({}) Example {{ {} x, {}; }};", fix.alignment,
                                                field, others));
  return words;
}

FixWords wrapper_words(const common::Align& fix, const Places& places) {
  const bool is_complex = fix.type.starts_with("std::complex<");
  const std::string wrapper = is_complex
                                  ? "aligned" + fix.type.substr(fix.type.find(':'))
                                  : fmt::format("aligned::with_alignment<{}, {}>", fix.type, fix.alignment);
  return {
      .summary = fmt::format(
          "keep the struct's definition, and use a type of the same size that is aligned to {} bytes",
          fix.alignment),
      .steps = {fmt::format(
          "type: use {} (from <aligned/{}.hpp>) for {}", wrapper, is_complex ? "complex" : "with_alignment",
          places.field.empty() ? arrays_text(places) + ", where it is allocated and in every pointer to it"
                               : "the field " + as_code(places.field))}};
}

}  // namespace

template <>
Behaviour behaviour_of_kind(const common::Align& fix) {
  const auto replay = [fix](const Evidence& launch, const AccessGroup& group) {
    return realigned(fix, fix.moves_whole, launch.recording.types, group);
  };
  return {
      .reach = fix.wraps_type ? Reach::arrays : Reach::type, .replay = replay, .change_workload = nullptr};
}

template <>
FixWords words_of_kind(const common::Align& fix, const Places& places) {
  FixWords words = fix.wraps_type ? wrapper_words(fix, places) : definition_words(fix);
  words.needs = fmt::format(
      "every pointer to it is a multiple of {} (check casts, memory pools and packed structs), and no struct "
      "that holds it is saved or shared with other code",
      fix.alignment);
  if (!fix.moves_whole) return words;
  words.summary += ", and load and store it as a whole";
  if (!fix.wraps_type) words.name += ", moved whole";
  add_whole_move(words, fix, places);
  return words;
}

}  // namespace coalesce
