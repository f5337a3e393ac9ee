#pragma once

#include <concepts>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Edits to a program, as data. src/profiler/fixes/ predicts and words each kind, and the checker makes it.
namespace common {

struct SourceLine {
  std::string file;  // empty if unknown
  std::uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// Each kind derives from one of these parts, which says what it is about. `members` lists what the checker
// is sent.

struct OnLines {
  std::vector<SourceLine> accesses;  // that it serves

  void members(auto& each) { each("accesses", accesses); }
};

struct OnElements : OnLines {
  std::uint64_t size = 0;  // in bytes, of what one thread owns, before the edit
};

struct OnStruct : OnElements {
  std::string type;  // with its scope and template arguments; empty if unknown
  SourceLine definition;
  std::uint64_t alignment = 0;  // that it gets, or the best that its size allows

  void members(auto& each) {
    OnLines::members(each);
    each("size", size);
    each("type", type);
    each("definition", definition);
    each("alignment", alignment);
  }
};

// It edits the definition, and so reaches every file and kernel that uses the struct.
struct ChangesStruct : OnStruct {
  bool moves_whole = false;  // the accesses must become aligned::load and store too

  void members(auto& each) {
    OnStruct::members(each);
    each("moves_whole", moves_whole);
  }
};

// In shared or local memory.
struct OnVariable : OnLines {
  std::string variable;   // empty if unknown
  SourceLine definition;  // unknown if `variable` only points into it

  void members(auto& each) {
    OnLines::members(each);
    each("variable", variable);
    each("definition", definition);
  }
};

// It gives the rows of a shared array other places.
struct OnSharedRows : OnVariable {
  std::uint64_t size = 0;        // of an element, in bytes
  std::uint64_t count = 0;       // the elements that are added to a row, or that stay together
  std::uint64_t row_length = 0;  // in elements, before the edit
  bool counts_words = false;     // the "elements" are whole accesses, each of which may hold several

  void members(auto& each) {
    OnVariable::members(each);
    each("size", size);
    each("count", count);
  }
};

struct Align : ChangesStruct {
  static constexpr std::string_view kind = "align";
  bool wraps_type = false;  // the definition must stay: it is a library's, or a template with other sizes
};

struct MoveWhole : OnStruct {
  static constexpr std::string_view kind = "move-whole";
};

struct WarpAccess : OnStruct {
  static constexpr std::string_view kind = "warp-access";
};

struct ReorderFields : ChangesStruct {
  static constexpr std::string_view kind = "reorder-fields";
  std::vector<std::string> order;  // the fields' names
  std::uint64_t new_size = 0;
};

struct GridConstant : OnVariable {
  static constexpr std::string_view kind = "grid-constant";
};

struct PadRows : OnSharedRows {
  static constexpr std::string_view kind = "pad-rows";
};

// The kinds that the checker can make, for `coalesce-report fix`. Each needs a rewriter there.
using MechanicalFix = std::variant<Align, MoveWhole, WarpAccess, ReorderFields, GridConstant, PadRows>;

template <class Kind>
concept Mechanical = requires { MechanicalFix(std::in_place_type<Kind>); };

template <class... Kinds>
std::string_view kind_of(const std::variant<Kinds...>& fix) {
  return std::visit([](const auto& each) { return each.kind; }, fix);
}

// Null unless the fix's kind is `Part`, or derives from it.
template <class Part, class Variant>
auto* part_of(Variant& fix) {
  using Pointer = std::conditional_t<std::is_const_v<Variant>, const Part*, Part*>;
  return std::visit(
      [](auto& each) -> Pointer {
        if constexpr (std::convertible_to<decltype(&each), Pointer>) return &each;
        return nullptr;
      },
      fix);
}

// An object with "kind" and the kind's members. Reading leaves out members that are missing, and throws
// std::invalid_argument for another kind or a member of the wrong type.
void to_json(nlohmann::json& out, const MechanicalFix& fix);
void from_json(const nlohmann::json& in, MechanicalFix& fix);

}  // namespace common
