#include "collect/python/interpreter.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string_view>

#include "collect/python/symbols.hpp"

namespace coalesce {
namespace {

template <class T = const char*>
T member_at(const char* object, std::size_t offset) {
  T value;
  std::memcpy(static_cast<void*>(&value), object + offset, sizeof value);
  return value;
}

// From 3.13, `_PyRuntime` starts with a table of offsets, for they differ between builds. `places` says where
// each stands in that table.
std::optional<Interpreter::Layout> layout_in_table(Interpreter::Layout places) {
  constexpr std::string_view cookie = "xdebugpy";
  const char* table = nullptr;
  if (!find_in_python(table, "_PyRuntime") || std::string_view(table, cookie.size()) != cookie)
    return std::nullopt;
  for (std::size_t* member :
       {&places.frames, &places.previous, &places.code, &places.position, &places.file, &places.function,
        &places.first_line, &places.bytecode, &places.type, &places.copy_index, &places.copies}) {
    if (*member != 0) *member = member_at<std::uint64_t>(table, *member);
  }
  return places;
}

// The numbers are offsetof() in each version's headers, which a minor version keeps.
std::optional<Interpreter::Layout> layout_of(std::string_view version) {
  using Layout = Interpreter::Layout;
  // clang-format off
  if (version.starts_with("3.9."))
    return Layout{.frames = 24, .previous = 24, .code = 32, .position = 104, .file = 104, .function = 112,
                  .first_line = 40, .bytes_per_index = 1};
  if (version.starts_with("3.10."))
    return Layout{.frames = 24, .previous = 24, .code = 32, .position = 96, .file = 104, .function = 112,
                  .first_line = 40, .bytes_per_index = 2};
  if (version.starts_with("3.11."))
    return Layout{.frames = 56, .current_frame = 8, .previous = 48, .code = 32, .position = 56, .file = 112,
                  .function = 128, .first_line = 72, .bytecode = 184};
  if (version.starts_with("3.12."))
    return Layout{.frames = 56, .current_frame = 0, .previous = 8, .code = 0, .position = 56, .file = 112,
                  .function = 128, .first_line = 68, .bytecode = 192};
  if (version.starts_with("3.13."))
    return layout_in_table({.frames = 184, .previous = 232, .code = 240, .position = 248, .file = 280,
                            .function = 296, .first_line = 312, .bytecode = 344, .type = 360});
  if (version.starts_with("3.14."))
    return layout_in_table({.frames = 208, .previous = 256, .code = 264, .position = 272, .file = 320,
                            .function = 336, .first_line = 352, .bytecode = 384, .type = 408,
                            .copy_index = 304, .copies = 392});
  if (version.starts_with("3.15."))
    return layout_in_table({.frames = 208, .previous = 320, .code = 328, .position = 336, .file = 384,
                            .function = 400, .first_line = 416, .bytecode = 448, .type = 472,
                            .copy_index = 368, .copies = 456});
  // clang-format on
  return std::nullopt;
}

}  // namespace

bool Interpreter::is_loaded() { return dlsym(RTLD_DEFAULT, "Py_GetVersion") != nullptr; }

std::optional<Interpreter> Interpreter::find() {
  const char* (*version)() = nullptr;
  if (!find_in_python(version, "Py_GetVersion")) return std::nullopt;
  const auto layout = layout_of(version());
  // A build that traces references has larger objects, and this function.
  if (!layout || dlsym(RTLD_DEFAULT, "PyModule_Create2TraceRefs") != nullptr) return std::nullopt;
  Interpreter python;
  python.layout_ = *layout;
  find_in_python(python.range_at_, "PyCode_Addr2Location");
  const bool has_all = find_in_python(python.code_type_, "PyCode_Type") &&
                       find_in_python(python.thread_state_, "PyGILState_GetThisThreadState") &&
                       find_in_python(python.line_at_, "PyCode_Addr2Line") &&
                       find_in_python(python.length_of_, "PyUnicode_GetLength") &&
                       find_in_python(python.character_at_, "PyUnicode_ReadChar");
  return has_all ? std::optional(python) : std::nullopt;
}

const char* Interpreter::innermost_frame() const {
  const char* state = thread_state_();
  const char* frames = state != nullptr ? member_at(state, layout_.frames) : nullptr;
  return frames != nullptr && layout_.current_frame ? member_at(frames, *layout_.current_frame) : frames;
}

const char* Interpreter::caller_of(const char* frame) const { return member_at(frame, layout_.previous); }

std::optional<CodePlace> Interpreter::place_of(const char* frame) const {
  constexpr std::uintptr_t tag_bits = 3;  // 3.14 marks its references there
  const char* code = member_at(frame, layout_.code);
  code -= reinterpret_cast<std::uintptr_t>(code) & tag_bits;
  if (code == nullptr || member_at<const void*>(code, layout_.type) != code_type_) return std::nullopt;
  CodePlace place{code, member_at(code, layout_.file), member_at(code, layout_.function),
                  member_at<int>(code, layout_.first_line)};
  if (layout_.bytecode == 0) {
    place.offset = member_at<int>(frame, layout_.position) * layout_.bytes_per_index;
    return place;
  }
  const int copy = layout_.copies != 0 ? member_at<int>(frame, layout_.copy_index) : 0;
  // The array of copies starts with its length.
  const char* start = copy == 0 ? code + layout_.bytecode
                                : member_at(member_at(code, layout_.copies), sizeof(void*) * (1 + copy));
  place.offset = static_cast<int>(member_at(frame, layout_.position) - start);
  return place;
}

// Python's own encoders allocate, and so need the GIL.
std::string Interpreter::text_of(const char* string) const {
  constexpr char32_t first_surrogate = 0xd800, last_surrogate = 0xdfff;
  std::string text;
  for (std::ptrdiff_t i = 0; i < length_of_(string); ++i) {
    const char32_t character = character_at_(string, i);
    // A surrogate stands for a byte of a file's name that is not UTF-8.
    if (character < 0x80 || (character >= first_surrogate && character <= last_surrogate)) {
      text += static_cast<char>(character & 0xffU);
    } else {
      text += std::filesystem::path(std::u32string(1, character)).string();
    }
  }
  return text;
}

std::optional<PythonFrame> Interpreter::describe(const CodePlace& place) const {
  if (place.offset < 0) return std::nullopt;
  int line = 0, column = 0, end_line = 0, end_column = 0;
  if (range_at_ != nullptr) {
    range_at_(place.code, place.offset, &line, &column, &end_line, &end_column);
  } else {
    line = line_at_(place.code, place.offset);
  }
  if (line <= 0) return std::nullopt;
  const auto counted = [](int number) { return static_cast<std::uint32_t>(std::max(number, 0)); };
  return PythonFrame{text_of(place.file), text_of(place.function), counted(line),
                     counted(column),     counted(end_line),       counted(end_column)};
}

}  // namespace coalesce
