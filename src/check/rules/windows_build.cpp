// Layout code, other than parameters and classes, that MSVC refuses or reads differently.
#include "check/ast/dependence.hpp"
#include "check/core/source_text.hpp"
#include "check/rules/rule.hpp"

namespace check {

using namespace clang;

namespace {

bool is_plain_long(const Type& type) {
  return type.isSpecificBuiltinType(BuiltinType::Long) || type.isSpecificBuiltinType(BuiltinType::ULong);
}

class WindowsBuildFinder {
 public:
  WindowsBuildFinder(const Program& program, Findings& findings)
      : program_(program), findings_(findings), tracer_(program, Tracer::Packing::ignored) {}

  void find() {
    for (const TypedefNameDecl* alias : program_.aliases)
      read_declaration(*alias, alias->getUnderlyingType());
    for (const ValueDecl* variable : program_.variables) read_declaration(*variable, variable->getType());
    for (const RecordDecl* record : program_.records) read_attributes(*record);
    for (const auto& call : program_.calls) {
      if (callee_name(*call.node).starts_with("atomic") && call.node->getNumArgs() != 0)
        atomic_operands_.insert(call.node->getArg(0)->IgnoreParenImpCasts());
    }
    for (const auto& [cast, function] : program_.casts) {
      if (!reinterprets_memory(*cast)) continue;
      read_storage(cast->getType(), {cast->getBeginLoc(), cast->getSubExpr()->getBeginLoc()},
                   cast->getBeginLoc());
      if (program_.device_functions.contains(function)) read_cast(*cast);
    }
    for (const FunctionDecl* function : program_.device_functions) {
      if (!program_.sources.is_users(*function)) continue;
      for_each_compiled_statement(*function, [&](const Stmt& statement) {
        if (const auto* assembly = dyn_cast<GCCAsmStmt>(&statement)) read_operands(*assembly);
      });
    }
  }

 private:
  bool on_windows() const { return program_.request.view.on_windows(); }

  // A Linux view speaks for Windows only where no conditional on the platform is involved.
  bool is_same_on_windows(SourceLocation place) const {
    const auto asks_platform = [](const Conditional* group) { return group->asks.platform; };
    return on_windows() ||
           llvm::none_of(
               std::array{program_.manager.getExpansionLoc(place), program_.manager.getSpellingLoc(place)},
               [&](SourceLocation in_file) {
                 return llvm::any_of(program_.conditionals.overlapping(in_file), asks_platform);
               });
  }

  void report(Severity severity, SourceLocation place, std::string message) {
    if (program_.sources.is_users(place) && is_same_on_windows(place))
      findings_.push_back({severity, program_.locate(place), std::move(message)});
  }

  // Written as long, or as one of CUDA's vectors of them. On Linux, int64_t and size_t are long too.
  bool is_made_of_long(QualType type) {
    if (const RecordDecl* record = record_of(type))
      return program_.sources.origin(*record) == Origin::toolkit && !record->field_empty() &&
             plain_name(*record).contains("long") && is_plain_long(*record->field_begin()->getType()) &&
             (on_windows() || !tracer_.of_type(type).platform);
    if (!is_plain_long(*type)) return false;
    if (const auto* alias = type->getAs<TypedefType>())
      return program_.sources.is_users(*alias->getDecl()) &&
             (on_windows() || !tracer_.of_type(type).platform) && is_made_of_long(alias->desugar());
    return on_windows() || isa<BuiltinType>(type.getTypePtr());
  }

  std::uint64_t bytes_of(QualType type) const {
    if (type.isNull() || type->isIncompleteType() || type->isDependentType() || type->isFunctionType())
      return 0;
    return program_.context.getTypeSize(type) / 8;
  }

  // It is a fault if the two types have one size on Linux.
  void read_cast(const ExplicitCastExpr& cast) {
    const auto target_of = [&](QualType type) {
      return cast.isGLValue() ? type.getNonReferenceType() : type->getPointeeType();
    };
    const QualType to = target_of(cast.getTypeAsWritten());
    const QualType from = target_of(cast.getSubExprAsWritten()->getType());
    if (bytes_of(to) == 0 || bytes_of(from) == 0 || is_made_of_long(to) == is_made_of_long(from)) return;
    const auto [made_of_long, other] = is_made_of_long(to) ? std::pair(to, from) : std::pair(from, to);
    // Code for Windows alone may well take long for a 32-bit word, and move two at once.
    const bool may_be_meant = on_windows() && made_of_long->isIntegerType() && !other->isFloatingType() &&
                              !atomic_operands_.contains(&cast);
    const std::uint64_t on_linux = bytes_of(made_of_long) * (on_windows() ? 2 : 1);
    const RecordDecl* record = record_of(other);
    const bool may_shrink_too = record != nullptr && llvm::any_of(parts_of(*record), [](QualType part) {
                                  return is_plain_long(*part->getBaseElementTypeUnsafe());
                                });
    if (may_be_meant || may_shrink_too || bytes_of(other) != on_linux) return;
    report(
        Severity::warning, cast.getBeginLoc(),
        fmt::format("'{}' has {} bytes on Windows, and the '{}' that shares its memory has {}; use long long",
                    type_name(made_of_long, program_.context), on_linux / 2,
                    type_name(other, program_.context), on_linux));
  }

  void read_operands(const GCCAsmStmt& assembly) {
    const auto read = [&](const Expr* constraint, const Expr* operand) {
      const QualType type = operand->IgnoreParenImpCasts()->getType();
      // On Linux, the type of a computed value no longer tells long from int64_t.
      const bool is_long = on_windows()
                               ? is_plain_long(*type)
                               : is_plain_long(*type) && is_made_of_long(type) &&
                                     isa<DeclRefExpr, MemberExpr, ExplicitCastExpr, ArraySubscriptExpr>(
                                         operand->IgnoreParenImpCasts());
      if (!is_long) return;
      // ast/dialect.cpp has respelt the constraint.
      const Location written = program_.locate(program_.manager.getSpellingLoc(constraint->getBeginLoc()));
      const StringRef text = StringRef(on_disk_.line(written.file, written.line)).substr(written.column - 1);
      if (text.ltrim("\"=+").starts_with("l\""))
        report(Severity::error, constraint->getBeginLoc(),
               "long has 4 bytes on Windows, so nvcc refuses it as an \"l\" operand; use long long");
    };
#if LLVM_VERSION_MAJOR >= 21
    for (unsigned i = 0; i < assembly.getNumOutputs(); ++i)
      read(assembly.getOutputConstraintExpr(i), assembly.getOutputExpr(i));
    for (unsigned i = 0; i < assembly.getNumInputs(); ++i)
      read(assembly.getInputConstraintExpr(i), assembly.getInputExpr(i));
#else
    for (unsigned i = 0; i < assembly.getNumOutputs(); ++i)
      read(assembly.getOutputConstraintLiteral(i), assembly.getOutputExpr(i));
    for (unsigned i = 0; i < assembly.getNumInputs(); ++i)
      read(assembly.getInputConstraintLiteral(i), assembly.getInputExpr(i));
#endif
  }

  // Only where it is spelt out with an alignment: libstdc++'s default is larger than Microsoft's.
  void read_storage(QualType type, SourceRange written, SourceLocation place) {
    const RecordDecl* storage = record_of(type->getPointeeType().isNull() ? type : type->getPointeeType());
    const auto* family = storage != nullptr ? dyn_cast<RecordDecl>(storage->getDeclContext()) : nullptr;
    if (family == nullptr || !family->isInStdNamespace() || alignment_in_bytes(*storage) <= 8) return;
    const StringRef arguments = program_.text(written).split("aligned_storage").second;
    constexpr const char* enabling = "_ENABLE_EXTENDED_ALIGNED_STORAGE";
    const auto macro = program_.context.Idents.find(enabling);
    const bool is_enabled = macro != program_.context.Idents.end() && macro->second->hasMacroDefinition();
    if ((!arguments.contains(',') && !program_.text(written).contains("aligned_union")) || is_enabled) return;
    report(Severity::error, place,
           fmt::format("MSVC's library refuses a std::aligned_storage that is aligned to {} (C2338), or "
                       "aligns it to 8; use a "
                       "struct with alignas, or define {}",
                       alignment_in_bytes(*storage), enabling));
  }

  // Code for Linux alone is full of these, so only a compiler that was named complains.
  void read_attributes(const Decl& declaration) {
    const ViewRequest& request = program_.request;
    if (!declaration.hasAttrs() || request.unit.built_by_clang ||
        (!request.unit.msvc && request.settings.compilers.empty()))
      return;
    for (const Attr* attribute : declaration.attrs()) {
      if (!isa<AlignedAttr, PackedAttr>(attribute) || attribute->isImplicit() || !attribute->isGNUAttribute())
        continue;
      const SourceLocation written = program_.manager.getSpellingLoc(attribute->getLocation());
      const bool is_guarded = program_.conditionals.macros.contains("__attribute__") ||
                              llvm::any_of(program_.conditionals.overlapping(written),
                                           [](const Conditional* group) { return group->asks.device_pass; });
      if (!program_.sources.is_users(written) || is_guarded) continue;
      report(Severity::error, attribute->getLocation(),
             isa<PackedAttr>(attribute)             ? "MSVC has no __attribute__((packed)); use #pragma pack"
             : request.unit.language == Language::c ? "MSVC has no __attribute__((aligned)); use _Alignas"
                                                    : "MSVC has no __attribute__((aligned)); use alignas");
    }
  }

  void read_declaration(const NamedDecl& declaration, QualType type) {
    read_attributes(declaration);
    read_storage(type, declaration.getSourceRange(), declaration.getLocation());
    const auto* field = dyn_cast<FieldDecl>(&declaration);
    if (field == nullptr || !field->isBitField() || field->isInvalidDecl() || !is_made_of_long(type)) return;
    if (field->getBitWidth()->EvaluateKnownConstInt(program_.context) > 32)
      report(Severity::error, field->getLocation(),
             "long has 32 bits on Windows, so MSVC refuses this bit-field; use long long");
  }

  const Program& program_;
  Findings& findings_;
  Tracer tracer_;
  SourceText on_disk_;
  llvm::DenseSet<const Expr*> atomic_operands_;
};

struct WindowsBuildFacts {
  Findings findings;
};

void find_windows_faults(const Program& program, ViewFacts& facts) {
  WindowsBuildFinder(program, facts.rules.of<WindowsBuildFacts>().findings).find();
}

Findings report_windows_faults(UnitViews& views) {
  if (views.is_only_for_linux()) return {};
  std::map<std::pair<std::string, unsigned>, Finding> by_line;
  for (const auto& [view, facts] : views.parsed()) {
    // What only a probe sees is built by nobody.
    if (view.library_target || view.nvrtc ||
        (view.pass == Pass::device && !llvm::is_contained(views.built_devices, view)))
      continue;
    if (view.platform != views.main_view().platform && (!view.on_windows() || views.named_compilers.empty()))
      continue;
    for (const Finding& finding : facts.rules.of<WindowsBuildFacts>().findings) {
      Finding& kept = by_line.try_emplace({finding.where.file, finding.where.line}, finding).first->second;
      if (finding.severity > kept.severity) kept = finding;
    }
  }
  Findings findings;
  for (auto& [line, finding] : by_line) {
    if (views.named_compilers.empty()) finding.severity = Severity::warning;
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace

const Rule windows_build_rule{{"windows-build", "Layout code that MSVC refuses or reads differently",
                               "On Windows, long has 4 bytes, std::aligned_storage stops at an alignment of "
                               "8, and there is no __attribute__. Code that relies on one of these builds on "
                               "Linux, and on Windows fails to build or moves the wrong bytes.",
                               "Use long long and longlong2 for 64-bit values, and alignas for alignment."},
                              Code::all,
                              find_windows_faults,
                              report_windows_faults};

}  // namespace check
