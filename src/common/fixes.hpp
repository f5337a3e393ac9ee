#pragma once

#include <concepts>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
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

// It gives the block another shape.
struct OnBlock : OnLines {
  std::uint32_t block_x = 0, block_y = 0;

  void members(auto& each) {
    OnLines::members(each);
    each("block_x", block_x);
    each("block_y", block_y);
  }
};

struct OnAtomics : OnLines {
  bool is_sum = true;  // unless its line shows another kind of atomic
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

struct SplitFields : OnStruct {
  static constexpr std::string_view kind = "split-fields";
  std::vector<std::string> fields;  // inherited ones first; empty if they cannot be listed
};

struct ElementLoop : OnStruct {
  static constexpr std::string_view kind = "element-loop";
};

struct WidenBlock : OnBlock {
  static constexpr std::string_view kind = "widen-block";
};

struct SwapXAndY : OnBlock {
  static constexpr std::string_view kind = "swap-x-and-y";
};

struct WarpPerRow : OnLines {
  static constexpr std::string_view kind = "warp-per-row";
};

// It changes how an array is stored, whose rows of `size` bytes each belong to one thread.
struct OnRows : OnElements {
  void members(auto& each) {
    OnLines::members(each);
    each("size", size);
  }
};

struct Interleave : OnRows {
  static constexpr std::string_view kind = "interleave";
};

struct TransposedCopy : OnRows {
  static constexpr std::string_view kind = "transposed-copy";
  std::string kernel;  // that gets the copy, without its scope; empty for each one that runs the lines

  void members(auto& each) {
    OnRows::members(each);
    each("kernel", kernel);
  }
};

struct Pack : OnElements {
  static constexpr std::string_view kind = "pack";
};

struct OneAccess : OnElements {
  static constexpr std::string_view kind = "one-access";
  std::uint64_t count = 0;  // of the elements that make up `size`
};

struct MorePerThread : OnLines {
  static constexpr std::string_view kind = "more-per-thread";
  std::uint64_t element_bytes = 0;
  std::uint64_t count = 0;       // of the elements in one access
  bool is_element_wise = false;  // so aligned::elementwise can do the work

  void members(auto& each) {
    OnLines::members(each);
    each("count", count);
  }
};

// A loop loads or stores one address in every iteration, because its pointers might overlap.
struct HoldInRegisters : OnLines {
  static constexpr std::string_view kind = "hold-in-registers";
  bool keeps_order = false;  // of a floating-point sum, even where starting it from zero would be faster

  void members(auto& each) {
    OnLines::members(each);
    each("keeps_order", keeps_order);
  }
};

struct FollowContiguous : OnLines {
  static constexpr std::string_view kind = "follow-contiguous";
};

struct ThroughTile : OnLines {
  static constexpr std::string_view kind = "through-tile";
};

struct AlignRows : OnLines {
  static constexpr std::string_view kind = "align-rows";
};

struct StageRow : OnLines {
  static constexpr std::string_view kind = "stage-row";
};

struct Compact : OnLines {
  static constexpr std::string_view kind = "compact";
};

struct SortIndices : OnLines {
  static constexpr std::string_view kind = "sort-indices";
};

// A thread loads from where it would have stored, so that its store is in order.
struct GatherInstead : OnLines {
  static constexpr std::string_view kind = "gather-instead";
};

// Arrays that are read through one index become one array of vectors of `size` bytes.
struct JoinArrays : OnElements {
  static constexpr std::string_view kind = "join-arrays";
  std::uint64_t count = 0;  // of the arrays
};

struct KeepOnDevice : OnLines {
  static constexpr std::string_view kind = "keep-on-device";
  bool by_copies = false;  // which suit pinned memory and a few bytes better than a prefetch
};

struct AvoidHeap : OnLines {
  static constexpr std::string_view kind = "avoid-heap";
  bool allocates = true;  // the kernel itself, and not an earlier one
};

struct PadAndTranspose : OnLines {
  static constexpr std::string_view kind = "pad-and-transpose";
};

struct PassContiguous : OnLines {
  static constexpr std::string_view kind = "pass-contiguous";
};

struct LeaveToLibrary : OnLines {
  static constexpr std::string_view kind = "leave-to-library";
};

struct ConstantIndex : OnVariable {
  static constexpr std::string_view kind = "constant-index";
  std::uint64_t length = 0;  // 0 if unknown
};

// A pointer or a reference picks one of several local arrays at run time.
struct SelectValues : OnVariable {
  static constexpr std::string_view kind = "select-values";
};

struct SmallerFrame : OnVariable {
  static constexpr std::string_view kind = "smaller-frame";
  std::uint64_t bytes = 0;  // that each thread indexes at run time
};

struct KeepInRegisters : OnVariable {
  static constexpr std::string_view kind = "keep-in-registers";
};

struct FewerLiveValues : OnLines {
  static constexpr std::string_view kind = "fewer-live-values";
  std::uint64_t block_threads = 0;
  std::uint32_t registers = 0;  // that a thread has now; 0 if unknown
};

struct PadIndex : OnSharedRows {
  static constexpr std::string_view kind = "pad-index";
  bool has_pitch = false;  // the index has the rows' length as a factor, so only a constant changes
};

struct Swizzle : OnSharedRows {
  static constexpr std::string_view kind = "swizzle";
  bool suits_tile = false;  // aligned::swizzled_tile can take the place of its declaration
};

struct SplitShared : OnVariable {
  static constexpr std::string_view kind = "split-shared";
  std::vector<std::string> fields;  // that its lines use
};

struct ReduceInWarp : OnAtomics {
  static constexpr std::string_view kind = "reduce-in-warp";
};

struct ReduceInBlock : OnAtomics {
  static constexpr std::string_view kind = "reduce-in-block";
  std::uint64_t blocks = 0;
};

// A loop that one thread, one block or a small grid runs is shared out among this many blocks.
struct SpreadLoop : OnLines {
  static constexpr std::string_view kind = "spread-loop";
  std::uint64_t blocks = 0;
  std::uint64_t block_threads = 0;
  bool strides_by_grid = false;  // already, so only the launch changes

  void members(auto& each) {
    OnLines::members(each);
    each("blocks", blocks);
    each("block_threads", block_threads);
  }
};

// As in a matrix product, a block loads square tiles once, and its threads read them in shared memory.
struct ShareTiles : OnLines {
  static constexpr std::string_view kind = "share-tiles";
  std::uint32_t side = 0;
};

// One thread does the work of `count`.
struct JoinsThreads : OnLines {
  std::uint32_t count = 0;
};

struct SeveralCells : JoinsThreads {
  static constexpr std::string_view kind = "several-cells";
};

// It combines that many elements in a register, before its block reduces them in shared memory.
struct SumFirst : JoinsThreads {
  static constexpr std::string_view kind = "sum-first";
};

// Of a tiled product, so that each value which it reads from a tile serves several.
struct SeveralOutputs : JoinsThreads {
  static constexpr std::string_view kind = "several-outputs";
};

// They go through one loop together, and share what it loads for all threads alike.
struct SeveralItems : JoinsThreads {
  static constexpr std::string_view kind = "several-items";
};

// Arguments that bound short loops become constants.
struct ConstantSizes : OnLines {
  static constexpr std::string_view kind = "constant-sizes";
  std::vector<std::string> arguments;  // "radius = 3"
  bool are_divisors = false;           // and not the bounds of loops
};

struct CheaperMath : OnLines {
  static constexpr std::string_view kind = "cheaper-math";
  std::vector<std::string> calls;        // "expf", or "/"
  std::vector<SourceLine> with_doubles;  // whose constants make float arithmetic double
};

struct ReduceByShuffles : OnLines {
  static constexpr std::string_view kind = "reduce-by-shuffles";
  bool is_scan = false;
};

struct LeaveConstantMemory : OnLines {
  static constexpr std::string_view kind = "leave-constant-memory";
};

struct AvoidDivision : OnLines {
  static constexpr std::string_view kind = "avoid-division";
  enum class By { shared_value, root, wrapping };
  By by = By::shared_value;
};

// Each block does the work of `count`, one after the other.
struct LoopOverBlocks : JoinsThreads {
  static constexpr std::string_view kind = "loop-over-blocks";
};

// A loop makes the loads of `count` iterations at once.
struct LoadAhead : OnLines {
  static constexpr std::string_view kind = "load-ahead";
  std::uint32_t count = 0;
};

// Threads take their own items in the order of the list through which they find their neighbours.
struct FollowList : OnLines {
  static constexpr std::string_view kind = "follow-list";
  std::string list;
};

// A block whose loops step by its size does the same work with this many threads.
struct ResizeBlock : OnLines {
  static constexpr std::string_view kind = "resize-block";
  std::uint32_t threads = 0;
};

// `factor` times as many threads each take a shorter run of the items.
struct SmallerChunks : OnLines {
  static constexpr std::string_view kind = "smaller-chunks";
  std::uint64_t factor = 0;
};

struct ShrinkGrid : OnLines {
  static constexpr std::string_view kind = "shrink-grid";
};

struct MultiplyOut : OnLines {
  static constexpr std::string_view kind = "multiply-out";
};

struct SeedAtOnce : OnLines {
  static constexpr std::string_view kind = "seed-at-once";
};

// Between findings that gain alike, the earlier kind is listed first.
using Fix =
    std::variant<Align, MoveWhole, WarpAccess, SplitFields, WidenBlock, WarpPerRow, Interleave,
                 TransposedCopy, Pack, FollowContiguous, AlignRows, StageRow, Compact, SortIndices, SwapXAndY,
                 ThroughTile, PassContiguous, LeaveToLibrary, MorePerThread, ReorderFields, ConstantIndex,
                 KeepInRegisters, GridConstant, FewerLiveValues, PadRows, PadIndex, Swizzle, SplitShared,
                 ReduceInWarp, ReduceInBlock, ElementLoop, SmallerFrame, PadAndTranspose, OneAccess,
                 HoldInRegisters, GatherInstead, JoinArrays, KeepOnDevice, AvoidHeap, SelectValues,
                 SpreadLoop, ShareTiles, SeveralCells, SumFirst, SeveralOutputs, ResizeBlock, SmallerChunks,
                 ShrinkGrid, MultiplyOut, SeedAtOnce, ConstantSizes, ReduceByShuffles, LoadAhead,
                 SeveralItems, FollowList, LoopOverBlocks, AvoidDivision, CheaperMath, LeaveConstantMemory>;

// The kinds that the checker can make, for `coalesce-report fix`. Each needs a rewriter there.
using MechanicalFix = std::variant<Align, MoveWhole, WarpAccess, ReorderFields, SplitFields, Interleave,
                                   TransposedCopy, ConstantIndex, GridConstant, PadRows, HoldInRegisters,
                                   ReduceInWarp, ReduceInBlock, WidenBlock, SwapXAndY, FollowContiguous,
                                   WarpPerRow, MorePerThread, SpreadLoop, KeepOnDevice>;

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

// None if the checker cannot make it.
std::optional<MechanicalFix> as_mechanical(const Fix& fix);

std::vector<SourceLine>& accesses_of(Fix& fix);
const std::vector<SourceLine>& accesses_of(const Fix& fix);

// The struct or the variable that a fix is about. What is unknown, or does not apply, is empty.
std::string name_in(const Fix& fix);
std::string variable_in(const Fix& fix);
std::uint64_t size_in(const Fix& fix);  // of a struct or a row in global memory

// Only of a struct or a variable whose definition the fix edits.
SourceLine definition_in(const Fix& fix);

// A struct or a variable is edited once for all kernels. Any other edit is to lines, so two are the same if
// they have one in common, or if neither knows its lines.
bool is_same_edit(const Fix& a, const Fix& b);

// Widens `fix` to serve the lines of `same` too.
void absorb(Fix& fix, const Fix& same);

// An object with "kind" and the kind's members. Reading leaves out members that are missing, and throws
// std::invalid_argument for another kind or a member of the wrong type.
void to_json(nlohmann::json& out, const MechanicalFix& fix);
void from_json(const nlohmann::json& in, MechanicalFix& fix);

}  // namespace common
