#include "check/execution/wide_uses.hpp"

#include <llvm/ADT/StringExtras.h>

namespace check {

using namespace clang;

namespace {

// Of a type such as f32, b128, bf16 or f16x2; 0 for any other modifier.
std::uint64_t bytes_of_ptx_type(StringRef modifier) {
  if (!modifier.consume_front("bf") && (modifier.empty() || !StringRef("busf").contains(modifier.front())))
    return 0;
  modifier = modifier.drop_while(llvm::isAlpha);
  const std::uint64_t count = modifier.consume_back("x2") ? 2 : 1;
  std::uint64_t bits = 0;
  return modifier.getAsInteger(10, bits) ? 0 : count * bits / 8;
}

// What each address in the instruction must be a multiple of; 0 if that is not known.
std::uint64_t alignment_of_instruction(StringRef opcode, StringRef operands) {
  if (opcode.starts_with("cp.async.bulk"))
    return opcode.contains(".tensor") || opcode.contains("mbarrier") ? 0 : 16;
  if (opcode.starts_with("cp.async.c")) {
    std::uint64_t bytes = 0;
    operands.rsplit(']').second.ltrim(", \t").consumeInteger(10, bytes);
    return opcode.starts_with("cp.async.cg") ? 16 : bytes;
  }
  const StringRef name = opcode.split('.').first;
  // With fewer than four matrices, some lanes' addresses are not used.
  if (name == "ldmatrix" || name == "stmatrix") return opcode.contains(".x4") ? 16 : 0;
  if (!llvm::is_contained({"ld", "ldu", "st", "atom", "red", "multimem"}, name) ||
      opcode.contains("mbarrier"))
    return 0;
  std::uint64_t elements = 1;
  std::uint64_t bytes = 0;
  for (const StringRef modifier : llvm::split(opcode, '.')) {
    if (modifier.size() == 2 && modifier[0] == 'v' && llvm::isDigit(modifier[1]))
      elements = static_cast<std::uint64_t>(modifier[1] - '0');
    if (bytes_of_ptx_type(modifier) != 0) bytes = bytes_of_ptx_type(modifier);
  }
  return elements * bytes;
}

// Of an enumerator such as CUDA_R_16F or CUDA_C_32F; 0 for anything else.
std::uint64_t bytes_of_data_type(const Expr& argument) {
  const auto* name = dyn_cast<DeclRefExpr>(argument.IgnoreParenImpCasts());
  StringRef text =
      name != nullptr && isa<EnumConstantDecl>(name->getDecl()) ? plain_name(*name->getDecl()) : "";
  const bool is_complex = text.consume_front("CUDA_C_");
  std::uint64_t bits = 0;
  if ((!is_complex && !text.consume_front("CUDA_R_")) || text.consumeInteger(10, bits)) return 0;
  return (is_complex ? 2 : 1) * bits / 8;
}

}  // namespace

std::vector<WideUse> wide_uses_of(const GCCAsmStmt& assembly) {
  std::vector<WideUse> uses;
  const std::string text = assembly_text(assembly);
  for (StringRef instruction : llvm::split(text, ';')) {
    instruction = instruction.ltrim("{} \t\n");
    if (instruction.starts_with('@')) instruction = instruction.drop_until(llvm::isSpace).ltrim();
    const StringRef opcode =
        instruction.take_until([](char c) { return llvm::isSpace(c) || c == '[' || c == '{'; });
    const std::uint64_t alignment = alignment_of_instruction(opcode, instruction);
    if (!std::has_single_bit(alignment)) continue;
    for (StringRef rest = instruction; !(rest = rest.split('[').second.ltrim()).empty();) {
      unsigned operand = 0;
      std::int64_t offset = 0;
      if (!rest.consume_front("%") || rest.consumeInteger(10, operand)) continue;
      rest = rest.ltrim();
      if (rest.consume_front("+") && rest.ltrim().split(']').first.trim().getAsInteger(0, offset)) continue;
      const unsigned input = operand - assembly.getNumOutputs();
      if (operand >= assembly.getNumOutputs() && input < assembly.getNumInputs())
        uses.push_back({assembly.getInputExpr(input), alignment, offset});
    }
  }
  return uses;
}

std::vector<WideUse> wide_uses_of(const CallExpr& call) {
  std::vector<WideUse> uses;
  const StringRef name = callee_name(call);
  if (!works_on_gpu_memory(name) || name.starts_with("cuda")) return uses;
  for (const auto& [parameter, argument] :
       llvm::zip(call.getDirectCallee()->parameters(), call.arguments())) {
    if (!parameter->getType()->isPointerType()) continue;
    const QualType element = parameter->getType()->getPointeeType();
    const unsigned next = parameter->getFunctionScopeIndex() + 1;
    std::uint64_t alignment = 0;
    if (name.starts_with("cufft")) {
      // It reads and writes real data as pairs.
      if (element->isRealFloatingType())
        alignment = element->isSpecificBuiltinType(BuiltinType::Float) ? 8 : 16;
    } else if (plain_name(*parameter) == "workspace") {
      alignment = name == "cublasLtMatmul" ? 16 : 256;
    } else if (element->isVoidType() && next < call.getNumArgs()) {
      alignment = bytes_of_data_type(*call.getArg(next));
      // A product of 8-bit integers reads them four at a time.
      if (alignment == 1 && name.contains("Gemm")) alignment = 4;
    }
    if (alignment > 1) uses.push_back({argument, alignment});
  }
  return uses;
}

}  // namespace check
