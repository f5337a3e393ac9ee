#include "check/input/msbuild.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

#include "check/core/finding.hpp"
#include "check/core/input_files.hpp"
#include "check/core/source_text.hpp"
#include "check/core/windows_paths.hpp"
#include "check/input/msbuild_condition.hpp"
#include "common/input_limits.hpp"

namespace check {
namespace {

using llvm::StringRef;

bool is_visual_studios(StringRef property) {
  static const llvm::Regex names(
      "^(vctargetspath|userrootdir|vc_.*|vcinstalldir|vsinstalldir|vctoolsinstalldir|windowssdk.*|"
      "universalcrt.*|frameworksdkdir|"
      "msbuild(extensions|tools|bin)path.*|cudatoolkit(include|bin|lib)?dir|cuda_path(_v.*)?|cuda_inc_path)"
      "$");
  return names.match(property);
}

class Evaluator {
 public:
  Evaluator(const std::string& path, const NamedSettings& given, const NamedSettings& defaults)
      : folder_(folder_of(path)), given_(given) {
    const std::string name = llvm::sys::path::stem(path).str();
    project_.properties = {{"projectdir", {folder_ + "/"}},
                           {"msbuildprojectdirectory", {folder_}},
                           {"projectname", {name}},
                           {"targetname", {name}},
                           {"msbuildprojectname", {name}}};
    project_.properties.insert(defaults.begin(), defaults.end());
    for (const auto& [key, value] : given) project_.properties[key] = value;
  }

  // Properties come first, whatever their place; then the items' defaults; then the items.
  EvaluatedProject evaluate(const std::string& path) {
    import_nearest("Directory.Build.props");
    import(path);
    import_nearest("Directory.Build.targets");
    for (const char* kind : {"ItemDefinitionGroup", "ItemGroup"}) {
      for (const auto& [file, group] : item_groups_) {
        file_ = file;
        if (StringRef(group.name()) != kind || !applies(group)) continue;
        for (const pugi::xml_node item : group.children()) read_item(item, StringRef(kind) != "ItemGroup");
      }
    }
    return std::move(project_);
  }

 private:
  std::optional<Setting> property(const std::string& name) const {
    const std::string key = StringRef(name).lower();
    if (key == "msbuildthisfiledirectory") return Setting{folder_of(file_) + "/"};
    if (const auto known = project_.properties.find(key); known != project_.properties.end())
      return known->second;
    if (is_visual_studios(key)) return Setting{std::string(visual_studio_folder)};
    if (const auto variable = llvm::sys::Process::GetEnv(name)) return Setting{*variable};
    return std::nullopt;
  }

  // A setting that extends itself, as in `a;$(Own)`, may well start out empty.
  Setting expand(StringRef text, const NamedSettings& metadata = {}, StringRef own_name = "") {
    Setting result;
    while (!text.empty()) {
      const StringRef reference = text.take_front(std::max<std::size_t>(reference_length(text), 1));
      text = text.drop_front(reference.size());
      if (reference.size() == 1) {
        result.text += reference;
        continue;
      }
      const StringRef name = reference.drop_front(2).drop_back().trim();
      std::optional<Setting> value = reference.front() == '$' ? property(name.str()) : std::nullopt;
      if (reference.front() == '%') {
        const auto known = metadata.find(name.substr(name.rfind('.') + 1).lower());
        value = known == metadata.end() ? Setting() : known->second;
      }
      if (!value && !name.equals_insensitive(own_name)) result.unknown.insert(reference.str());
      if (!value) continue;
      result.text += value->text;
      result.unknown.merge(value->unknown);
      expanded_bytes_ += value->text.size();
      common::require_within(result.text.size(), common::limits::setting_bytes, "bytes in one setting");
      common::require_within(expanded_bytes_, common::limits::all_settings_bytes, "bytes in its settings");
    }
    return result;
  }

  bool applies(pugi::xml_node node) {
    bool needs_function = false;
    const auto expand_operand = [&](const std::string& text) {
      const Setting value = expand(text);
      // A property that is not set is simply empty, but the result of a function is not.
      for (const StringRef reference : value.unknown)
        needs_function |= reference.find_first_of(".[@") != StringRef::npos;
      return value.text;
    };
    const auto exists = [&](const std::string& path) {
      return !path.empty() && llvm::sys::fs::exists(paths_.find(path, folder_of(file_)));
    };
    const std::string condition = node.attribute("Condition").value();
    const std::optional<bool> value = evaluate_condition(condition, {expand_operand, exists});
    if (value && !needs_function) return *value;
    project_.unread.insert(
        fmt::format("the condition \"{}\" could not be evaluated, and was taken as false", condition));
    return false;
  }

  void import_nearest(const std::string& name) {
    for (std::string folder = folder_; !folder.empty(); folder = folder_of(folder)) {
      if (const std::string file = paths_.find(name, folder); llvm::sys::fs::exists(file))
        return import(file);
    }
  }

  void import(const std::string& path) {
    const auto [document, is_new] = documents_.try_emplace(full_path(path));
    if (!is_new) return;
    document->second = read_xml(path);
    project_.has_toolset_element |= !document->second.select_nodes("//PlatformToolset").empty();
    const std::string outer = std::exchange(file_, document->first);
    common::require_nesting(++open_imports_);
    read_children(document->second.document_element());
    --open_imports_;
    file_ = outer;
  }

  void read_import(pugi::xml_node node) {
    const Setting name = expand(node.attribute("Project").value());
    if (const unsigned major = number_matching(R"(CUDA ([0-9]+)\.[0-9]\.props$)", name.text)) {
      project_.cuda_version = major * 1000 + number_matching(R"(\.([0-9])\.props$)", name.text) * 10;
      return;
    }
    project_.needs_solution |= llvm::any_of(name.unknown, is_solution_folder);
    if (StringRef(name.text).contains(visual_studio_folder)) return;
    for (const std::string& file : files_named(name.text, folder_of(file_))) {
      if (llvm::sys::fs::is_regular_file(file)) {
        import(file);
      } else {
        project_.unread.insert(
            fmt::format("the import '{}' was not found", node.attribute("Project").value()));
      }
    }
  }

  void read_children(pugi::xml_node parent) {
    for (const pugi::xml_node node : parent.children()) {
      const StringRef kind = node.name();
      if (kind == "ItemGroup" || kind == "ItemDefinitionGroup") {
        item_groups_.emplace_back(file_, node);
      } else if (kind == "Choose") {
        read_children(node.find_child([&](pugi::xml_node branch) { return applies(branch); }));
      } else if (kind == "ImportGroup" && applies(node)) {
        read_children(node);
      } else if (kind == "Import" && applies(node)) {
        read_import(node);
      } else if (kind == "PropertyGroup" && applies(node)) {
        for (const pugi::xml_node setting : node.children()) {
          const std::string key = StringRef(setting.name()).lower();
          if (!given_.contains(key) && applies(setting))
            project_.properties[key] = expand(StringRef(setting.text().get()).trim(), {}, key);
        }
      }
    }
  }

  void read_metadata(pugi::xml_node item, NamedSettings& metadata) {
    for (const pugi::xml_attribute setting : item.attributes()) {
      // This attribute names the file, while CudaCompile's setting of the same name lists folders.
      if (StringRef(setting.name()) != "Include")
        metadata[StringRef(setting.name()).lower()] = expand(setting.value(), metadata);
    }
    for (const pugi::xml_node setting : item.children()) {
      if (applies(setting))
        metadata[StringRef(setting.name()).lower()] =
            expand(StringRef(setting.text().get()).trim(), metadata);
    }
  }

  std::vector<std::string> files_named(const std::string& list, const std::string& folder) {
    std::vector<std::string> files;
    for (const std::string& entry : entries_of(list)) {
      const std::string path = paths_.find(entry, folder);
      const std::size_t wildcard = path.find_first_of("*?");
      if (wildcard == std::string::npos) {
        files.push_back(full_path(path));
        continue;
      }
      const std::size_t slash = path.rfind('/', wildcard);
      std::string pattern = llvm::Regex::escape(path.substr(slash));
      for (const auto& [escaped, meaning] :
           {std::pair(R"(\*\*/)", "(.*/)?"), {R"(\*)", "[^/]*"}, {R"(\?)", "[^/]"}})
        pattern = llvm::join(llvm::split(pattern, escaped), meaning);
      const llvm::Regex matcher("^" + pattern + "$", llvm::Regex::IgnoreCase);
      std::set<std::string> matches;
      std::error_code error;
      for (llvm::sys::fs::recursive_directory_iterator file(path.substr(0, slash), error, false), end;
           file != end && !error; file.increment(error)) {
        if (matcher.match(file->path().substr(slash))) matches.insert(full_path(file->path()));
      }
      files.insert(files.end(), matches.begin(), matches.end());
    }
    return files;
  }

  void read_item(pugi::xml_node node, bool is_definition) {
    const std::string type = StringRef(node.name()).lower();
    if ((type != "clcompile" && type != "cudacompile") || !applies(node)) return;
    if (is_definition) return read_metadata(node, project_.defaults[type]);

    const auto files_in = [&](const char* attribute) {
      return files_named(expand(node.attribute(attribute).value()).text, folder_);
    };
    const std::vector<std::string> removed = files_in("Remove");
    std::erase_if(project_.items, [&](const ProjectItem& item) {
      return item.type == type && llvm::is_contained(removed, item.path.text);
    });
    for (const std::string& file : files_in("Update")) {
      for (ProjectItem& item : project_.items) {
        if (item.type == type && item.path.text == file) read_metadata(node, item.metadata);
      }
    }
    const std::vector<std::string> excluded = files_in("Exclude");
    for (const std::string& file : files_in("Include")) {
      if (llvm::is_contained(excluded, file)) continue;
      ProjectItem& item = project_.items.emplace_back(
          type, Setting{file, expand(node.attribute("Include").value()).unknown}, project_.defaults[type]);
      read_metadata(node, item.metadata);
    }
  }

  std::string folder_;
  const NamedSettings& given_;
  std::string file_;  // the one being read
  WindowsPaths paths_;
  std::map<std::string, pugi::xml_document> documents_;
  std::vector<std::pair<std::string, pugi::xml_node>> item_groups_;
  std::size_t open_imports_ = 0, expanded_bytes_ = 0;
  EvaluatedProject project_;
};

void require_shallow(pugi::xml_node parent, std::size_t levels = 0) {
  common::require_nesting(levels);
  for (const pugi::xml_node node : parent.children()) require_shallow(node, levels + 1);
}

}  // namespace

bool is_solution_folder(std::string_view reference) {
  return StringRef(reference).equals_insensitive("$(SolutionDir)");
}

pugi::xml_document read_xml(const std::string& path) {
  const std::string bytes = read_input(path, common::limits::project_mebibytes);
  pugi::xml_document document;
  pugi::xml_parse_result result;
  while_reading(path, [&] {
    common::require_within(std::ranges::count(bytes, '<'), common::limits::project_tags, "tags");
    result = document.load_buffer(bytes.data(), bytes.size());
    require_shallow(document);
  });
  if (result) return document;
  const std::size_t line =
      StringRef(bytes).take_front(static_cast<std::size_t>(result.offset)).count('\n') + 1;
  throw InputError(fmt::format("{}:{}: this is not XML: {}", display_path(path), line, result.description()));
}

EvaluatedProject evaluate_project(const std::string& path, const NamedSettings& given,
                                  const NamedSettings& defaults) {
  EvaluatedProject project;
  while_reading(path, [&] { project = Evaluator(path, given, defaults).evaluate(path); });
  return project;
}

std::vector<std::string> entries_of(const std::string& list) {
  std::vector<std::string> entries;
  for (StringRef rest : llvm::split(list, ';')) {
    std::string entry;
    // MSBuild writes its own special characters as %XX.
    for (rest = rest.trim(); !rest.empty(); rest = rest.drop_front()) {
      const bool escaped =
          rest.size() >= 3 && rest[0] == '%' && llvm::isHexDigit(rest[1]) && llvm::isHexDigit(rest[2]);
      entry += escaped ? static_cast<char>(llvm::hexFromNibbles(rest[1], rest[2])) : rest[0];
      if (escaped) rest = rest.drop_front(2);
    }
    if (!entry.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace check
