#include "check/flow/unseen_code.hpp"

#include "check/core/source_text.hpp"
#include "check/flow/include_graph.hpp"

namespace check {

using namespace clang;

namespace {

// The branches of conditionals that a token lies in: for each, the offset of its #if and of its own
// directive.
class Branches {
 public:
  // Takes each token of a file in turn.
  void pass(const Mention& token) {
    const RawToken& raw = token.tokens[token.index];
    if (raw.text.data() != raw.directive.data()) return;
    if (raw.text.starts_with("if")) open_.push_back({.group = raw.offset});
    if (open_.empty()) return;
    if (raw.text.starts_with("if") || raw.text.starts_with("el")) open_.back().enter(token);
    if (raw.text == "endif") open_.pop_back();
  }

  bool is_ruled_out(const std::set<std::string>& conditions) const {
    return llvm::any_of(open_, [&](const Branch& each) {
      return each.condition == "0" || conditions.contains(each.condition);
    });
  }

  void describe(Mention& word) const {
    if (!open_.empty())
      std::tie(word.condition, word.branch_start) = std::tie(open_.back().condition, open_.back().start);
  }

  bool excludes(const Branches& other) const {
    return llvm::any_of(llvm::zip(open_, other.open_), [](const auto& pair) {
      const auto& [ours, theirs] = pair;
      return ours.group == theirs.group && ours.start != theirs.start;
    });
  }

 private:
  struct Branch {
    std::size_t group = 0, start = 0;
    std::string condition;
    std::string earlier_failed;

    void enter(const Mention& directive) {
      const RawToken& name = directive.tokens[directive.index];
      const auto rest =
          directive.tokens.drop_front(directive.index + 1).take_while([&](const RawToken& each) {
            return each.directive.data() == name.text.data() && each.text != "#";
          });
      std::string test =
          llvm::join(llvm::map_range(rest, [](const RawToken& each) { return each.text; }), " ");
      if (name.text.ends_with("def"))
        test = (name.text.ends_with("ndef") ? "!defined(" : "defined(") + test + ")";
      const bool is_else = name.text == "else";
      start = name.offset;
      condition = is_else                  ? earlier_failed
                  : earlier_failed.empty() ? test
                                           : earlier_failed + " && (" + test + ")";
      earlier_failed += (earlier_failed.empty() ? "!(" : " && !(") + test + ")";
    }
  };

  std::vector<Branch> open_;
};

bool is_conditional(StringRef directive) {
  return directive.starts_with("if") || directive.starts_with("el") || directive == "endif";
}

// A file that has a function of this name itself belongs to another program.
bool imports(ArrayRef<RawToken> tokens, StringRef function) {
  bool is_used = false;
  for (const auto& [index, token] : llvm::enumerate(tokens)) {
    const Mention mention{tokens, index};
    if (token.text != function || mention.at(1) != "(") continue;
    if (llvm::is_contained({"{", "const", "noexcept"}, mention.at(mention.closing(1) + 1))) return false;
    is_used = true;
  }
  return is_used;
}

std::size_t offset_of(StringRef text, const Location& place) {
  std::size_t offset = 0;
  for (unsigned line = 1; line < place.line && offset < text.size(); ++line)
    offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
  return offset + place.column - 1;
}

}  // namespace

SeenText text_seen_by(const Program& program) {
  const SourceManager& manager = program.manager;
  std::map<FileID, llvm::BitVector> inclusions;
  for (unsigned i = 0; i < manager.local_sloc_entry_size(); ++i) {
    const SrcMgr::SLocEntry& entry = manager.getLocalSLocEntry(i);
    const SourceLocation start = SourceLocation::getFromRawEncoding(entry.getOffset());
    if (entry.isFile() && program.sources.is_users(start))
      inclusions.try_emplace(manager.getFileID(start), manager.getFileIDSize(manager.getFileID(start)) + 1,
                             true);
  }
  for (const SourceRange& range : program.conditionals.skipped) {
    const auto inclusion = inclusions.find(manager.getFileID(range.getBegin()));
    if (inclusion != inclusions.end())
      inclusion->second.reset(manager.getFileOffset(range.getBegin()), manager.getFileOffset(range.getEnd()));
  }
  SeenText seen;
  for (const auto& [id, bytes] : inclusions)
    seen[program.locate(manager.getLocForStartOfFile(id)).file] |= bytes;
  return seen;
}

void leave_out(SeenText& seen, const UnparsedCode& code) {
  const auto bytes = seen.find(code.begin.file);
  if (bytes == seen.end()) return;
  const std::string text = read_file(code.begin.file);
  const std::size_t end = code.end.file == code.begin.file ? offset_of(text, code.end) + 1 : text.size();
  for (std::size_t at = offset_of(text, code.begin); at < end && at < bytes->second.size(); ++at)
    bytes->second.reset(static_cast<unsigned>(at));
}

StringRef Mention::at(std::ptrdiff_t distance) const {
  const std::size_t other = index + static_cast<std::size_t>(distance);
  return other < tokens.size() ? tokens[other].text : "";
}

std::ptrdiff_t Mention::closing(std::ptrdiff_t distance) const {
  for (int depth = 0; !at(distance).empty(); ++distance) {
    const RawToken& token = tokens[index + static_cast<std::size_t>(distance)];
    depth += int(token.opens()) - int(token.closes());
    if (depth <= 0) break;
  }
  return distance;
}

StringRef Mention::enclosing_call() const {
  int depth = 0;
  for (std::ptrdiff_t distance = -1; !at(distance).empty() && at(distance) != ";"; --distance) {
    depth += int(at(distance) == ")") - int(at(distance) == "(");
    if (depth < 0) return at(distance - 1);
  }
  return "";
}

void UnseenCode::add(const SeenText& seen) {
  for (const auto& [path, bytes] : seen) seen_[path] |= bytes;
}

void UnseenCode::add_macros(const Program& program) {
  for (const auto& [macro, words] : program.conditionals.mentioned) {
    for (const StringRef word : words) macros_[macro.str()].insert(word.str());
  }
}

std::set<std::string> UnseenCode::with_expansions(std::set<std::string> words) const {
  for (std::size_t before = 0; std::exchange(before, words.size()) != words.size();) {
    for (const auto& [macro, expansion] : macros_) {
      if (words.contains(macro)) words.insert(expansion.begin(), expansion.end());
    }
  }
  return words;
}

const UnseenCode::File& UnseenCode::file(const std::string& path) const {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (!is_new) return entry->second;
  File& read = entry->second;
  read.text = read_file(path);
  if (is_utf16(read.text)) read.text = decoded(read.text);
  read.tokens = raw_tokens(read.text);
  return read;
}

std::string UnseenCode::obstacle_in(const std::string& path, const Search& search,
                                    const std::set<Name>& names) const {
  const auto seen = seen_.find(path);
  if (seen != seen_.end() && seen->second.all()) return "";
  const File& read = file(path);
  Branches here, of_subject;
  for (std::size_t i = 0; path == search.subject.file && i < read.tokens.size(); ++i) {
    if (read.tokens[i].offset <= search.subject.begin) of_subject.pass({read.tokens, i});
  }
  for (const auto& [index, token] : llvm::enumerate(read.tokens)) {
    Mention mention{read.tokens, index};
    here.pass(mention);
    const bool is_seen = seen != seen_.end() && token.offset < seen->second.size() &&
                         seen->second[static_cast<unsigned>(token.offset)];
    if (is_seen || !token.is_word || is_conditional(token.directive) || here.is_ruled_out(search.ruled_out) ||
        here.excludes(of_subject))
      continue;
    here.describe(mention);
    for (const std::string& word : {token.text.str(), std::string()}) {
      for (auto name = names.lower_bound({word}); name != names.end() && name->word == word; ++name) {
        if (!name->scope.covers(path, token.offset) ||
            (search.is_harmless && search.is_harmless(*name, mention)))
          continue;
        return fmt::format("{}:{} names '{}' {}", display_path(path),
                           StringRef(read.text).take_front(token.offset).count('\n') + 1, token.text.str(),
                           seen == seen_.end()
                               ? "in a file that is not among those that were read"
                               : "in code that this build leaves out, or that could not be parsed");
      }
    }
  }
  return "";
}

std::string UnseenCode::c_file_with(const std::string& path) const {
  if (!includes_) includes_ = read_include_graph(root_);
  for (const std::string& other : compiled_with(*includes_, path)) {
    if (other.ends_with(".c")) return other;
  }
  return "";
}

bool UnseenCode::is_named_by_other_language(StringRef symbol) const {
  if (!foreign_words_) foreign_words_ = words_of_other_languages(root_);
  // Fortran's compilers add an underscore.
  return foreign_words_->contains(symbol.lower()) || foreign_words_->contains(symbol.rtrim('_').lower());
}

std::string UnseenCode::obstacle(const Search& search) const {
  std::set<Name> names = search.names;
  for (std::size_t before = 0; std::exchange(before, names.size()) != names.size();) {
    for (const auto& [macro, words] : macros_) {
      if (llvm::any_of(words, [&](const std::string& word) { return names.contains({word}); }))
        names.insert({macro});
    }
  }
  std::set<std::string> paths{search.subject.file};
  for (const Name& name : names) paths.insert(name.scope.file);
  if (paths.erase("") != 0) {
    if (!includes_) includes_ = read_include_graph(root_);
    paths.merge(compiled_with(*includes_, search.subject.file));
    for (const auto& [path, bytes] : seen_) paths.insert(path);
    for (const auto& [path, included] : *includes_) {
      if (search.linked_by.empty() || paths.contains(path) || !is_compiled_alone(path)) continue;
      const std::string text = read_file(path);
      const auto is_imported = [&](const std::string& function) {
        return StringRef(text).contains(function) && imports(file(path).tokens, function);
      };
      if (llvm::any_of(search.linked_by, is_imported)) paths.insert(path);
    }
  }
  for (const std::string& path : paths) {
    std::string found = obstacle_in(path, search, names);
    if (found.empty()) continue;
    for (const std::string& other : paths) {
      if (!seen_.contains(path) && !seen_.contains(other) && is_compiled_alone(other))
        unread_sources_.insert(other);
    }
    return found;
  }
  return "";
}

}  // namespace check
