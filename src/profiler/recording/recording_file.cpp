#include "recording/recording_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "recording/input_error.hpp"
#include "recording/json_fields.hpp"

namespace coalesce {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw InputError(what);
}

// The analysis relies on these, and checks none of them again.
void validate(const Recording& recording) {
  for (TypeId id = 0; id < recording.types.size(); ++id) {
    const Type& type = recording.types[id];
    require(type.alignment > 0, "a type has no alignment");
    const std::size_t limit = type.kind == TypeKind::pointer ? recording.types.size() : id;
    require(!type.element || *type.element < limit, "a type's element is not in the table");
    for (const Field& field : type.fields)
      require(field.type < id, "a field's type does not come before its struct");
  }
  for (const Kernel& kernel : recording.kernels) {
    for (const TypeId id : kernel.parameters)
      require(id < recording.types.size(), "a parameter's type is not in the table");
    for (const CounterSample& sample : kernel.counters)
      require(sample.launch.device < recording.devices.size(), "a sample names no device");
  }
}

}  // namespace

Recording load_recording(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw InputError("cannot read " + file.string() + ": " + std::strerror(errno));
  try {
    const auto document = nlohmann::json::parse(in);
    require(document.contains("schema") && document.contains("recording"),
            "it is not a recording of coalesce-report");
    require(document.at("schema") == schema_version, "it was saved by a newer coalesce-report");
    auto recording = document.at("recording").get<Recording>();
    validate(recording);
    return recording;
  } catch (const std::exception& error) {
    throw InputError("cannot read " + file.string() + ": " + error.what());
  }
}

}  // namespace coalesce
