// Hands a kernel's work to aligned::for_each_element, and launches fewer blocks.
#include "check/fixes/element_arrays.hpp"
#include "check/fixes/launch_edits.hpp"
#include "check/fixes/statement_text.hpp"
#include "check/flow/effects.hpp"
#include "check/flow/memory_uses.hpp"

namespace check {

using namespace clang;

namespace {

class ElementLoopWriter {
 public:
  ElementLoopWriter(SolitaryKernel& solitary, const ElementKernel& kernel,
                    const std::vector<ElementArray>& arrays, FixPlan& plan)
      : solitary_(solitary), kernel_(kernel), arrays_(arrays), plan_(plan) {}

  common::TextEdits write() {
    std::vector<std::string> parameters{""}, operands;
    for (const ElementArray& array : arrays_) {
      const QualType element = array.mentions.front()->getType();
      const std::string type = written_type(program_, function_, element);
      const std::string name =
          unused_name(program_, function_, name_for_access(text_of(*array.mentions.front()).text), names_);
      parameters.push_back(
          fmt::format("{}{} {}", type.empty() ? "auto" : type, array.is_written ? "&" : "", name));
      operands.push_back(fmt::format("aligned::{}({})",
                                     !array.is_written ? "reads"
                                     : array.is_read   ? "updates"
                                                       : "writes",
                                     array.start));
      for (const Expr* mention : array.mentions) {
        edits_.push_back({text_of(*mention).begin, text_of(*mention).end, name});
        gone_.insert(mention);
      }
    }
    drop_what_is_unused();
    check_work();

    const Indentation layout(program_, function_, *kernel_.test);
    std::vector<std::string> outside, inside;
    parameters.front() = index_parameter(inside);
    const Splice first = whole(**function_.getBody()->child_begin());
    sort_declarations(outside, inside);
    inside.push_back(work_text(layout));
    const std::string head = fmt::format("aligned::for_each_element({}, [&]({}) ", count_text(outside),
                                         llvm::join(parameters, ", "));
    outside.push_back(head + layout.block(llvm::join(inside, layout.line)) + ", " +
                      llvm::join(operands, ", ") + ");");
    const std::size_t end = std::max(last_test().end, whole(*kernel_.work.back()).end);
    return {edit_for(program_, function_, {first.begin, end, llvm::join(outside, layout.line)})};
  }

 private:
  void refuse(SourceLocation place, const char* what) {
    plan_.refuse(program_.place_name(place) + " " + what);
  }

  Splice text_of(const Expr& expression) {
    const std::optional<Splice> text =
        written_at(program_, expression.IgnoreParenImpCasts()->getSourceRange());
    if (!text) refuse(expression.getBeginLoc(), "has its count inside a macro");
    return text.value_or(Splice());
  }

  Splice whole(const Stmt& statement) {
    const std::optional<Splice> text = statement_at(program_, statement);
    if (!text) refuse(statement.getBeginLoc(), "is a part of a macro");
    return with_comment(program_, function_, text.value_or(Splice()));
  }

  Splice last_test() {
    const bool has_second = !kernel_.bookkeeping.empty() && isa<IfStmt>(kernel_.bookkeeping.back());
    return whole(has_second ? *kernel_.bookkeeping.back() : *kernel_.test);
  }

  bool is_in_work(const Stmt* part) const {
    return llvm::any_of(kernel_.work, [&](const Stmt* each) { return lies_within(part, each, parents_); });
  }

  // Whether the part is in the new text. The counts, and the starts of the arrays, have only uniform
  // variables.
  bool remains(const Stmt* part) const {
    const auto holds_it = [&](const Stmt* each) { return lies_within(part, each, parents_); };
    const bool is_in_test =
        (holds_it(kernel_.test) || llvm::any_of(kernel_.bookkeeping, holds_it)) && !is_in_work(part);
    return !is_in_test && llvm::none_of(gone_, holds_it);
  }

  bool is_used(const VarDecl& variable) const {
    return llvm::any_of(mentions_of(variable, function_.getBody()),
                        [&](const DeclRefExpr* each) { return remains(each); });
  }

  bool is_index(const Decl* variable) const {
    return llvm::any_of(kernel_.axes,
                        [&](const ElementKernel::Axis& axis) { return axis.index == variable; });
  }

  bool is_uniform(const Decl* declared) const {
    const auto* variable = dyn_cast<VarDecl>(declared);
    return variable == nullptr || (variable->hasInit() && kernel_.is_uniform(*variable->getInit()) &&
                                   !may_change(function_.getBody(), *variable, parents_));
  }

  // The variables that served only to index the arrays.
  void drop_what_is_unused() {
    std::vector<const Stmt*> all(kernel_.declarations.begin(), kernel_.declarations.end());
    llvm::append_range(all, kernel_.work);
    for (const Stmt* statement : llvm::reverse(all)) {
      const auto* declarations = dyn_cast<DeclStmt>(statement);
      if (declarations == nullptr) continue;
      // Its variables may name each other, so it is taken for gone while they are looked at.
      gone_.insert(statement);
      const auto can_go = [&](const Decl* each) {
        const auto* variable = dyn_cast<VarDecl>(each);
        return variable != nullptr &&
               (is_index(each) || (!is_used(*variable) && is_quiet(program_, variable->getInit(), false) &&
                                   variable->getType()->isIntegerType() &&
                                   !mentions_of(*variable, function_.getBody()).empty()));
      };
      const bool stays_outside =
          !is_in_work(statement) &&
          llvm::all_of(declarations->decls(), [&](const Decl* each) { return is_uniform(each); });
      if (stays_outside || !llvm::all_of(declarations->decls(), can_go)) gone_.erase(statement);
    }
  }

  void check_work() {
    for_each_executed(
        solitary_.values, function_.getBody(), solitary_.values.top(),
        [&](const Stmt& part, const CallFrame& frame) {
          const Stmt* site = &part;
          for (const CallFrame* outer = &frame; outer->caller != nullptr; outer = outer->caller)
            site = outer->call;
          if (!remains(site)) {
            if (const FunctionDecl* callee = function_used_by(part))
              plan_.called_less.insert(plain_name(*callee).str());
            return;
          }
          if (coordinate_in(part))
            refuse(part.getBeginLoc(), "needs the thread's coordinates, and not only its index");
          if (site != &part || !isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(part)) return;
          const Stmt* target = &part;
          while (target != nullptr && !isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(target) &&
                 !(isa<SwitchStmt>(target) && isa<BreakStmt>(part)))
            target = parents_.getParent(target);
          const std::optional<Splice> text = written_at(program_, part.getSourceRange());
          if (isa<ContinueStmt>(part) && target == kernel_.test && text)
            return edits_.push_back({text->begin, text->end, "return"});
          if (isa<GotoStmt>(part) ||
              (kernel_.is_loop() && is_in_work(&part) && (isa<ReturnStmt>(part) || target == kernel_.test)))
            refuse(part.getBeginLoc(), "jumps out of the work on one element");
        });
  }

  std::string type_of(const VarDecl& variable) const {
    const std::string type = written_type(program_, function_, variable.getType());
    return type.empty() ? type_name(variable.getType().getCanonicalType(), program_.context) : type;
  }

  std::string index_parameter(std::vector<std::string>& inside) {
    const VarDecl& x = *kernel_.axes.front().index;
    if (llvm::none_of(kernel_.axes, [&](const ElementKernel::Axis& axis) { return is_used(*axis.index); }))
      return "size_t";
    if (kernel_.axes.size() == 1) return type_of(x) + " " + x.getNameAsString();
    const std::string name = unused_name(program_, function_, "element", names_);
    for (const auto& [axis, each] : llvm::enumerate(kernel_.axes)) {
      if (!is_used(*each.index)) continue;
      inside.push_back(fmt::format("const {} {} = {} {} {};", type_of(*each.index),
                                   each.index->getNameAsString(), name, axis == 0 ? '%' : '/',
                                   as_operand(text_of(*kernel_.axes[0].count).text)));
    }
    // Dividing 64 bits is slow, and an index of 32 has counted all elements so far.
    const auto* element = cast<ArraySubscriptExpr>(arrays_.front().mentions.front());
    return (program_.context.getTypeSize(element->getIdx()->IgnoreImpCasts()->getType()) > 32 ? "size_t "
                                                                                              : "unsigned ") +
           name;
  }

  std::string count_text(std::vector<std::string>& outside) {
    std::string width = text_of(*kernel_.axes[0].count).text;
    if (kernel_.axes.size() == 1) return width;
    if (kernel_.axes[0].count->IgnoreImpCasts()->getType()->isSignedIntegerType())
      outside.push_back("if (" + width + " <= 0) return;");
    return fmt::format("(long long){} * {}", as_operand(width),
                       as_operand(text_of(*kernel_.axes[1].count).text));
  }

  // What all threads share stays where it is. The comments between the declarations stay with it.
  void sort_declarations(std::vector<std::string>& outside, std::vector<std::string>& inside) {
    std::optional<std::size_t> done;
    std::vector<const Stmt*> all(kernel_.declarations.begin(), kernel_.declarations.end());
    llvm::copy_if(kernel_.bookkeeping, std::back_inserter(all), llvm::IsaPred<Expr>);
    all.push_back(kernel_.test);
    for (const Stmt* statement : all) {
      const auto* declarations = dyn_cast<DeclStmt>(statement);
      if (declarations != nullptr && !gone_.contains(statement) &&
          (parents_.getParent(statement) == kernel_.test ||
           llvm::any_of(declarations->decls(), [&](const Decl* each) { return is_index(each); })))
        refuse(statement->getBeginLoc(), "declares the index together with another variable");
      if (parents_.getParent(statement) == kernel_.test) continue;
      const Splice text = whole(*statement);
      if (const StringRef comment = file_.slice(done.value_or(text.begin), text.begin).trim();
          !comment.empty())
        outside.push_back(comment.str());
      done = text.end;
      if (declarations == nullptr || gone_.contains(statement)) continue;
      const auto is_shared = [&](const Decl* each) { return is_uniform(each); };
      if (llvm::any_of(declarations->decls(), is_shared) != llvm::all_of(declarations->decls(), is_shared))
        refuse(statement->getBeginLoc(), "declares what all threads share together with what they do not");
      if (kernel_.is_loop() && !is_shared(*declarations->decl_begin()))
        refuse(statement->getBeginLoc(), "declares what a thread keeps from one element to the next");
      (is_shared(*declarations->decl_begin()) ? outside : inside).push_back(text.text);
    }
  }

  // With its comments, and at the kernel's own depth.
  std::string work_text(const Indentation& layout) {
    const auto* block = dyn_cast<CompoundStmt>(parents_.getParent(kernel_.work.front()));
    Splice text = whole(*kernel_.work.front());
    if (block == function_.getBody()) {
      text = {last_test().end, whole(*kernel_.work.back()).end};
    } else if (block != nullptr) {
      if (!is_written_out(block->getSourceRange())) refuse(block->getBeginLoc(), "is a part of a macro");
      text = statements_of(program_, *block).value_or(Splice());
      if (block->body_back() != kernel_.work.back()) text.end = whole(*kernel_.work.back()).end;
    }
    text.text = file_.slice(text.begin, text.end).str();
    for (const Stmt* statement : kernel_.work) {
      if (!gone_.contains(statement)) continue;
      const Splice unused = whole(*statement);
      edits_.push_back(
          {unused.begin, std::min(text.end, file_.find_first_not_of(" \t\r\n", unused.end)), ""});
    }
    const std::string code = StringRef(spliced(text, edits_)).trim().str();
    const std::string own_line = Indentation(program_, function_, *kernel_.work.front()).line;
    SmallVector<StringRef> lines;
    StringRef(code).split(lines, own_line);
    return llvm::join(lines, layout.line);
  }

  SolitaryKernel& solitary_;
  const ElementKernel& kernel_;
  const std::vector<ElementArray>& arrays_;
  FixPlan& plan_;
  const Program& program_ = solitary_.values.program;
  const FunctionDecl& function_ = solitary_.function();
  const ParentMap& parents_ = solitary_.values.top().parents;
  const StringRef file_ =
      file_text(program_, program_.manager.getExpansionLoc(function_.getBody()->getBeginLoc()));
  std::set<std::string> names_;
  std::vector<Splice> edits_;
  std::set<const Stmt*> gone_;  // from the new text
};

// The new code does all elements with any grid, so the old one must have done them all too.
struct FewerBlocks {
  struct Axis {
    Formula count, block;
  };
  LaunchedKernel kernel;
  std::vector<Axis> axes;
  bool is_loop;
  std::int64_t elements_a_thread;

  void operator()(const ProjectFacts& facts, FixPlan& plan) const {
    const std::vector<LaunchSite> sites = launches_of(kernel, facts, plan);
    for (const LaunchSite& site : sites) {
      bool has_thread_for_each = true;
      for (std::size_t axis = 0; axis < site.grid.extents.size(); ++axis) {
        if (axis >= axes.size()) {
          if (site.threads_along(axis) != 1)
            plan.refuse(fmt::format("{} may launch several threads for each element, along {}", site.place,
                                    axis_names[axis]));
          continue;
        }
        if (!holds_coordinates(axes[axis].block) &&
            site.evaluate(axes[axis].block) != site.block.extents.at(axis))
          plan.refuse(site.place + " is not shown to launch the block that the kernel counts on");
        const std::optional<Formula> count = site.evaluate(axes[axis].count);
        has_thread_for_each &= count && site.covers(axis, *count);
      }
      if (!has_thread_for_each && !is_loop)
        plan.assumptions.insert(site.place + " launches a thread for every element");
      NewLaunch launch;
      if (has_thread_for_each || !is_loop)
        launch.grid.at(axes.size() - 1) = {NewGridExtent::Kind::divided, elements_a_thread};
      edit_launch(site, launch, sites, plan);
    }
  }
};

// As in aligned::elementwise_blocks.
std::int64_t elements_a_thread(const Program& program, const std::vector<ElementArray>& arrays) {
  constexpr std::int64_t bytes_a_thread = 32;
  std::int64_t largest = 1;
  for (const ElementArray& array : arrays)
    largest = std::max(largest,
                       program.context.getTypeSizeInChars(array.mentions.front()->getType()).getQuantity());
  return std::max<std::int64_t>(1, bytes_a_thread / largest);
}

}  // namespace

void plan_fix(const Program& program, const common::MorePerThread& fix, FixPlan& plan) {
  // The instances of a template may share a launch, so the first sets the number for all.
  std::int64_t elements = 2 * static_cast<std::int64_t>(fix.count);
  for_each_solitary_kernel(program, fix, plan, [&](SolitaryKernel& solitary) {
    const FunctionDecl& function = solitary.function();
    const ElementKernel kernel(solitary);
    if (!kernel.obstacle.empty()) return plan.refuse(kernel.obstacle);
    const std::vector<ElementArray> arrays = element_arrays_of(program, function, kernel, plan);
    if (arrays.empty())
      return plan.refuse(solitary.place() + " has no array that each thread is sure to use at its own index");
    plan.agree_on(solitary.place(), ElementLoopWriter(solitary, kernel, arrays, plan).write());
    if (!program.context.getLangOpts().CPlusPlus17) plan.refuse("aligned/elementwise.hpp needs C++17");
    use_header(program, function, "aligned/elementwise.hpp", plan, plan.lacks_headers);

    if (elements == 0) elements = elements_a_thread(program, arrays);
    FewerBlocks launches{{program, function}, {}, kernel.is_loop(), elements};
    for (const auto& [index, axis] : llvm::enumerate(kernel.axes)) {
      const Formula& position = solitary.coordinates.axes.at(index).position;
      launches.axes.push_back({kernel.value(*axis.count),
                               position.slope(coordinate_atom(Coordinate::block_index, index)).value_or(0)});
    }
    plan.completions.emplace_back(launches);
  });
}

}  // namespace check
