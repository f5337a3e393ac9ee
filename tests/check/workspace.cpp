#include "workspace.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>

#include "check/core/source_text.hpp"

namespace check_test {

llvm::json::Object Result::json() const {
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(out);
  if (!value) throw std::runtime_error(llvm::toString(value.takeError()) + "\n" + out + err);
  return *value->getAsObject();
}

Words Result::alarms() const {
  const llvm::json::Object report = json();
  Words found;
  for (const llvm::json::Value& value : *report.getArray("findings")) {
    const llvm::json::Object& finding = *value.getAsObject();
    if (finding.getString("severity") == "note") continue;
    found.push_back(std::to_string(*finding.getInteger("line")) + " " + finding.getString("rule")->str());
  }
  return found;
}

Workspace::Workspace() {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("aligned check", made)) {
    throw std::system_error(error);
  }
  directory_ = std::filesystem::canonical(made.str().str());
  std::filesystem::current_path(directory_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::current_path(before_, ignored);
  std::filesystem::remove_all(directory_, ignored);
}

void Workspace::write(const std::string& name, const std::string& text) {
  std::filesystem::create_directories(std::filesystem::absolute(name).parent_path());
  std::ofstream(name, std::ios::binary) << text;
}

std::string Workspace::read(const std::string& name) { return check::read_file(name); }

Result Workspace::run(const std::string& program, const Words& arguments) const {
  std::vector<llvm::StringRef> words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::string out = path() + "/.out";
  const std::string err = path() + "/.err";
  write(out, "");
  write(err, "");
  const int status = llvm::sys::ExecuteAndWait(program, words, std::nullopt, {llvm::StringRef(), out, err});
  return {status, read(out), read(err)};
}

}  // namespace check_test
