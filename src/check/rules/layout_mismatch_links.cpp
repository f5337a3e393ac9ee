// A type that one file hands to a function of another must have one layout in both, even if only host code
// reads it.
#include "check/ast/dependence.hpp"
#include "check/core/layout_table.hpp"
#include "check/core/source_text.hpp"
#include "check/rules/layout_mismatch.hpp"

namespace check {

using namespace clang;

namespace {

class LinkedTypeFinder {
 public:
  LinkedTypeFinder(const Program& program, ViewFacts& facts)
      : program_(program), layouts_(facts.layouts), tracer_(program, Tracer::Packing::matters) {
    for (const ValueDecl* variable : program.variables) held_.insert(record_of(variable->getType()));
  }

  std::set<std::string> keys_of(const FunctionDecl& function) {
    std::set<std::string> keys;
    add(function.getReturnType(), keys);
    for (const ParmVarDecl* parameter : function.parameters()) add(parameter->getType(), keys);
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method != nullptr && method->isInstance()) add(method->getThisType(), keys);
    return keys;
  }

 private:
  void add(QualType type, std::set<std::string>& keys) {
    while (!type->getPointeeType().isNull()) type = type->getPointeeType();
    const RecordDecl* record = record_of(type);
    if (record == nullptr) return;
    if (!program_.sources.is_users(*record)) {
      // Such as the elements of a std::vector.
      for (const QualType argument : type_arguments(record)) {
        if (!argument.isNull()) add(argument, keys);
      }
    } else if (counts(*record)) {
      keys.insert(program_.key_of(*record));
    }
  }

  // A file that only passes a pointer on needs no layout, and the device pass may not show the host's.
  bool counts(const RecordDecl& record) {
    const auto [known, is_new] = counts_.try_emplace(&record);
    if (!is_new) return known->second;
    const auto* with_members = dyn_cast<CXXRecordDecl>(&record);
    const bool is_used =
        held_.contains(&record) || llvm::any_of(record.fields(), std::mem_fn(&Decl::isReferenced)) ||
        (with_members != nullptr && llvm::any_of(with_members->ctors(), std::mem_fn(&Decl::isReferenced)));
    return known->second =
               is_used && layouts_.contains(program_.key_of(record)) &&
               (program_.request.view.pass != Pass::device || !tracer_.of_record(record).device_pass);
  }

  const Program& program_;
  const Layouts& layouts_;
  Tracer tracer_;
  llvm::DenseSet<const RecordDecl*> held_;
  llvm::DenseMap<const RecordDecl*, bool> counts_;
};

// Whether the device pass, which stands in for a CUDA file's host code, lays the record out as the host does.
bool shows_host_layout(const FileLayouts& file, const std::string& key) {
  if (file.host_view.pass != Pass::device) return true;
  const RecordLayout& layout = file.host_layouts.at(key);
  const bool on_windows = file.host_view.on_windows();
  if (!file.unit.layout_flags.empty() || layout.hazards.long_double ||
      (on_windows && layout.hazards.depend_on_abi()))
    return false;
  return llvm::all_of(layout.members, [&](const Member& member) {
    return file.host_layouts.contains(member.record) ? shows_host_layout(file, member.record)
                                                     : !on_windows || !member.from_library;
  });
}

// Host code that agrees on every size and offset works, whatever alignment each side asks for.
bool disagree(const FileLayouts& a, const FileLayouts& b, const std::string& key) {
  if (!a.host_layouts.contains(key) || !b.host_layouts.contains(key)) return false;
  const RecordLayout& first = a.host_layouts.at(key);
  RecordLayout second = b.host_layouts.at(key);
  second.alignment = first.alignment;
  const bool is_exact = shows_host_layout(a, key) && shows_host_layout(b, key);
  if (is_exact ? differs(first, second) : first.members.size() != second.members.size()) return true;
  return llvm::any_of(first.members, [&](const Member& member) { return disagree(a, b, member.record); });
}

Finding describe_link(const FileLayouts& caller, const FileLayouts& callee, const std::string& key,
                      llvm::StringRef signature) {
  const RecordLayout& first = caller.host_layouts.at(key);
  const RecordLayout& second = callee.host_layouts.at(key);
  const std::string caller_name = display_path(caller.unit.file);
  const std::string callee_name = display_path(callee.unit.file);
  return {.severity = Severity::error,
          .where = first.where,
          .message = fmt::format(
              "'{}' differs between '{}' (size {}) and '{}' (size {}), which share it through '{}': {}",
              first.name, caller_name, first.size, callee_name, second.size, signature.split('(').first.str(),
              difference_in_flags(caller.unit, callee.unit)),
          .layouts = side_by_side(caller_name, first, callee_name, second)};
}

std::string signature_of(const FunctionDecl& function) {
  std::string signature = function.getQualifiedNameAsString() + "(";
  // C and C++ spell the same types differently.
  if (function.isExternC() && !is_kernel(function)) return signature;
  for (const ParmVarDecl* parameter : function.parameters())
    signature += " " + type_name(parameter->getType().getCanonicalType(), function.getASTContext()) + " ";
  return signature;
}

}  // namespace

void list_linked_functions(const Program& program, ViewFacts& facts) {
  auto& file = facts.rules.of<FileLayouts>();
  LinkedTypeFinder types(program, facts);
  for (const FunctionDecl* function : program.functions) {
    if (!function->isExternallyVisible() || function->isInlined() || function->isMain() ||
        function->isInvalidDecl())
      continue;
    if (function->getTemplateSpecializationKind() == TSK_ImplicitInstantiation && function->isDefined())
      continue;
    if (function->isDefined()) {
      file.defined[signature_of(*function)] = types.keys_of(*function);
    } else if (program.first_use(*function) != nullptr ||
               facts.lost_words.contains(function->getNameAsString())) {
      file.called[signature_of(*function)] = types.keys_of(*function);
    }
  }
}

Findings compare_linked_types(const std::vector<RuleData>& files) {
  std::map<std::pair<Platform, std::string>, std::vector<const FileLayouts*>> definers;
  for (const RuleData& data : files) {
    const auto& file = data.of<FileLayouts>();
    for (const auto& [signature, keys] : file.defined)
      definers[{file.view.platform, signature}].push_back(&file);
  }
  Findings findings;
  std::set<std::string> reported;
  for (const RuleData& data : files) {
    const auto& caller = data.of<FileLayouts>();
    for (const auto& call : caller.called) {
      const std::vector<const FileLayouts*>& callees = definers[{caller.view.platform, call.first}];
      for (const std::string& key : call.second) {
        // Of several programs from the same sources, the one that agrees is the caller's.
        const auto disagrees = [&](const FileLayouts* callee) {
          return callee->unit.file != caller.unit.file && callee->defined.at(call.first).contains(key) &&
                 disagree(caller, *callee, key);
        };
        if (!callees.empty() && llvm::all_of(callees, disagrees) && reported.insert(key).second)
          findings.push_back(describe_link(caller, *callees.front(), key, call.first));
      }
    }
  }
  return findings;
}

}  // namespace check
