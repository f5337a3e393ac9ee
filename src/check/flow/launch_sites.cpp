#include "check/flow/launch_sites.hpp"

#include "check/ast/words.hpp"
#include "check/flow/counted_loop.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/evaluator.hpp"
#include "check/flow/operand_text.hpp"
#include "check/flow/symbols.hpp"

namespace check {

using namespace clang;

namespace {

class LaunchReader {
 public:
  LaunchReader(const Program& program, const FunctionDecl& launcher)
      : program_(program), launcher_(launcher), values_(program, launcher) {}

  LaunchSite read(const CUDAKernelCallExpr& launch) {
    site_ = {kernel_key(program_, *launch.getDirectCallee()), program_.place_name(launch.getBeginLoc())};
    site_.grid = shape_of(*launch.getConfig()->getArg(0));
    site_.block = shape_of(*launch.getConfig()->getArg(1));
    for (const auto& [index, argument] : llvm::enumerate(launch.arguments())) {
      add_argument(static_cast<unsigned>(index), *argument, argument->getType(), {});
      if (argument->getType()->isIntegerType()) add_dependencies(*argument);
      add_spellings(*argument, site_.spellings);
    }
    if (const auto ends = ends_of_parameters(program_, *launch.getDirectCallee());
        ends && launch.getRParenLoc().isFileID())
      site_.list_ends = {*ends, region_of(program_, launch.getRParenLoc())};
    add_counters(launch);
    site_.statement = as_statement(launch);
    return site_;
  }

 private:
  std::optional<std::pair<Region, std::string>> written(SourceRange range) const {
    const SourceManager& manager = program_.manager;
    const CharSourceRange in_file = Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), manager,
                                                             program_.context.getLangOpts());
    if (in_file.isInvalid()) return std::nullopt;
    return std::pair(
        Region{program_.locate(in_file.getBegin()).file, manager.getFileOffset(in_file.getBegin()),
               manager.getFileOffset(in_file.getEnd())},
        Lexer::getSourceText(in_file, manager, program_.context.getLangOpts()).str());
  }

  std::optional<LaunchStatement> as_statement(const CUDAKernelCallExpr& launch) {
    const ParentMap& parents = values_.top().parents;
    const Stmt* parent = parents.getParent(&launch);
    if (isa_and_nonnull<FullExpr>(parent)) parent = parents.getParent(parent);
    const auto* loop = dyn_cast_or_null<ForStmt>(parent);
    const auto semicolon =
        Lexer::findNextToken(launch.getEndLoc(), program_.manager, program_.context.getLangOpts());
    if (!isa_and_nonnull<CompoundStmt, IfStmt, SwitchCase, WhileStmt, ForStmt>(parent) ||
        (loop != nullptr && loop->getRParenLoc() > launch.getBeginLoc()) ||
        !launch.getBeginLoc().isFileID() || !launch.getEndLoc().isFileID() || !semicolon ||
        !semicolon->is(tok::semi))
      return std::nullopt;
    const auto whole = written({launch.getBeginLoc(), semicolon->getLocation()});
    if (!whole) return std::nullopt;
    // A jump may not pass the declaration of a dim3.
    const auto is_jumped_to = [](const Stmt* each) { return isa<SwitchCase, LabelStmt>(each); };
    const std::string kernel = callee_name(launch).str();
    const unsigned earlier = launches_[kernel]++;
    const auto unused = [&](const char* what) {
      std::string name =
          fmt::format("{}_{}{}", kernel, what, earlier == 0 ? "" : std::to_string(earlier + 1));
      while (program_.context.Idents.find(name) != program_.context.Idents.end()) name += '_';
      return name;
    };
    return LaunchStatement{whole->first,
                           isa<CompoundStmt>(parent) && llvm::none_of(parent->children(), is_jumped_to),
                           unused("grid"), unused("block")};
  }

  void add_counters(const Stmt& launch) {
    const CallFrame& top = values_.top();
    for (const Earlier& earlier : history_of(launch, top.parents)) {
      if (earlier.kind != Earlier::Kind::loops || !CountedLoop::may_be(*earlier.statement)) continue;
      if (const auto counter = CountedLoop(values_, *earlier.statement, top).natural_counter())
        site_.counters.insert(*counter);
    }
  }

  void add_argument(unsigned index, const Expr& argument, QualType type, Evaluator::Fields fields) {
    if (type->isIntegerType())
      site_.arguments[Evaluator::parameter_name(index, fields)] =
          values_.value(argument, values_.top(), fields);
    const RecordDecl* record = type->getAsRecordDecl();
    if (record == nullptr || record->isUnion() || record->isInvalidDecl() || fields.size() > 1) return;
    fields.emplace_back();
    for (const FieldDecl* field : record->fields()) {
      fields.back() = field;
      add_argument(index, argument, field->getType(), fields);
    }
  }

  void add_spellings(const Expr& whole, Spellings& spellings) {
    if (whole.HasSideEffects(program_.context, false)) return;
    for_each_statement(&whole, [&](const Stmt& part) {
      const auto* number = dyn_cast<Expr>(&part);
      if (number == nullptr || !number->getType()->isIntegerType() || isa<ParenExpr, CastExpr>(number))
        return;
      if (const auto text = written(number->getSourceRange()))
        spellings.try_emplace(values_.value(*number, values_.top()).key(), text->second);
    });
  }

  void add_dependencies(const Expr& value) {
    for (const RawToken& token : raw_tokens(program_.text(value.getSourceRange()))) {
      const auto known = program_.context.Idents.find(token.text);
      if (known != program_.context.Idents.end() && known->second->hadMacroDefinition())
        site_.depends_on.insert({token.text.str()});
    }
    for_each_statement(&value, [&](const Stmt& part) {
      const VarDecl* variable = variable_named_by(&part);
      if (variable != nullptr && site_.depends_on.insert(name_in_scope(program_, *variable)).second &&
          variable->hasInit())
        add_dependencies(*variable->getInit());
    });
  }

  // The numbers that a dim3 is made of right there. Empty if it comes from somewhere else.
  static std::vector<const Expr*> numbers_in(const Expr& shape) {
    const Expr* inner = shape.IgnoreImplicit()->IgnoreParens();
    if (inner->getType()->isArithmeticType()) return {inner};
    if (const auto* conversion = dyn_cast<CastExpr>(inner)) return numbers_in(*conversion->getSubExpr());
    if (const CXXConstructExpr* copy = as_plain_copy(inner)) return numbers_in(*copy->getArg(0));
    std::vector<const Expr*> numbers;
    if (const auto* made = dyn_cast<CXXConstructExpr>(inner); made != nullptr && made->getNumArgs() == 3) {
      llvm::copy_if(made->arguments(), std::back_inserter(numbers),
                    [](const Expr* number) { return !number->isDefaultArgument(); });
    }
    return numbers;
  }

  std::optional<LaunchShape::Text> text_of(ArrayRef<const Expr*> numbers) {
    const auto all = numbers.empty() ? std::nullopt
                                     : written({numbers.front()->getBeginLoc(), numbers.back()->getEndLoc()});
    if (!all) return std::nullopt;
    LaunchShape::Text text{.region = all->first, .extents = {"1", "1", "1"}};
    for (const auto& [axis, number] : llvm::enumerate(numbers)) {
      // Clang has read `{2, 2}` as a comma expression.
      const auto each = written(number->getSourceRange());
      const auto* list = dyn_cast<BinaryOperator>(number->IgnoreParenImpCasts());
      if (!each || (list != nullptr && list->isCommaOp())) return std::nullopt;
      const bool is_whole = number->IgnoreImplicit()->getType()->isIntegerType();
      text.extents.at(axis) = is_whole ? each->second : "unsigned(" + each->second + ")";
      add_spellings(*number, text.parts.at(axis));
    }
    return text;
  }

  std::optional<LaunchShape::Variable> variable_of(const Expr& shape) {
    const Expr* inner = shape.IgnoreImplicit();
    if (const CXXConstructExpr* copy = as_plain_copy(inner)) inner = copy->getArg(0);
    if (const auto numbers = numbers_in(shape); numbers.size() == 1) inner = numbers.front();
    const VarDecl* variable = variable_named_by(inner->IgnoreParenImpCasts());
    if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasInit() ||
        !is_private(*variable, launcher_, values_.top().parents) ||
        may_change(launcher_.getBody(), *variable, values_.top().parents))
      return std::nullopt;
    auto initialiser = text_of(numbers_in(*variable->getInit()));
    if (!initialiser) return std::nullopt;
    // `dim3 block = 256;` has no room for a second number.
    initialiser->is_number =
        variable->getType()->isArithmeticType() ||
        (variable->getInitStyle() == VarDecl::CInit &&
         variable->getInit()->getSourceRange() == numbers_in(*variable->getInit()).front()->getSourceRange());
    LaunchShape::Variable found{variable->getNameAsString(), *initialiser, {}};
    for (const DeclRefExpr* mention : mentions_of(*variable, launcher_.getBody())) {
      const auto text = written(mention->getSourceRange());
      found.mentions.push_back(text ? text->first : Region{"?"});
    }
    return found;
  }

  LaunchShape shape_of(const Expr& shape) {
    LaunchShape found;
    const RecordDecl* dim3 = shape.getType()->getAsRecordDecl();
    const std::vector<const Expr*> numbers = numbers_in(shape);
    const auto whole = written(shape.getSourceRange());
    const auto listed = text_of(numbers);
    if (dim3 == nullptr || !whole || (!numbers.empty() && !listed)) {
      site_.obstacle = site_.place + " takes its grid or block from a macro or from braces";
      return found;
    }
    if (shape.HasSideEffects(program_.context, false))
      site_.obstacle = site_.place + " changes something while it computes its grid or block";
    const auto is_loud_call = [&](const Stmt& part) {
      const auto* call = dyn_cast<CallExpr>(&part);
      return call != nullptr && !is_quiet(program_, call, false);
    };
    for (const auto& [field, extent, text, axis] :
         llvm::zip(dim3->fields(), found.extents, found.at_launch.extents, axis_names)) {
      extent = values_.value(shape, values_.top(), {field});
      text = as_operand(whole->second) + "." + axis;
    }
    // Each of the three would make the call again.
    if (!listed && holds_statement(&shape, is_loud_call))
      site_.obstacle = site_.place + " takes its grid or block from a function that may have other effects";
    if (listed) found.at_launch = *listed;
    found.at_launch.region = whole->first;
    found.at_launch.is_number = numbers.size() == 1 && listed->region == whole->first;
    found.variable = variable_of(shape);
    for (const auto& [axis, text] : llvm::enumerate(found.at_launch.extents)) {
      if (found.variable && found.variable->initialiser.extents.at(axis) == "1") text = "1";
    }
    add_dependencies(shape);
    return found;
  }

  const Program& program_;
  const FunctionDecl& launcher_;
  Evaluator values_;
  LaunchSite site_;
  std::map<std::string, unsigned> launches_;  // so far, by the name of the kernel
};

}  // namespace

std::optional<Formula> LaunchSite::evaluate(const Formula& in_kernel) const {
  if (in_kernel.holds([&](const Atom& atom) {
        return atom.operands->empty() ? !arguments.contains(atom.name) : atom.name.starts_with("[");
      }))
    return std::nullopt;
  return in_kernel.replaced([&](const Atom& atom) {
    return atom.operands->empty() ? std::optional(arguments.at(atom.name)) : std::nullopt;
  });
}

bool LaunchSite::covers(std::size_t axis, const Formula& count) const {
  const Formula covered =
      count_covered_by(grid.extents.at(axis), block.extents.at(axis)).value_or(threads_along(axis));
  const Formula spare = covered - count;
  return llvm::all_of(spare.terms(), [&](const auto& term) {
    return term.second > 0 &&
           llvm::all_of(term.first, [&](const Atom& factor) { return counters.contains(factor); });
  });
}

std::string kernel_key(const Program& program, const FunctionDecl& kernel) {
  const FunctionTemplateDecl* pattern = kernel.getPrimaryTemplate();
  if (pattern == nullptr || kernel.getTemplateSpecializationKind() == TSK_ExplicitSpecialization)
    return symbol_of(program, kernel);
  return symbol_of(program, *pattern->getTemplatedDecl());
}

std::optional<std::set<Region>> ends_of_parameters(const Program& program, const FunctionDecl& kernel) {
  std::set<Region> ends;
  for (const FunctionDecl* declaration : as_written(kernel).redecls()) {
    const FunctionTypeLoc type = declaration->getFunctionTypeLoc();
    if (!type || !type.getRParenLoc().isFileID() || declaration->param_empty() ||
        declaration->parameters().back()->isParameterPack())
      return std::nullopt;
    ends.insert(region_of(program, type.getRParenLoc()));
  }
  return ends;
}

void add_launch_sites(const Program& program, std::vector<LaunchSite>& sites) {
  std::map<const FunctionDecl*, LaunchReader> readers;
  std::set<SourceLocation> compiled;
  for (const auto& [call, launcher] : program.calls) {
    const auto* launch = dyn_cast<CUDAKernelCallExpr>(call);
    if (launch == nullptr || launch->getDirectCallee() == nullptr) continue;
    compiled.insert(launch->getRParenLoc());
    if (launcher == nullptr || !launcher->hasBody() || launch->getConfig()->getNumArgs() < 2) {
      const std::string place = program.place_name(launch->getBeginLoc());
      sites.push_back({kernel_key(program, *launch->getDirectCallee()), place, place + " could not be read"});
    } else {
      sites.push_back(readers.try_emplace(launcher, program, *launcher).first->second.read(*launch));
    }
  }
  for (const FunctionDecl* pattern : program.written_templates) {
    for_each_statement(pattern->getBody(), [&](const Stmt& part) {
      const auto* launch = dyn_cast<CUDAKernelCallExpr>(&part);
      if (launch == nullptr || compiled.contains(launch->getRParenLoc())) return;
      const Expr* callee = launch->getCallee()->IgnoreParenImpCasts();
      const auto* overloads = dyn_cast<OverloadExpr>(callee);
      const std::string place = program.place_name(launch->getBeginLoc());
      sites.push_back({overloads != nullptr ? overloads->getName().getAsString() : callee_name(*launch).str(),
                       place, place + " launches it from a template that this build does not use"});
    });
  }
}

}  // namespace check
