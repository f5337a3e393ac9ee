#include "model/launch_hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/number_in.hpp"
#include "recording/demangle.hpp"
#include "recording/input_error.hpp"

namespace coalesce::model {
namespace {

using common::number_in;
using ptx::Special;

constexpr std::uint32_t default_block = 256;

[[noreturn]] void refuse(const std::string& typed, std::string_view why) {
  throw InputError(fmt::format("{}: {}", typed, why));
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (text.starts_with("0x")) return number_in<std::uint64_t>(text.substr(2), 16);
  if (text.starts_with('-')) return number_in<std::int64_t>(text);
  return number_in<std::uint64_t>(text);
}

// Splits "ns::kernel:32,8" at its last colon.
std::pair<std::string, std::string_view> split_kernel(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return {{}, text};
  return {std::string(text.substr(0, colon)), text.substr(colon + 1)};
}

bool names(const std::string& name, std::string_view symbol) {
  if (name.empty() || name == symbol) return true;
  const Signature parts = split_signature(demangle(std::string(symbol)));
  const std::string plain = parts.scope + parts.function;
  return std::ranges::any_of(
      std::array{plain, plain + parts.template_arguments},
      [&](const std::string& full) { return full == name || full.ends_with("::" + name); });
}

template <class Hint>
const Hint* best_hint(const std::vector<Hint>& hints, std::string_view symbol) {
  const Hint* best = nullptr;
  for (const Hint& hint : hints) {
    const bool is_outranked = best != nullptr && hint.kernel.empty() && !best->kernel.empty();
    if (!is_outranked && names(hint.kernel, symbol)) best = &hint;
  }
  return best;
}

// By the signature, or else by the conversion that nvcc applies to a pointer straight after loading it.
bool is_pointer(const ptx::Function& kernel, ArgumentPlace place) {
  const auto types = split_signature(demangle(std::string(kernel.name))).parameters;
  if (types.size() == kernel.parameter_count && place.parameter < types.size() &&
      types[place.parameter].ends_with('*'))
    return true;
  std::optional<std::uint32_t> holder;
  for (const ptx::Instruction& instruction : kernel.instructions) {
    if (instruction.opcode != ptx::Opcode::load && instruction.opcode != ptx::Opcode::cvta) continue;
    const ptx::Operand& source = instruction.inputs[0];
    if (source.is_register() && source.index == holder) return true;
    if (source.kind == ptx::Operand::Kind::variable && source.index == place.parameter &&
        instruction.offset == place.offset) {
      holder = instruction.outputs[0].index;
    }
  }
  return false;
}

std::string in_words(const Dim3& shape) {
  if (shape.z > 1) return fmt::format("{} x {} x {}", shape.x, shape.y, shape.z);
  return shape.y > 1 ? fmt::format("{} x {}", shape.x, shape.y) : std::to_string(shape.x);
}

}  // namespace

bool is_valid_block(const Dim3& block) {
  return std::max({block.x, block.y, block.z}) <= common::most_block_threads && block.volume() > 0 &&
         block.volume() <= common::most_block_threads;
}

bool is_valid_grid(const Dim3& grid) {
  return grid.x <= INT32_MAX && std::max(grid.y, grid.z) <= UINT16_MAX && grid.volume() > 0;
}

LaunchHints::Shape LaunchHints::parse_shape(const char* option, const std::string& text) {
  auto [kernel, rest] = split_kernel(text);
  Shape shape{{fmt::format("{} {}", option, text), kernel}};
  for (std::uint32_t* extent : {&shape.extents.x, &shape.extents.y, &shape.extents.z}) {
    const std::size_t comma = rest.find_first_of(",x");
    *extent = number_in<std::uint32_t>(rest.substr(0, comma)).value_or(0);
    ++shape.axes;
    if (*extent == 0) break;
    if (comma == std::string_view::npos) return shape;
    rest.remove_prefix(comma + 1);
  }
  refuse(shape.typed, "expected [KERNEL:]X[,Y[,Z]] with positive numbers, such as 32,8");
}

LaunchHints::Argument LaunchHints::parse_argument(const std::string& text) {
  const auto [kernel, rest] = split_kernel(text);
  const std::size_t equals = rest.find('=');
  const auto place = rest.substr(0, equals);
  const std::size_t plus = place.find('+');
  const auto index = number_in<std::uint32_t>(place.substr(0, plus));
  const auto offset = plus == std::string_view::npos ? 0 : number_in<std::uint32_t>(place.substr(plus + 1));
  Argument hint{{"--arg " + text, kernel}};
  if (!index || !offset || equals == std::string_view::npos) {
    refuse(hint.typed,
           "expected [KERNEL:]INDEX[+OFFSET]=VALUE, such as 2=1024; PTX keeps no parameter names, so count "
           "them from 0");
  }
  hint.place = {*index, *offset};
  hint.value = rest.substr(equals + 1);
  const auto integer = parse_integer(hint.value);
  const auto real = number_in<double>(hint.value);
  if (!integer && !real) refuse(hint.typed, "the value is not a number");
  hint.number = {integer, real ? *real : static_cast<double>(*integer)};
  return hint;
}

LaunchHints::LaunchHints(const ModelSettings& settings) {
  for (const std::string& text : settings.blocks) {
    const Shape& shape = blocks_.emplace_back(parse_shape("--block", text));
    if (!is_valid_block(shape.extents)) refuse(shape.typed, "a block has at most 1024 threads");
  }
  for (const std::string& text : settings.grids) {
    const Shape& shape = grids_.emplace_back(parse_shape("--grid", text));
    if (!is_valid_grid(shape.extents)) {
      refuse(shape.typed, "a grid is at most 2147483647 x 65535 x 65535 blocks");
    }
  }
  for (const std::string& text : settings.arguments) arguments_.push_back(parse_argument(text));
}

std::string LaunchHints::choose_shape(const std::vector<LinkedKernel>& spaces, AccessProfile& profile) const {
  const ptx::Function& entry = spaces.front().entry();
  const auto reads = [&](Special special) {
    return std::ranges::any_of(spaces, [&](const LinkedKernel& kernel) { return kernel.reads(special); });
  };
  Launch& launch = profile.launch;
  if (const Shape* grid = best_hint(grids_, entry.name)) launch.grid = grid->extents;

  const Shape* hint = best_hint(blocks_, entry.name);
  const auto bound = entry.required_block ? entry.required_block : entry.largest_block;
  if (bound && !is_valid_block(*bound)) return "its launch bounds allow no block";
  const bool is_for_others = hint != nullptr && hint->kernel.empty() && bound &&
                             (entry.required_block || hint->extents.volume() > bound->volume());
  if (is_for_others) hint = nullptr;

  // A one-dimensional --block for every kernel was hardly meant for one that tiles a plane.
  const bool reads_more_axes = reads(Special::tid_y) || reads(Special::tid_z);
  const bool tiles_plane = reads(Special::tid_y) && reads(Special::ctaid_y);
  if (hint == nullptr ? reads_more_axes && !entry.required_block
                      : tiles_plane && hint->axes == 1 && hint->kernel.empty()) {
    return fmt::format("it reads threadIdx.{}, so it needs the block's shape: give --block {}:X,Y",
                       reads(Special::tid_y) ? 'y' : 'z',
                       split_signature(demangle(std::string(entry.name))).function);
  }
  launch.block = hint != nullptr ? hint->extents : bound.value_or(Dim3{default_block});
  profile.assumptions.push_back(fmt::format("blocks of {} threads ({})", in_words(launch.block),
                                            hint != nullptr ? "--block"
                                            : bound         ? "the kernel's launch bounds"
                                                            : "give --block"));
  if (launch.grid)
    profile.assumptions.push_back(fmt::format("a grid of {} blocks (--grid)", in_words(*launch.grid)));
  return {};
}

bool LaunchHints::suits(const Argument& hint, const ptx::Variable& parameter) {
  if (parameter.is_array) return hint.place.offset < parameter.bytes;
  if (hint.place.offset != 0) return false;
  if (parameter.type.is_float()) return true;
  const auto survives = [&](bool is_signed) {
    return Extension(parameter.type.bits, is_signed)(*hint.number.integer) == *hint.number.integer;
  };
  return hint.number.integer && (survives(true) || survives(false));
}

void LaunchHints::set_arguments(const ptx::Function& kernel, Arguments& arguments,
                                AccessProfile& profile) const {
  std::map<ArgumentPlace, const Argument*> given;
  for (const bool is_named : {false, true}) {
    for (const Argument& hint : arguments_) {
      if (hint.kernel.empty() == is_named || !names(hint.kernel, kernel.name)) continue;
      if (!is_named && is_pointer(kernel, hint.place)) continue;
      if (hint.place.parameter < kernel.parameter_count &&
          suits(hint, kernel.variables[hint.place.parameter])) {
        given[hint.place] = &hint;
      } else if (is_named) {
        refuse(hint.typed,
               fmt::format("{} has no argument {} that can hold this value; arguments count from 0",
                           hint.kernel, hint.place.text()));
      } else if (hint.place.parameter < kernel.parameter_count) {
        profile.assumptions.push_back(hint.typed + " is for other kernels, as this argument cannot hold it");
      }
    }
  }
  for (const auto& [place, hint] : given) {
    arguments.set_number(place, hint->number);
    profile.assumptions.push_back(fmt::format("argument {} is {} (--arg)", place.text(), hint->value));
  }
}

void LaunchHints::check_names(const std::vector<std::string_view>& symbols) const {
  const auto check = [&](const auto& hints) {
    for (const Hint& hint : hints) {
      if (std::ranges::none_of(symbols,
                               [&](std::string_view symbol) { return names(hint.kernel, symbol); })) {
        refuse(hint.typed, fmt::format("no kernel is named {}", hint.kernel));
      }
    }
  };
  check(blocks_);
  check(grids_);
  check(arguments_);
}

}  // namespace coalesce::model
