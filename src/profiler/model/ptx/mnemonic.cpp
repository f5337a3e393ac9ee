#include "model/ptx/mnemonic.hpp"

#include <unordered_map>

namespace coalesce::ptx {
namespace {

template <class Meaning>
using Table = std::unordered_map<std::string_view, Meaning>;

template <class Meaning>
std::optional<Meaning> look_up(const Table<Meaning>& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// clang-format off
Opcode opcode_named(std::string_view name) {
  using enum Opcode;
  static const Table<Opcode> table{
      {"mov", mov}, {"cvt", cvt}, {"cvta", cvta}, {"add", add}, {"sub", sub}, {"mul", mul}, {"mad", mad},
      {"fma", mad}, {"mul24", mul24}, {"mad24", mad24}, {"div", div}, {"rem", rem}, {"abs", abs}, {"neg", neg},
      {"min", min}, {"max", max}, {"sqrt", sqrt}, {"and", bit_and}, {"or", bit_or}, {"xor", bit_xor},
      {"not", bit_not}, {"cnot", cnot}, {"lop3", lop3}, {"shl", shl}, {"shr", shr}, {"shf", shf}, {"bfe", bfe},
      {"bfi", bfi}, {"bfind", bfind}, {"bmsk", bmsk}, {"brev", brev}, {"clz", clz}, {"popc", popc},
      {"prmt", prmt}, {"sad", sad}, {"szext", szext}, {"setp", setp}, {"selp", selp}, {"isspacep", isspacep},
      {"rcp", rcp}, {"rsqrt", pure}, {"sin", pure}, {"cos", pure}, {"lg2", pure}, {"ex2", pure},
      {"tanh", pure}, {"copysign", pure}, {"testp", pure}, {"set", pure}, {"slct", pure}, {"dp4a", pure},
      {"dp2a", pure}, {"fns", pure},
      {"shfl", shfl}, {"vote", vote}, {"activemask", activemask}, {"elect", elect}, {"redux", redux},
      {"match", match},
      {"ld", load}, {"ldu", load}, {"st", store}, {"atom", atomic}, {"red", atomic}, {"multimem", opaque_access},
      {"bra", bra}, {"brx", brx}, {"call", call}, {"ret", ret}, {"exit", exit}, {"trap", trap},
      {"bar", no_effect}, {"barrier", no_effect}, {"membar", no_effect}, {"fence", no_effect},
      {"nanosleep", no_effect}, {"prefetch", no_effect}, {"prefetchu", no_effect}, {"pmevent", no_effect},
      {"brkpt", no_effect}, {"griddepcontrol", no_effect}, {"setmaxnreg", no_effect}, {"cp", no_effect},
      {"stackrestore", no_effect}};
  return look_up(table, name).value_or(unknown);
}

std::optional<std::uint32_t> flag_named(std::string_view name) {
  using namespace flag;
  static const Table<std::uint32_t> table{
      {"hi", hi}, {"wide", wide}, {"sat", saturate}, {"to", to}, {"and", with_and}, {"or", with_or},
      {"xor", with_xor}, {"l", left}, {"clamp", clamp}, {"shiftamt", shift_amount}, {"up", up}, {"down", down},
      {"bfly", butterfly}, {"all", all}, {"any", any}, {"ballot", ballot}, {"volatile", ordered_access},
      {"relaxed", ordered_access}, {"acquire", ordered_access}, {"release", ordered_access},
      {"mmio", ordered_access}, {"cv", ordered_access}, {"nc", read_only},
      {"lo", 0}, {"r", 0}, {"wrap", 0}, {"sync", 0}, {"idx", 0}, {"uni", 0}, {"ftz", 0}, {"cc", 0}};
  return look_up(table, name);
}

std::optional<Rounding> rounding_named(std::string_view name) {
  using enum Rounding;
  static const Table<Rounding> table{
      {"rn", nearest}, {"rz", directed}, {"rm", directed}, {"rp", directed}, {"rni", nearest_integer},
      {"rzi", toward_zero}, {"rmi", down}, {"rpi", up}};
  return look_up(table, name);
}

std::optional<Comparison> comparison_named(std::string_view name) {
  using enum Comparison;
  static const Table<Comparison> table{
      {"eq", eq}, {"ne", ne}, {"lt", lt}, {"le", le}, {"gt", gt}, {"ge", ge}, {"lo", lt}, {"ls", le}, {"hi", gt},
      {"hs", ge}, {"equ", eq}, {"neu", ne}, {"ltu", lt}, {"leu", le}, {"gtu", gt}, {"geu", ge}, {"num", num},
      {"nan", nan}};
  return look_up(table, name);
}
// clang-format on

void apply_modifier(std::string_view name, Instruction& instruction) {
  if (const auto type = type_named(name)) {
    (instruction.type.kind == Type::Kind::none ? instruction.type : instruction.source_type) = *type;
  } else if (const auto space = space_named(name)) {
    instruction.space = *space;
  } else if (name == "v2" || name == "v4" || name == "v8") {
    instruction.vector = static_cast<std::uint8_t>(name[1] - '0');
  } else if (const auto comparison = comparison_named(name);
             comparison && instruction.opcode == Opcode::setp) {
    instruction.comparison = *comparison;
    if (name.ends_with('u')) instruction.flags |= flag::unordered;
  } else if (const auto rounding = rounding_named(name)) {
    instruction.rounding = *rounding;
  } else {
    instruction.flags |= flag_named(name).value_or(flag::unsupported);
  }
}

// Families whose first word does not say what they do.
void refine(std::string_view mnemonic, Instruction& instruction) {
  const auto contains = [&](std::string_view part) { return mnemonic.find(part) != std::string_view::npos; };
  if (mnemonic.starts_with("cp.") && contains(".global") && !contains(".prefetch")) {
    instruction.opcode = contains(".bulk") ? Opcode::bulk_copy : Opcode::async_copy;
    instruction.space = Space::global;
    if (mnemonic.find(".global") < mnemonic.find(".shared")) instruction.flags |= flag::writes;
  } else if (mnemonic.starts_with("wmma.load") || mnemonic.starts_with("wmma.store")) {
    instruction.opcode = Opcode::opaque_access;
    if (contains(".store")) instruction.flags |= flag::writes;
  } else if (mnemonic.starts_with("ldmatrix.") || mnemonic.starts_with("stmatrix.")) {
    instruction.opcode = contains(".m8n8") ? Opcode::matrix_access : Opcode::opaque_access;
    instruction.space = Space::shared;
    instruction.type = {Type::Kind::other, 128};
    instruction.matrices = contains(".x4") ? 4 : contains(".x2") ? 2 : 1;
    if (mnemonic.starts_with("st")) instruction.flags |= flag::writes;
  } else if (mnemonic.starts_with("multimem.")) {
    instruction.space = Space::global;
    if (!contains(".ld_reduce")) instruction.flags |= flag::writes;
  } else if (mnemonic.starts_with("bar") && contains(".red")) {
    instruction.opcode = Opcode::block_reduction;
  }
}

}  // namespace

// clang-format off
std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static const Table<Type> table{
      {"b8", {unsigned_integer, 8}}, {"b16", {unsigned_integer, 16}}, {"b32", {unsigned_integer, 32}},
      {"b64", {unsigned_integer, 64}}, {"u8", {unsigned_integer, 8}}, {"u16", {unsigned_integer, 16}},
      {"u32", {unsigned_integer, 32}}, {"u64", {unsigned_integer, 64}}, {"s8", {signed_integer, 8}},
      {"s16", {signed_integer, 16}}, {"s32", {signed_integer, 32}}, {"s64", {signed_integer, 64}},
      {"f32", {floating, 32}}, {"f64", {floating, 64}}, {"pred", {predicate, 1}}, {"b128", {other, 128}},
      {"f16", {other, 16}}, {"bf16", {other, 16}}, {"f16x2", {other, 32}}, {"bf16x2", {other, 32}},
      {"tf32", {other, 32}}, {"u16x2", {other, 32}}, {"s16x2", {other, 32}}, {"f32x2", {other, 64}}};
  return look_up(table, name);
}

std::optional<Space> space_named(std::string_view name) {
  using enum Space;
  static const Table<Space> table{
      {"global", global}, {"shared", shared}, {"local", local}, {"const", constant}, {"param", parameter}};
  return look_up(table, name.substr(0, name.find("::")));
}

Special special_named(std::string_view name) {
  using enum Special;
  static const Table<Special> table{
      {"tid.x", tid_x}, {"tid.y", tid_y}, {"tid.z", tid_z}, {"ntid.x", ntid_x}, {"ntid.y", ntid_y},
      {"ntid.z", ntid_z}, {"ctaid.x", ctaid_x}, {"ctaid.y", ctaid_y}, {"ctaid.z", ctaid_z},
      {"nctaid.x", nctaid_x}, {"nctaid.y", nctaid_y}, {"nctaid.z", nctaid_z}, {"laneid", laneid},
      {"lanemask_eq", lanemask_eq}, {"lanemask_lt", lanemask_lt}, {"lanemask_le", lanemask_le},
      {"lanemask_gt", lanemask_gt}, {"lanemask_ge", lanemask_ge}};
  return look_up(table, name).value_or(other);
}
// clang-format on

Instruction decode_mnemonic(std::string_view mnemonic) {
  Instruction instruction{.name = mnemonic};
  std::size_t dot = mnemonic.find('.');
  instruction.opcode = opcode_named(mnemonic.substr(0, dot));
  while (dot != std::string_view::npos) {
    const std::size_t start = dot + 1;
    dot = mnemonic.find('.', start);
    apply_modifier(mnemonic.substr(start, dot - start), instruction);
  }
  if (instruction.opcode >= Opcode::opaque_access) refine(mnemonic, instruction);
  return instruction;
}

}  // namespace coalesce::ptx
