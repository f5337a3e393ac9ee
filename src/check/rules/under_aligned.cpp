#include "check/rules/under_aligned.hpp"
#include "check/execution/interpreter.hpp"
#include "check/rules/rule.hpp"

#include "common/gpu_traits.hpp"

namespace check {

using namespace clang;

namespace {

using Fields = llvm::SmallPtrSet<const Decl*, 8>;

bool covers(const Fields& fields, const RecordDecl& record) {
  return llvm::all_of(record.fields(), [&](const FieldDecl* field) { return fields.contains(field); });
}

// The compiler loads only the fields of a copy that are used.
bool uses_all_of(const VarDecl& copy, const RecordDecl& record) {
  const auto* function = dyn_cast_or_null<FunctionDecl>(copy.getParentFunctionOrMethod());
  if (function == nullptr || isa<DecompositionDecl>(copy)) return true;
  const auto names_copy = [&](const Stmt* statement) {
    const auto* name = dyn_cast<DeclRefExpr>(statement);
    return name != nullptr && name->getDecl() == &copy;
  };
  Fields fields;
  int whole_uses = 0;
  for_each_statement(function->getBody(), [&](const Stmt& statement) {
    if (names_copy(&statement)) ++whole_uses;
    const auto* member = dyn_cast<MemberExpr>(&statement);
    if (member == nullptr || !isa<FieldDecl>(member->getMemberDecl())) return;
    if (!names_copy(member->getBase()->IgnoreParenImpCasts())) return;
    --whole_uses;
    fields.insert(member->getMemberDecl());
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
    const auto* field = member != nullptr ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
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
    const unsigned better = better_alignment(record);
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
    if (program_.request.plan_repairs) finding.repair = plan_alignas(program_, record, facts_.repairs);
    facts_.findings.push_back(std::move(finding));
  }

  const Program& program_;
  ViewFacts& facts_;
  std::map<llvm::FoldingSetNodeID, Fields> touched_;
  llvm::DenseSet<const RecordDecl*> reported_;
};

void find_under_aligned(const Program& program, ViewFacts& facts) {
  if (program.request.plan_repairs) find_alignas_obstacles(program, facts.repairs);
  if (llvm::none_of(program.records, [](const RecordDecl* record) { return better_alignment(*record) != 0; }))
    return;
  WholeMoves moves(program, facts);
  for (const FunctionDecl* entry : program.device_entries) moves.read(*entry);
}

}  // namespace

unsigned better_alignment(const RecordDecl& record) {
  // Packing is a decision against alignment.
  if (record.hasAttr<PackedAttr>() || record.hasAttr<MaxFieldAlignmentAttr>()) return 0;
  const ASTRecordLayout& layout = record.getASTContext().getASTRecordLayout(&record);
  const auto size = static_cast<std::uint64_t>(layout.getSize().getQuantity());
  const std::uint64_t best = common::best_alignment(size, common::portable_widest_access);
  return best > static_cast<std::uint64_t>(layout.getAlignment().getQuantity()) ? static_cast<unsigned>(best)
                                                                                : 0;
}

const Rule under_aligned_rule{{"under-aligned", "A struct that alignment alone would move in fewer accesses"},
                              Code::all,
                              find_under_aligned};

}  // namespace check
