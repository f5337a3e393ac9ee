#include "check/fixes/array_declarations.hpp"

#include "check/ast/words.hpp"
#include "check/fixes/places.hpp"

namespace check {

using namespace clang;

namespace {

// A declaration's type, taken apart from the name outwards.
struct WrittenType {
  TypeLoc leaf;
  SourceLocation star;   // that makes a pointer of the leaf, or else the `&` of a reference to it
  SourceRange brackets;  // of a parameter that is written as an array of the leaf
  bool is_pointer = false;

  explicit WrittenType(const DeclaratorDecl& declared) {
    if (declared.getTypeSourceInfo() == nullptr) return;
    leaf = declared.getTypeSourceInfo()->getTypeLoc();
    if (const auto* function = dyn_cast<FunctionDecl>(&declared))
      leaf = function->getFunctionTypeLoc() ? function->getFunctionTypeLoc().getReturnLoc() : TypeLoc();
    for (; !leaf.isNull(); leaf = leaf.getNextTypeLoc()) {
      leaf = leaf.getUnqualifiedLoc();
      if (const auto pointer = leaf.getAs<PointerTypeLoc>()) {
        star = pointer.getStarLoc();
        is_pointer = true;
      } else if (const auto reference = leaf.getAs<ReferenceTypeLoc>()) {
        star = reference.getSigilLoc();
      } else if (const auto array = leaf.getAs<ArrayTypeLoc>()) {
        brackets = array.getBracketsRange();
      } else {
        break;
      }
    }
  }
};

QualType pointed_to_by(const DeclaratorDecl& declared) {
  const auto* function = dyn_cast<FunctionDecl>(&declared);
  QualType type =
      (function != nullptr ? function->getReturnType() : declared.getType()).getNonReferenceType();
  for (type = declared.getASTContext().getBaseElementType(type); type->isPointerType();)
    type = type->getPointeeType();
  return type;
}

// The first of these tokens in the text, or its end.
std::size_t first_token_among(StringRef text, std::size_t from, std::size_t to,
                              std::initializer_list<StringRef> sought) {
  const std::string part = text.slice(from, to).str();
  for (const RawToken& token : raw_tokens(part)) {
    if (llvm::is_contained(sought, token.text)) return from + token.offset;
  }
  return to;
}

// What follows the star that goes. A class cannot be `__restrict__`.
std::string kept_of(const std::string& declarator, bool drops_first) {
  std::string kept;
  bool is_on_ours = true;
  for (const RawToken& token :
       ArrayRef<RawToken>(raw_tokens(declarator)).drop_front(drops_first ? 1 : 0).vec()) {
    is_on_ours &= token.is_word;
    if (!is_on_ours || token.text == "const") kept += token.text.str() + (token.is_word ? " " : "");
  }
  return kept;
}

}  // namespace

bool has_deduced_pointer(const DeclaratorDecl& declared) {
  const WrittenType written(declared);
  if (written.leaf.isNull() || written.is_pointer) return false;
  const QualType type =
      isa<FunctionDecl>(declared) ? cast<FunctionDecl>(declared).getReturnType() : declared.getType();
  return (written.leaf.getAs<SubstTemplateTypeParmTypeLoc>() || written.leaf.getAs<AutoTypeLoc>()) &&
         type.getNonReferenceType()->isPointerType();
}

std::optional<ArrayDeclaration> read_declaration(
    const Program& program, ArrayRef<const DeclaratorDecl*> together, StringRef wrapper,
    llvm::function_ref<std::string(const DeclaratorDecl&)> holder_of) {
  const SourceManager& manager = program.manager;
  const WrittenType first(*together.front());
  if (first.leaf.isNull() || first.leaf.getAs<DecltypeTypeLoc>()) return std::nullopt;
  const SourceLocation start = manager.getExpansionLoc(together.front()->getInnerLocStart());
  const auto offset_of = [&](SourceLocation place) {
    return manager.getFileOffset(manager.getExpansionLoc(place));
  };
  const auto end_offset_of = [&](SourceLocation last) {
    return offset_of(end_of(program, manager.getExpansionRange(last).getAsRange()));
  };
  const StringRef text = file_text(program, start);
  ArrayDeclaration declaration{program.locate(start).file, offset_of(first.leaf.getBeginLoc())};
  for (StringRef before = text.take_front(declaration.type_begin).rtrim();
       declaration.type_begin > offset_of(start) && before.consume_back("const");)
    declaration.type_begin = before.size();
  declaration.specifiers = text.slice(offset_of(start), declaration.type_begin);
  declaration.line_break = break_before(program, start);
  std::size_t from = end_offset_of(first.leaf.getEndLoc());
  for (const DeclaratorDecl* declared : together) {
    const WrittenType written(*declared);
    const SourceLocation name = declared->getQualifier() != nullptr
                                    ? declared->getQualifierLoc().getBeginLoc()
                                    : declared->getLocation();
    const std::string holder = holder_of(*declared);
    if (!name.isFileID() || manager.getFileID(name) != manager.getFileID(start) || offset_of(name) < from ||
        (written.star.isValid() && (!written.star.isFileID() || name < written.star)))
      return std::nullopt;
    ArrayDeclaration::Declarator& each = declaration.declarators.emplace_back();
    each = {.holder = holder, .name = offset_of(name), .is_named = !declared->getDeclName().isEmpty()};
    if (declared != together.front()) each.comma = first_token_among(text, from, each.name, {","});
    each.begin = first_token_among(text, std::max(from, each.comma), each.name, {"*", "&", "&&", "("});
    each.follows_comment = each.comma != 0 && !text.slice(each.comma + 1, each.begin).trim().empty();
    if (declared == together.front())
      declaration.type = text.slice(declaration.type_begin, each.begin).rtrim();
    from = end_offset_of(declared->getEndLoc());
    if (holder.empty()) continue;
    const QualType element = pointed_to_by(*declared);
    const bool is_alias = !written.is_pointer && written.leaf.getType()->isPointerType();
    const bool is_reference = !written.is_pointer && !is_alias && written.star.isValid();
    const bool is_deduced = !written.leaf.getAs<AutoTypeLoc>().isNull();
    each.kept = kept_of(text.slice(each.begin, each.name).str(), written.star.isValid() && !is_alias);
    each.element = is_alias || is_deduced ? (element.isConstQualified() ? "const " : "") +
                                                type_name(element.getUnqualifiedType(), program.context)
                                          : declaration.type;
    each.wrapper = is_reference ? "aligned::soa_ref" : wrapper;
    if (is_reference && (is_deduced || !isa<ParmVarDecl>(declared))) {
      if (isa<ParmVarDecl>(declared)) return std::nullopt;
      each.wrapper = "";
      each.element = element.isConstQualified() ? "const auto&" : "auto&&";
    } else if (is_deduced && !element.isConstQualified() && !isa<FunctionDecl>(declared)) {
      each.wrapper = "";
      each.element = "auto";
    }
    if (written.star.isInvalid() && !is_alias) {
      if (!isa<ParmVarDecl>(declared) || written.brackets.isInvalid() || !is_written_out(written.brackets))
        return std::nullopt;
      each.also.insert(
          replacing(program, written.brackets.getBegin(), end_of(program, written.brackets), ""));
    }
  }
  return declaration;
}

void ArrayDeclaration::add_edits(const std::set<std::string>& holders, common::TextEdits& edits) const {
  bool was_changed = false;
  for (const Declarator& each : declarators) {
    const bool changes = holders.contains(each.holder), is_first = each.comma == 0;
    const std::string new_type =
        (each.wrapper.empty() ? each.element : each.wrapper + "<" + each.element + ">") +
        (each.is_named ? " " : "");
    if (changes) edits.insert(each.also.begin(), each.also.end());
    if (changes && is_first) {
      edits.insert({file, type_begin, each.name - type_begin, new_type + each.kept});
    } else if (changes != was_changed) {
      const std::size_t end = changes ? each.name : each.begin;
      const std::string head = specifiers + (changes ? new_type + each.kept : type + " ");
      if (each.follows_comment) edits.insert({file, each.comma, 1, ";"});
      edits.insert(each.follows_comment
                       ? common::TextEdit{file, each.begin, end - each.begin, head}
                       : common::TextEdit{file, each.comma, end - each.comma, ";" + line_break + head});
    } else if (changes) {
      edits.insert({file, each.begin, each.name - each.begin, each.kept});
    }
    was_changed = changes;
  }
}

}  // namespace check
