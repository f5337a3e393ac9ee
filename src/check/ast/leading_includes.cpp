#include "check/ast/leading_includes.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "check/ast/words.hpp"
#include "check/core/source_text.hpp"

namespace check {
namespace {

using llvm::StringRef;

class LeadingIncludes {
 public:
  explicit LeadingIncludes(const ViewRequest& request) : request_(request) { read(request.unit.file); }

  std::string up_to_last_slow_one;

 private:
  // Returns whether the file holds nothing else, so that what follows it may still count.
  bool read(const std::string& file) {
    if (!seen_.insert(file).second) return false;
    const auto edited = request_.settings.edited_texts.find(file);
    const std::string text =
        edited != request_.settings.edited_texts.end() ? edited->second : read_file(file);
    const std::vector<RawToken> tokens = raw_tokens(text);
    llvm::ArrayRef<RawToken> rest = tokens;
    const auto words_of_next_line = [&] {
      std::vector<StringRef> words;
      for (; !rest.empty() && (words.empty() || !rest.front().starts_line); rest = rest.drop_front())
        words.push_back(rest.front().text);
      return words;
    };
    bool is_guarded = false;
    for (bool is_first = true; !rest.empty(); is_first = false) {
      const std::vector<StringRef> words = words_of_next_line();
      const std::string line = llvm::join(words, "");
      if (is_first && words.size() == 3 && line.starts_with("#ifndef") && file != request_.unit.file) {
        is_guarded = llvm::join(words_of_next_line(), " ") == "# define " + words.back().str();
        if (!is_guarded) return false;
      } else if (line != "#pragmaonce" && !(line == "#endif" && is_guarded && rest.empty()) &&
                 !(line.starts_with("#include") && follow(StringRef(line).drop_front(8), file))) {
        return false;
      }
    }
    return true;
  }

  bool follow(StringRef written, const std::string& includer) {
    if (!written.ends_with(written.starts_with("<") ? ">" : "\"") || written.size() < 3) return false;
    const StringRef name = written.drop_front().drop_back();
    std::vector<StringRef> folders;
    if (written.starts_with("\"")) folders.push_back(llvm::sys::path::parent_path(includer));
    for (const StringRef flag : request_.unit.flags) folders.push_back(flag.substr(flag.find('/')));
    for (const StringRef folder : folders) {
      const std::string path = full_path((folder + "/" + name).str());
      if (!folder.empty() && !is_inside(path, request_.toolchain.cuda.include) && llvm::sys::fs::exists(path))
        return read(path);
    }
    const StringRef library = name.contains('/') ? name.split('/').first : "";
    const bool is_standard = name.find_first_of("./") == StringRef::npos;
    const bool is_slow = is_standard || llvm::is_contained({"thrust", "cub", "cuda"}, library);
    if (!is_slow && !library.empty() && library != "sys") return false;
    all_ += "#include <" + name.str() + ">\n";
    if (is_slow) up_to_last_slow_one = all_;
    return true;
  }

  const ViewRequest& request_;
  std::set<std::string> seen_;
  std::string all_;
};

}  // namespace

std::string leading_includes(const ViewRequest& request) {
  return LeadingIncludes(request).up_to_last_slow_one;
}

}  // namespace check
