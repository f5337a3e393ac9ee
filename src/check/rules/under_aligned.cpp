#include <clang/AST/ASTLambda.h>

#include "check/execution/interpreter.hpp"
#include "check/rules/rule.hpp"

#include "common/gpu_traits.hpp"

namespace check {

using namespace clang;

namespace {

Architecture newest_target(const Program& program) {
  const std::set<Architecture>& targets = program.request.unit.targets;
  return targets.empty() ? program.request.view.target : *targets.rbegin();
}

// The alignment that would move a record in the fewest accesses at its present size; 0 if it has it already.
unsigned better_alignment(const Program& program, const RecordDecl& record) {
  // Packing is a decision against alignment.
  if (record.hasAttr<PackedAttr>() || record.hasAttr<MaxFieldAlignmentAttr>()) return 0;
  const auto widest = common::traits_of(newest_target(program).number).widest_access;
  const auto best = static_cast<unsigned>(common::best_alignment(size_in_bytes(record), widest));
  return best > alignment_in_bytes(record) ? best : 0;
}

using Fields = llvm::SmallPtrSet<const Decl*, 8>;

bool covers(const Fields& fields, const RecordDecl& record) {
  return llvm::all_of(record.fields(), [&](const FieldDecl* field) { return fields.contains(field); });
}

// The compiler loads only the fields of a copy that are used.
bool uses_all_of(const VarDecl& copy, const RecordDecl& record) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(copy.getParentFunctionOrMethod());
  if (function == nullptr || isa<DecompositionDecl>(copy)) return true;
  Fields fields;
  int whole_uses = 0;
  for_each_statement(function->getBody(), [&](const Stmt& statement) {
    if (variable_named_by(&statement) == &copy) ++whole_uses;
    const FieldDecl* field = field_named_by(&statement);
    if (field == nullptr ||
        variable_named_by(cast<MemberExpr>(statement).getBase()->IgnoreParenImpCasts()) != &copy)
      return;
    --whole_uses;
    fields.insert(field);
  });
  return whole_uses > 0 || (!record.field_empty() && covers(fields, record));
}

class WholeMoves {
 public:
  WholeMoves(const Program& program, ViewFacts& facts) : program_(program), facts_(facts) {}

  void read(const FunctionDecl& entry) {
    touched_.clear();
    Interpreter interpreter(program_, {});
    interpreter.on_access = [&](const Access& access) {
      if (access.address.space != Space::global || access.kind == Access::Kind::handed_over) return;
      const RecordDecl* record = record_of(access.expression->getType());
      if (record == nullptr) {
        read_field(access);
      } else if (access.copy_in == nullptr || uses_all_of(*access.copy_in, *record)) {
        report(*record, access);
      }
    };
    interpreter.run(entry);
  }

 private:
  // Moving every field of one element is moving it whole, unless all threads share that element.
  void read_field(const Access& access) {
    const auto* member = dyn_cast<MemberExpr>(access.expression);
    const FieldDecl* field = field_named_by(member);
    if (field == nullptr || access.address.bits.known_low_bits() >= 8 ||
        member->getType().isVolatileQualified())
      return;
    llvm::FoldingSetNodeID element;
    member->getBase()->IgnoreParenImpCasts()->Profile(element, program_.context, true);
    element.AddInteger(static_cast<int>(access.kind));
    Fields& fields = touched_[element];
    fields.insert(field);
    const auto* with_bases = dyn_cast<CXXRecordDecl>(field->getParent());
    if (covers(fields, *field->getParent()) && (with_bases == nullptr || with_bases->getNumBases() == 0)) {
      report(*field->getParent(), access);
    }
  }

  void report(const RecordDecl& record, const Access& access) {
    if (!program_.sources.is_users(record) || !reported_.insert(&record).second) return;
    const unsigned better = better_alignment(program_, record);
    const auto layout = facts_.layouts.find(program_.key_of(record));
    if (better == 0 || layout == facts_.layouts.end()) return;
    const RecordLayout& now = layout->second;
    Finding finding{
        Severity::warning,
        now.where,
        fmt::format("'{}' ({} bytes, aligned to {}) moves through global memory in up to {} accesses; with "
                    "alignas({}) it keeps its size and needs {}",
                    now.name, now.size, now.alignment, now.size / now.alignment, better, now.size / better),
        {{program_.locate(access.expression->getExprLoc()), "it is moved whole here"}}};
    if (better > common::portable_widest_access) finding.message += " on " + newest_target(program_).name();
    common::Align repair;
    repair.type = record_name(record);
    repair.definition = {now.where.file, now.where.line};
    repair.size = now.size;
    repair.alignment = better;
    finding.repair = repair;
    facts_.findings.push_back(std::move(finding));
  }

  const Program& program_;
  ViewFacts& facts_;
  std::map<llvm::FoldingSetNodeID, Fields> touched_;
  llvm::DenseSet<const RecordDecl*> reported_;
};

void find_under_aligned(const Program& program, ViewFacts& facts) {
  if (llvm::none_of(program.records,
                    [&](const RecordDecl* record) { return better_alignment(program, *record) != 0; }))
    return;
  WholeMoves moves(program, facts);
  for (const FunctionDecl* entry : program.device_entries) moves.read(*entry);
  // A launcher may take its lambda to the GPU by a way that cannot be followed.
  for (const FunctionDecl* function : program.device_functions) {
    const auto* host = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
    if (host != nullptr && isLambdaCallOperator(function) && !is_kernel(*host) &&
        !is_marked(*host, "device") && !is_device_only(*host) && !program.device_entries.contains(function))
      moves.read(*function);
  }
}

}  // namespace

const Rule under_aligned_rule{
    {"under-aligned", "A struct that alignment alone would move in fewer accesses",
     "A kernel moves a struct whole through global memory, and its low alignment splits that into several "
     "narrow accesses.",
     "Add the alignas that the message names, which aligned-check --fix does. The struct keeps its size."},
    Code::all,
    find_under_aligned};

}  // namespace check
