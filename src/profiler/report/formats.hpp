#pragma once

#include <array>
#include <string>
#include <string_view>

#include "analysis/gate/gate.hpp"

namespace coalesce {

struct TextStyle {
  std::optional<std::size_t> top;  // the longest that any list gets; none: what fits on a screen
  bool colour = false;
};

// What there is to tell. In a comparison, `run` and `recording` are the later ones.
struct Report {
  const RunResult& run;
  const Recording& recording;
  Gates gates;
  const RunDiff* diff = nullptr;
  TextStyle style;
};

using Writer = std::string(const Report&);
Writer to_text, to_json, to_html, to_markdown, to_csv;

struct Format {
  std::string_view ending;  // of a file's name
  Writer* write;
};

inline constexpr std::array formats{
    Format{".json", to_json},   Format{".html", to_html}, Format{".htm", to_html},
    Format{".md", to_markdown}, Format{".csv", to_csv},
};

}  // namespace coalesce
