#include "check/edits/object_use.hpp"
#include "check/edits/places.hpp"
#include "check/edits/planners.hpp"

namespace check {

using namespace clang;

namespace {

class OrderDependence {
 public:
  OrderDependence(const Program& program, const RecordDecl& record) : program_(program), record_(record) {}

  std::string find() {
    for (const RecordDecl* outer : program_.records) {
      if (outer != &record_ && contains(*outer, record_) && !outer->isLambda())
        return "the layout of '" + record_name(*outer) + "' would change";
    }
    for (const FunctionDecl* function : program_.functions) {
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) read_constructor(*constructor);
      if (function->doesThisDeclarationHaveABody()) read(function->getBody());
    }
    for (const ValueDecl* value : program_.variables) read_variable(*value);
    for (const Decl* declaration : program_.context.getTranslationUnitDecl()->decls())
      read_assertions(*declaration);
    return obstacle_;
  }

 private:
  void note(SourceLocation place, StringRef what) {
    if (obstacle_.empty()) obstacle_ = program_.place_name(place) + " " + what.str();
  }

  bool is_ours(QualType type) const { return record_of(type) == &record_; }
  bool points_to_ours(QualType type) const {
    return type->isPointerType() && is_ours(type->getPointeeType());
  }

  // Fields are initialised in the order of their declarations, whatever a constructor says.
  bool reads_own_field(const Stmt* initializer) const {
    return holds_statement(initializer, [](const Stmt& statement) { return isa<CXXThisExpr>(statement); });
  }

  void read_constructor(const CXXConstructorDecl& constructor) {
    for (const CXXCtorInitializer* initializer : constructor.inits()) {
      read(initializer->getInit());
      const Expr* value = initializer->getInit();
      if (constructor.getParent() == &record_ && initializer->isWritten() &&
          (reads_own_field(value) || value->HasSideEffects(program_.context, false)))
        note(initializer->getSourceLocation(), "initialises one field after another");
    }
  }

  void read_variable(const ValueDecl& value) {
    if (const auto* field = dyn_cast<FieldDecl>(&value)) {
      read(field->getInClassInitializer());
      if (field->getParent() == &record_ && reads_own_field(field->getInClassInitializer()))
        note(field->getLocation(), "initialises one field after another");
    } else if (const auto* variable = dyn_cast<VarDecl>(&value)) {
      if (!variable->isLocalVarDecl()) read(variable->getInit());
      if (isa<DecompositionDecl>(variable) && is_ours(variable->getType().getNonReferenceType()))
        note(variable->getLocation(), "binds its fields by position");
    }
  }

  void read_assertions(const Decl& declaration) {
    if (!program_.sources.is_users(declaration)) return;
    if (const auto* assertion = dyn_cast<StaticAssertDecl>(&declaration)) read(assertion->getAssertExpr());
    if (const auto* constant = dyn_cast<EnumConstantDecl>(&declaration)) read(constant->getInitExpr());
    if (!isa<NamespaceDecl, TagDecl, LinkageSpecDecl>(declaration)) return;
    for (const Decl* inner : cast<DeclContext>(declaration).decls()) read_assertions(*inner);
  }

  bool is_zero(const Expr* value) const {
    const auto* literal = dyn_cast<IntegerLiteral>(value->IgnoreParenImpCasts());
    return literal != nullptr && literal->getValue().isZero();
  }

  void read_list(const InitListExpr& list) {
    if (!list.getType()->isRecordType() || !is_ours(list.getType()) || list.isTransparent()) return;
    const InitListExpr* written = list.getSyntacticForm() != nullptr ? list.getSyntacticForm() : &list;
    const auto is_given = [&](const Expr* value) {
      return !isa<ImplicitValueInitExpr, CXXDefaultInitExpr>(value) && !is_zero(value);
    };
    const bool has_defaults = llvm::any_of(record_.fields(), std::mem_fn(&FieldDecl::hasInClassInitializer));
    if (llvm::any_of(written->inits(), is_given) || (written->getNumInits() != 0 && has_defaults))
      note(list.getBeginLoc(), "initialises its fields by position");
  }

  // Calls that treat the bytes alike in any order: they allocate, free or fill them, or copy between two of
  // ours.
  bool is_blind_to_order(const CallExpr& call) const {
    static const llvm::Regex blind(
        "(^|_)free$|Free|^memset$|Memset|HostRegister|HostUnregister|MemPrefetch|MemAdvise|^realloc$");
    static const llvm::Regex copying("^mem(cpy|move|cmp)$|Memcpy");
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || program_.sources.is_users(*callee)) return false;
    const auto is_ours_to_copy = [&](const Expr* argument) {
      const QualType type = argument->IgnoreParenCasts()->getType();
      return points_to_ours(type) || is_ours(type);
    };
    return blind.match(plain_name(*callee)) ||
           (copying.match(plain_name(*callee)) && llvm::count_if(call.arguments(), is_ours_to_copy) == 2);
  }

  static bool is_allocation(const Expr& source) {
    static const llvm::Regex allocator("^(malloc|calloc|realloc|aligned_alloc|memalign|_aligned_malloc)$");
    const auto* call = dyn_cast<CallExpr>(&source);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    return callee != nullptr &&
           (allocator.match(plain_name(*callee)) || callee->isReplaceableGlobalAllocationFunction());
  }

  // A pointer field is handed to cudaMalloc as a void**, which reaches no other field.
  bool is_address_of_field(const Expr& source) const {
    const Expr* object = operand_of(UO_AddrOf, &source);
    const FieldDecl* field = object != nullptr ? field_named_by(object->IgnoreParens()) : nullptr;
    return field != nullptr && field->getParent() == &record_ && !object->getType()->isPointerType();
  }

  void read_cast(const CastExpr& cast, const ParentMap& parents) {
    const CastKind kind = cast.getCastKind();
    if (kind == CK_LValueBitCast || kind == CK_LValueToRValueBitCast) {
      if (is_ours(cast.getType()) != is_ours(cast.getSubExpr()->getType()))
        note(cast.getBeginLoc(), "casts between it and other memory");
    }
    if (kind != CK_BitCast && kind != CK_IntegralToPointer) return;
    const Expr& source = *cast.getSubExpr()->IgnoreParenCasts();
    const bool from_ours = points_to_ours(source.getType()) || is_ours(source.getType());
    if (points_to_ours(cast.getType())) {
      if (!from_ours && !is_allocation(source)) note(cast.getBeginLoc(), "casts other memory to it");
    } else if (from_ours || is_address_of_field(source)) {
      const auto* call =
          dyn_cast_or_null<CallExpr>(parents.getParentIgnoreParenCasts(const_cast<CastExpr*>(&cast)));
      if (call != nullptr && from_ours && is_blind_to_order(*call)) return;
      const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
      note(cast.getBeginLoc(), callee != nullptr ? "hands its raw bytes to '" + function_name(*callee) + "'"
                                                 : "casts it to other memory");
    }
  }

  // As in `24 * count`, also through a variable. With sizeof, the number is a count.
  bool spells_our_size(const Expr* bytes) const {
    const VarDecl* variable = variable_named_by(bytes->IgnoreParenCasts());
    if (variable != nullptr && variable->hasInit()) bytes = variable->getInit();
    const auto is_our_size = [&](const Stmt& part) {
      const auto* number = dyn_cast<IntegerLiteral>(&part);
      return number != nullptr && number->getValue() == size_in_bytes(record_);
    };
    return bytes->getType()->isIntegerType() && holds_statement(bytes, is_our_size) &&
           !holds_statement(bytes, [](const Stmt& part) { return isa<UnaryExprOrTypeTraitExpr>(part); });
  }

  // As in `(&p.x)[axis]`. Neighbours of one type stay together, so those can go on serving as an array.
  void read_step(const Expr& pointer) {
    if (!is_address_of_field(*pointer.IgnoreParenCasts())) return;
    const FieldDecl* field =
        field_named_by(operand_of(UO_AddrOf, pointer.IgnoreParenCasts())->IgnoreParens());
    const auto next = std::next(record_.field_begin(), field->getFieldIndex() + 1);
    if (next == record_.field_end() || !program_.context.hasSameType(next->getType(), field->getType()))
      note(pointer.getBeginLoc(), "steps from one field to another");
  }

  // Such as cudaMemcpyToSymbol(table, raw_floats, size), which takes its target by reference.
  void read_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || program_.sources.is_users(*callee)) return;
    const StringRef name = plain_name(*callee);
    const auto takes_pointer = [&](const Expr* argument) {
      return points_to_ours(argument->IgnoreParenCasts()->getType());
    };
    const auto counts_bytes = [&](const Expr* argument) { return spells_our_size(argument); };
    if (is_blind_to_order(call) && llvm::any_of(call.arguments(), takes_pointer) &&
        llvm::any_of(call.arguments(), counts_bytes))
      note(call.getBeginLoc(), "gives its size as a number");
    const auto is_one = [&](const Expr* argument) {
      return is_ours(argument->IgnoreParenCasts()->getType());
    };
    const bool is_raw = (name.contains("Memcpy") && !is_blind_to_order(call)) || name == "bit_cast";
    if (is_raw && (llvm::any_of(call.arguments(), is_one) || is_ours(call.getType())))
      note(call.getBeginLoc(), "hands its raw bytes to '" + name.str() + "'");
  }

  void read(const Stmt* root) {
    if (root == nullptr || !obstacle_.empty()) return;
    const ParentMap parents(const_cast<Stmt*>(root));
    for_each_statement(root, [&](const Stmt& statement) {
      if (const auto* list = dyn_cast<InitListExpr>(&statement)) read_list(*list);
      if (const auto* cast = dyn_cast<CastExpr>(&statement)) read_cast(*cast, parents);
      if (const auto* call = dyn_cast<CallExpr>(&statement)) read_call(*call);
      if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&statement)) read_step(*subscript->getBase());
      if (const auto* sum = dyn_cast<BinaryOperator>(&statement); sum != nullptr && sum->isAdditiveOp())
        read_step(*sum->getLHS());
      if (const auto* list = dyn_cast<CXXParenListInitExpr>(&statement);
          list != nullptr && is_ours(list->getType()))
        note(list->getBeginLoc(), "initialises its fields by position");
      if (const auto* offset = dyn_cast<OffsetOfExpr>(&statement);
          offset != nullptr && is_ours(offset->getTypeSourceInfo()->getType()))
        note(offset->getBeginLoc(), "takes offsetof one of its fields");
    });
  }

  const Program& program_;
  const RecordDecl& record_;
  std::string obstacle_;
};

}  // namespace

std::string order_obstacle(const Program& program, const RecordDecl& record) {
  return OrderDependence(program, record).find();
}

}  // namespace check
