#include "check/input/command_line.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/TargetParser/Triple.h>

#include <deque>

#include "check/core/code_page.hpp"
#include "check/core/finding.hpp"
#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "common/input_limits.hpp"

namespace check {
namespace {

using llvm::StringRef;
using Names = std::initializer_list<StringRef>;

std::vector<std::string> split(StringRef text, bool windows) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  (windows ? llvm::cl::TokenizeWindowsCommandLine : llvm::cl::TokenizeGNUCommandLine)(text, saver, words,
                                                                                      false);
  return {words.begin(), words.end()};
}

// As in "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v11.8/bin" or "/usr/local/cuda-12.4"; 0 for
// others.
unsigned cuda_version_in(StringRef path) {
  const std::string lower = path.lower();
  const unsigned major = number_matching(R"(cuda(-|[/\]v)([0-9]+)\.[0-9])", lower);
  return major * 1000 + number_matching(R"(cuda(-|[/\]v)[0-9]+\.([0-9]))", lower) * 10;
}

std::string program_name(StringRef path) {
  return llvm::sys::path::stem(path, llvm::sys::path::Style::windows).lower();
}

class CommandReader {
 public:
  CommandReader(const Command& command, Unit& unit)
      : directory_(command.directory),
        paths_(command.paths),
        unit_(unit),
        pending_(command.arguments.begin(), command.arguments.end()) {
    const std::string name = program_name(command.compiler);
    // Kokkos' and Trilinos' script has nvcc build C++ files as CUDA.
    const bool wrapper = name == "nvcc_wrapper" && !llvm::is_contained(command.arguments, "--host-only");
    // Kokkos' launcher hands a command that names the host compiler to that script.
    const bool redirected =
        llvm::is_contained(command.arguments, "-DKOKKOS_DEPENDENCE") &&
        llvm::any_of(command.arguments, [](StringRef word) { return word.starts_with("-arch=sm_"); });
    if ((wrapper || redirected) && unit_.language == Language::cxx) unit_.language = Language::cuda;
    nvcc_ = name == "nvcc" || name.empty() || wrapper || redirected;
    const bool is_cl =
        name == "cl" || name == "clang-cl" || llvm::is_contained(command.arguments, "--driver-mode=cl");
    if (is_cl) unit_.msvc = msvc_at(command.compiler);
    takes_make_target_ = !is_cl && !name.empty();
    if (name == "nvcc" && has_drive_letter(command.compiler)) unit_.msvc = Msvc();
    if (name == "nvcc") unit_.toolkit = folder_of(folder_of(full_path(command.compiler, directory_)));
    if (name == "nvcc") unit_.run_by_nvcc = true;
    if (name == "nvcc") unit_.cuda_version = cuda_version_in(command.compiler);
    if (command.cuda_version != 0) unit_.cuda_version = command.cuda_version;
    if (StringRef(name).contains("clang")) unit_.built_by_clang = true;
    if (StringRef(name).contains("++") && unit_.language == Language::c) unit_.language = Language::cxx;
  }

  void read() {
    while (!pending_.empty()) {
      flag_ = std::move(pending_.front());
      for_host_compiler_ = pending_.size() > words_after_host_flags_;
      pending_.pop_front();
      if (!for_host_compiler_) words_after_host_flags_ = SIZE_MAX;
      static_cast<void>(read_indirection() || read_gpu() || read_host() || read_preprocessor() || read_cl() ||
                        read_language());
    }
    // Without -code, -arch=sm_90a is short for that target and PTX for plain compute_90.
    if (shorthand_ && !names_code_) unit_.targets.insert({shorthand_->number});
    if (unit_.msvc && version_ != 0) unit_.msvc->version = version_;
    if (!unit_.msvc && version_ != 0 && unit_.triple.empty()) unit_.msvc = Msvc{version_};
    if (unit_.msvc && bits32_) unit_.msvc->x86 = true;
  }

 private:
  bool is(Names names) const { return llvm::is_contained(names, flag_); }

  // Matches "NAME VALUE" and "NAME=VALUE", and for `joined` flags "NAMEVALUE", leaving the value in value_.
  bool takes(Names names, bool joined = false) {
    for (const StringRef name : names) {
      StringRef rest = flag_;
      if (!rest.consume_front(name)) continue;
      if (rest.empty()) {
        if (pending_.empty()) throw InputError("the flag '" + flag_ + "' needs a value");
        value_ = std::move(pending_.front());
        pending_.pop_front();
        return true;
      }
      if (!rest.consume_front("=") && !joined) continue;
      value_ = rest.str();
      return true;
    }
    return false;
  }

  // nvcc reads most values as lists.
  std::vector<std::string> values() const {
    if (!nvcc_) return {value_};
    std::vector<std::string> items(1);
    int depth = 0;
    for (std::size_t i = 0; i < value_.size(); ++i) {
      const char c = value_[i];
      depth += int(c == '(' || c == '<') - int(c == ')' || c == '>');
      if (c == '\\' && value_[i + 1] == ',') {
        items.back() += value_[++i];
      } else if (c == ',' && depth <= 0) {
        items.emplace_back();
      } else {
        items.back() += c;
      }
    }
    std::erase(items, "");
    return items;
  }

  std::string path_of(StringRef written) const {
    const std::string path = paths_.local(written.trim('"').str());
    if (!unit_.msvc) return full_path(path, directory_);
    // The build folder of another machine need not be here, so `..` is taken out first.
    const std::string found = WindowsPaths().find(path, directory_);
    return full_path(llvm::sys::fs::exists(found) ? found : WindowsPaths().find(full_path(found)));
  }

  void read_next(const std::vector<std::string>& words) {
    pending_.insert(pending_.begin(), words.begin(), words.end());
  }

  void read_response_file(const std::string& name) {
    constexpr int most_files = 256;
    if (++response_files_ > most_files) throw InputError("the response file '" + name + "' includes itself");
    const std::string text = read_text(path_of(name), common::limits::response_file_mebibytes);
    read_next(split(text, unit_.msvc.has_value()));
  }

  bool read_indirection() {
    if (flag_.starts_with('@')) {
      // CMake writes the module map only while it builds.
      if (!flag_.ends_with(".modmap")) read_response_file(flag_.substr(1));
    } else if (takes({"--options-file", "-optf"})) {
      const std::vector<std::string> names = values();
      for (const std::string& name : llvm::reverse(names)) read_response_file(name);
    } else if (takes({"-Xcompiler", "--compiler-options"})) {
      const std::vector<std::string> items = values();
      words_after_host_flags_ = pending_.size();
      for (const std::string& item : llvm::reverse(items)) read_next(split(item, unit_.msvc.has_value()));
    } else if (flag_ == "-MT" && (for_host_compiler_ || !takes_make_target_)) {
      // To cl this chooses the static runtime. GCC's value for it is a file's name, which is passed over
      // anyway.
    } else {
      // These values are not flags for the front end, however they look.
      return takes({"-o", "-MF", "-MT", "-MQ", "-Xptxas", "-Xlinker", "-Xnvlink", "-Xcudafe", "-Xfatbin",
                    "--ptxas-options", "--linker-options", "-include-pch", "--dependency-output",
                    "-Xcuda-ptxas", "-mllvm"});
    }
    return true;
  }

  std::optional<Architecture> add_target(StringRef name) {
    name = name.trim('"');
    if (name == "native") {
      unit_.native_target = true;
    } else if (name == "all" || name == "all-major") {
      unit_.target_range = name == "all" ? Unit::Range::all : Unit::Range::all_major;
    } else if (const auto target = common::parse_architecture(name); target && name.contains('_')) {
      return *unit_.targets.insert(*target).first;
    } else {
      throw InputError("'" + name.str() + "' is not a GPU architecture such as sm_80 or compute_90a");
    }
    return std::nullopt;
  }

  bool read_gpu() {
    if (takes({"-arch", "--gpu-architecture"})) {
      for (const StringRef name : llvm::split(value_, ',')) shorthand_ = add_target(name);
    } else if (takes({"--cuda-gpu-arch", "--offload-arch"})) {
      for (const StringRef name : llvm::split(value_, ',')) add_target(name);
    } else if (takes({"-code", "--gpu-code"})) {
      names_code_ = true;
    } else if (is({"-G", "--device-debug"})) {
      unit_.debug_device = true;
    } else if (takes({"-gencode", "--generate-code"})) {
      // The source is compiled for arch=; code= only says what is made of the PTX.
      const StringRef name = StringRef(value_).split("arch=").second.split(',').first;
      if (name.empty()) throw InputError("-gencode " + value_ + ": expected arch=compute_XX,code=...");
      add_target(name);
    } else if (takes({"-rdc", "--relocatable-device-code"})) {
      unit_.relocatable = value_ == "true";
    } else if (is({"-dc", "--device-c", "-fgpu-rdc"})) {
      unit_.relocatable = true;
    } else if (is({"--extended-lambda", "-extended-lambda", "--expt-extended-lambda",
                   "-expt-extended-lambda"})) {
      unit_.flags.emplace_back("-D__aligned_extended_lambda");
    } else if (is({"--expt-relaxed-constexpr", "-expt-relaxed-constexpr"})) {
      unit_.flags.emplace_back("-D__aligned_relaxed_constexpr");
    } else if (takes({"--cuda-path"})) {
      unit_.toolkit = full_path(value_, directory_);
    } else {
      return false;
    }
    return true;
  }

  bool read_host() {
    static const llvm::Regex layout(
        "^(-fpack-struct(=[0-9]+)?|-fshort-(enums|wchar)|-mms-bitfields|-malign-double)$");
    static const llvm::Regex cpu("^-m(arch=.+|s?sse[0-9.]*|avx[0-9a-z]*|fma|f16c|bmi2?|popcnt|aes|pclmul)$");
    if (takes({"--target", "-target"})) {
      const llvm::Triple triple(llvm::Triple::normalize(value_));
      if (triple.getArch() == llvm::Triple::UnknownArch)
        throw InputError("unknown --target '" + value_ + "'");
      if (triple.isWindowsMSVCEnvironment()) {
        unit_.msvc = Msvc{.x86 = triple.isArch32Bit()};
      } else {
        unit_.triple = value_;
      }
    } else if (takes({"-fms-compatibility-version", "-fmsc-version"})) {
      version_ = parse_msvc_version(value_);
    } else if (takes({"-ccbin", "--compiler-bindir"})) {
      if (program_name(value_) == "cl" || has_drive_letter(value_)) unit_.msvc = msvc_at(value_);
    } else if (flag_ == "-m32") {
      bits32_ = true;
    } else if (layout.match(flag_)) {
      unit_.layout_flags.push_back(flag_);
    } else if (cpu.match(flag_)) {
      unit_.cpu_flags.push_back(flag_);
    } else {
      return false;
    }
    return true;
  }

  bool add_paths(const char* flag) {
    for (const std::string& path : values()) unit_.flags.insert(unit_.flags.end(), {flag, path_of(path)});
    return true;
  }

  bool add_macros(const char* flag) {
    for (const std::string& macro : values()) unit_.flags.push_back(flag + macro);
    return true;
  }

  bool add_forced_include() {
    if (value_ == "-Xclang" && !pending_.empty()) value_ = pending_.front();
    // Through a search path, so that the compiler's own precompiled copy beside the header is not picked up.
    unit_.flags.insert(unit_.flags.end(), {"-idirafter", full_path(".", directory_)});
    for (const std::string& name : values()) {
      unit_.flags.insert(unit_.flags.end(), {"-Xclang", "-include", "-Xclang", paths_.local(name)});
    }
    return true;
  }

  bool read_preprocessor() {
    if (takes({"-I"}, true) || takes({"--include-path"})) return add_paths("-I");
    if (takes({"-isystem", "-external:I", "-imsvc"}, true) || takes({"--system-include"})) {
      return add_paths("-isystem");
    }
    if (takes({"-iquote"}, true)) return add_paths("-iquote");
    if (takes({"-idirafter"}, true)) return add_paths("-idirafter");
    if (takes({"-D"}, true) || takes({"--define-macro"})) return add_macros("-D");
    if (takes({"-U"}, true) || takes({"--undefine-macro"})) return add_macros("-U");
    if (takes({"-include", "--pre-include"}) || takes({"-FI"}, true)) return add_forced_include();
    return false;
  }

  // cl takes / for -. An absolute path such as /Users/a.cpp must not be read as one of its flags.
  bool read_cl() {
    static const llvm::Regex slashed(
        "^/(I|FI|external:I|imsvc|[DU]([^/]*$|[^/"
        "]*=)|std:|Zp[0-9]*$|T[PC]$|arch:|source-charset:|utf-8$|M[DT]d$|J$)");
    StringRef flag = flag_;
    if ((nvcc_ || unit_.msvc) && slashed.match(flag) && full_path(flag_) != unit_.file) {
      read_next({"-" + flag_.substr(1)});
    } else if (flag.consume_front("-std:")) {
      unit_.standard = flag == "c++latest" || flag == "c++23preview" ? "c++23" : flag.str();
    } else if (flag.consume_front("-Zp")) {
      unit_.layout_flags.push_back("-fpack-struct=" + (flag.empty() ? "1" : flag.str()));
    } else if (flag.consume_front("-arch:")) {
      if (flag == "AVX512")
        unit_.cpu_flags.insert(unit_.cpu_flags.end(),
                               {"-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"});
      if (flag.starts_with("AVX")) unit_.cpu_flags.emplace_back(flag == "AVX" ? "-mavx" : "-mavx2");
    } else if (flag.consume_front("-source-charset:") || flag.consume_front("-finput-charset=")) {
      unit_.code_page = code_page_named(flag);
    } else if (flag == "-utf-8") {
      unit_.code_page = "UTF-8";
    } else if (is({"-MDd", "-MTd"})) {
      unit_.flags.emplace_back("-D_DEBUG");
    } else if (flag == "-J") {
      unit_.flags.emplace_back("-funsigned-char");
    } else if (is({"-TP", "-TC"})) {
      unit_.language = flag_ == "-TP" ? Language::cxx : Language::c;
    } else {
      return false;
    }
    return true;
  }

  bool read_language() {
    if (takes({"-std", "--std"})) {
      unit_.standard = value_;
    } else if (takes({"-x"}, true) || takes({"--x"})) {
      if (value_ == "cu" || value_ == "cuda") unit_.language = Language::cuda;
      if (value_ == "c++" || value_ == "c++-header") unit_.language = Language::cxx;
      if (value_ == "c" || value_ == "c-header") unit_.language = Language::c;
    } else if (is({"-fopenmp", "-openmp", "/openmp"})) {
      unit_.flags.emplace_back("-D_OPENMP=201511");
    } else if (is({"-ffreestanding", "-fno-exceptions", "-fno-rtti", "-funsigned-char", "-fno-char8_t",
                   "-fms-extensions", "-fno-operator-names"})) {
      unit_.flags.push_back(flag_);
    } else {
      return false;
    }
    return true;
  }

  std::string directory_;
  const PathMap& paths_;
  Unit& unit_;
  std::deque<std::string> pending_;
  std::string flag_;
  std::string value_;
  bool nvcc_ = false;
  bool takes_make_target_ = false;
  bool for_host_compiler_ = false;  // the flag came through -Xcompiler
  std::size_t words_after_host_flags_ = SIZE_MAX;
  bool bits32_ = false;
  std::optional<Architecture> shorthand_;
  bool names_code_ = false;
  unsigned version_ = 0;
  int response_files_ = 0;
};

}  // namespace

std::vector<std::string> split_command(const std::string& text) {
  static const llvm::Regex windows_program("^[^ ]*\\.exe\"? ", llvm::Regex::IgnoreCase);
  return split(text, has_drive_letter(text) || windows_program.match(text));
}

std::vector<std::string> split_windows_command(const std::string& text) { return split(text, true); }

void apply_command(const Command& command, Unit& unit) { CommandReader(command, unit).read(); }

}  // namespace check
