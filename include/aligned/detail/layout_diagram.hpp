#pragma once

#include <aligned/detail/layout_types.hpp>

#include <string>

namespace aligned::detail {

inline std::string column(std::size_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(digits.size() < width ? width - digits.size() : 0, ' ') + digits;
}

inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

// One line of the diagram. The map has a character for each byte, or for several if the struct is large.
inline std::string draw_span(std::size_t offset, std::size_t size, std::size_t total, char mark,
                             const std::string& label) {
  if (size == 0) return "";
  const std::size_t scale = (total + 63) / 64;
  std::string map((total + scale - 1) / scale, ' ');
  for (std::size_t i = offset / scale; i <= (offset + size - 1) / scale; ++i) map[i] = mark;
  return column(offset, 6) + column(size, 6) + "  |" + map + "|  " + label + "\n";
}

template <std::size_t Count>
std::string draw(const layout<Count>& shape) {
  const auto name_of = [&](std::size_t i) {
    return shape.fields[i].name != nullptr ? shape.fields[i].name : "field " + std::to_string(i);
  };
  std::string text = counted(shape.size, "byte") + ", aligned to " + std::to_string(shape.alignment) + ", " +
                     counted(shape.padding, "byte") + " of padding, " + counted(shape.loads, "load") +
                     "\noffset  size\n";
  std::size_t end = 0;
  for (std::size_t i = 0; i != Count; ++i) {
    const field_layout& member = shape.fields[i];
    text += draw_span(end, member.offset - end, shape.size, '.', "padding");
    text += draw_span(member.offset, member.size, shape.size, '#', name_of(i));
    end = member.offset + member.size;
  }
  text += draw_span(end, shape.size - end, shape.size, '.', "padding");

  if (shape.best_size < shape.size) {
    text += counted(shape.best_size, "byte") + " in this order:";
    for (std::size_t i = 0; i != Count; ++i) text += (i == 0 ? " " : ", ") + name_of(shape.best_order[i]);
    text += "\n";
  }
  if (shape.best_loads < shape.loads) {
    text +=
        counted(shape.best_loads, "load") + " if aligned to " + std::to_string(shape.best_alignment) + "\n";
  }
  return text;
}

}  // namespace aligned::detail
