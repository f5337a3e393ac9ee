#include "check/ast/parse_errors.hpp"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>

#include "check/ast/lost_code.hpp"

namespace check {
namespace {

namespace diag = clang::diag;

bool only_nvcc_accepts(unsigned id) {
  switch (id) {
    case diag::err_asm_invalid_input_constraint:  // PTX operands, judged as the host's
    case diag::err_asm_invalid_output_constraint:
    case diag::err_asm_invalid_input_size:
    case diag::err_asm_invalid_output_size:
    case diag::err_invalid_asm_value_for_constraint:
    case diag::err_asm_invalid_escape:
    case diag::err_asm_tying_incompatible_types:
    case diag::err_switch_into_protected_scope:  // nvcc only warns of these
    case diag::err_member_extra_qualification:
    case diag::err_pragma_loop_precedes_nonloop:  // an unroll that nvcc only warns of
    case diag::err_pragma_loop_compatibility:
    case diag::err_requires_positive_value: return true;
    default: return false;
  }
}

// Clang reads on as if the missing word were there.
bool only_msvc_accepts(unsigned id) {
  return id == diag::err_template_spec_needs_header || id == diag::err_missing_dependent_template_keyword;
}

// GCC works out std::sqrt(2.0) and its kin while it compiles.
bool blames_math_function(const clang::Diagnostic& note) {
  if (note.getID() == diag::note_invalid_subexpr_in_const_expr)
    return note.hasSourceManager() &&
           note.getSourceManager().getFilename(note.getLocation()).ends_with("/cmath");
  if (note.getID() != diag::note_constexpr_invalid_function) return false;
  const auto* function = reinterpret_cast<const clang::NamedDecl*>(note.getRawArg(2))->getAsFunction();
  return function != nullptr && function->getBuiltinID() != 0;
}

bool is_redefinition(unsigned id) {
  return id == diag::err_redefinition || id == diag::err_member_redeclared ||
         id == diag::err_ovl_diff_return_type;
}

// The lexer's and the preprocessor's other errors can hide any amount of code.
bool stays_in_its_statement(unsigned id) {
  return id >= diag::DIAG_START_PARSE || id == diag::err_too_few_args_in_macro_invoc ||
         id == diag::err_too_many_args_in_macro_invoc || id == diag::err_hex_escape_no_digits ||
         id == diag::err_ucn_escape_incomplete || id == diag::err_escape_too_large ||
         id == diag::err_character_too_large || id == diag::err_bad_string_encoding ||
         id == diag::err_bad_character_encoding;
}

bool is_missing_name(unsigned id) {
  switch (id) {
    case diag::err_undeclared_var_use:
    case diag::err_undeclared_use:
    case diag::err_no_member:
    case diag::err_no_member_template:
    case diag::err_no_template:
    case diag::err_unknown_typename:
    case diag::err_typename_nested_not_found:
    case diag::err_expected_namespace_name:
    case diag::err_template_instantiate_undefined:
    case diag::err_typecheck_convert_incompatible:
    case diag::err_typecheck_invalid_operands:
    case diag::err_init_conversion_failed:
    case diag::err_ovl_no_viable_function_in_call:
    case diag::err_ovl_no_viable_member_function_in_call:
    case diag::err_ovl_no_viable_oper:
    case diag::err_ovl_ambiguous_oper_binary:
    case diag::err_ovl_ambiguous_call: return true;
    default: return false;
  }
}

}  // namespace

// Some of the toolkit's headers refuse old targets outright.
void ErrorCollector::blame_include(ParseError& error, clang::SourceLocation place) const {
  const clang::SourceManager& manager = sources_->manager();
  while (place.isValid() && !sources_->is_users(place))
    place = manager.getIncludeLoc(manager.getFileID(place));
  if (place.isInvalid()) return;
  error.remark.where = sources_->locate(place);
  error.missing_name = true;
}

void ErrorCollector::read_note(const clang::Diagnostic& note) {
  Entry& entry = entries_.back();
  if (blames_math_function(note)) entry.counts = entry.may_blame_user = false;
  if (entry.is_redefinition && sources_ != nullptr && sources_->origin(note.getLocation()) == Origin::toolkit)
    entry.error.redefines_toolkit = true;
  // An error about something implicit has no place of its own.
  if (entry.error.remark.where.file.empty() && sources_ != nullptr)
    entry.error.remark.where = sources_->locate(note.getLocation());
  if (!entry.may_blame_user || sources_ == nullptr || !sources_->is_users(note.getLocation())) return;
  llvm::SmallString<128> text;
  note.FormatDiagnostic(text);
  if (!text.starts_with("in instantiation")) return;
  entry.error.remark.where = sources_->locate(note.getLocation());
  entry.place = sources_->manager().getExpansionLoc(note.getLocation());
  entry.counts = true;
  entry.may_blame_user = false;
}

void ErrorCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                      const clang::Diagnostic& diagnostic) {
  if (level == clang::DiagnosticsEngine::Note && !entries_.empty()) read_note(diagnostic);
  if (level < clang::DiagnosticsEngine::Error) return;

  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  Entry& entry = entries_.emplace_back();
  const unsigned id = diagnostic.getID();
  entry.error = {{{}, text.str().str()}, is_missing_name(id)};
  if (sources_ == nullptr || diagnostic.getLocation().isInvalid()) {
    entry.counts = true;
    return;
  }
  entry.error.remark.where = sources_->locate(diagnostic.getLocation());
  entry.is_redefinition = is_redefinition(id) || id == diag::err_static_non_static;
  if (stays_in_its_statement(id)) entry.place = sources_->manager().getExpansionLoc(diagnostic.getLocation());
  const Unit& unit = request_.unit;
  // Extensions of GCC's.
  if (id == diag::err_variable_object_no_init || id == diag::err_typecheck_pointer_arith_void_type) return;
  if (unit.language == Language::cuda && only_nvcc_accepts(id)) return;
  if (request_.view.on_windows() && only_msvc_accepts(id)) return;

  // Clang's dialect overloads on __host__ and __device__. The first of each pair is checked.
  if (unit.language == Language::cuda && unit.built_by_clang && is_redefinition(id)) return;

  const Origin origin = sources_->origin(diagnostic.getLocation());
  if (origin == Origin::toolkit && id == diag::err_pp_hash_error)
    blame_include(entry.error, diagnostic.getLocation());
  const bool native = request_.view.on_windows() == runs_on_windows;
  const bool stops_a_header = id == diag::err_pp_file_not_found || id == diag::err_pp_hash_error;
  entry.counts = origin == Origin::user || level == clang::DiagnosticsEngine::Fatal ||
                 entry.error.remark.where.file.empty() || (native && stops_a_header);
  entry.may_blame_user = !entry.counts && native;
}

// nvcc looks into a function template only when it is instantiated, and so does MSVC by default.
void ErrorCollector::forgive_unused_templates(const Program& program) {
  std::set<clang::SourceLocation> instantiated;
  for (const clang::FunctionDecl* function : program.functions) {
    const clang::FunctionDecl* written = function->getTemplateInstantiationPattern();
    if (written != nullptr && (function->isUsed() || function->hasBody()))
      instantiated.insert(written->getLocation());
  }
  for (const clang::FunctionDecl* function : program.written_templates) {
    if (instantiated.contains(function->getLocation())) continue;
    const clang::SourceRange body =
        sources_->manager().getExpansionRange(function->getBody()->getSourceRange()).getAsRange();
    for (Entry& entry : entries_) entry.counts &= !body.fullyContains(entry.place);
  }
}

void ErrorCollector::judge(const Program& program, ViewFacts& facts) {
  if (llvm::none_of(entries_, std::mem_fn(&Entry::counts))) return;
  if (request_.unit.language == Language::cuda || request_.view.on_windows())
    forgive_unused_templates(program);
  std::vector<clang::SourceLocation> places;
  const unsigned own_toolkit = request_.unit.cuda_version;
  for (Entry& entry : entries_) {
    const Remark& error = entry.error.remark;
    // A stand-in for what the project's older toolkit lacks gives way to the real function.
    if (entry.error.redefines_toolkit && own_toolkit != 0 && own_toolkit < request_.toolchain.cuda.version)
      entry.error.harmless = {error, error.where, error.where};
    if (!entry.counts || entry.error.redefines_toolkit) continue;
    // After a missing header, say, there is no telling what the other errors lost.
    if (!sources_->is_users(entry.place)) return;
    places.push_back(entry.place);
  }
  if (places.empty()) return;
  LostCode lost(program, places);
  for (Entry& entry : entries_) {
    if (!entry.counts || entry.error.redefines_toolkit) continue;
    const LostCode::Verdict verdict = lost.judge(entry.place);
    if (verdict.harmless) entry.error.harmless = {entry.error.remark, verdict.begin, verdict.end};
    entry.error.missing_name &= !verdict.in_host_code;
  }
  for (const auto& word : lost.words()) facts.lost_words.emplace(word.getKey());
}

std::vector<clang::SourceLocation> ErrorCollector::places() const {
  std::vector<clang::SourceLocation> found;
  for (const Entry& entry : entries_) {
    if (entry.counts) found.push_back(entry.place);
  }
  return found;
}

std::vector<ParseError> ErrorCollector::take() {
  std::vector<ParseError> errors;
  for (Entry& entry : entries_) {
    if (entry.counts) errors.push_back(std::move(entry.error));
  }
  return errors;
}

}  // namespace check
