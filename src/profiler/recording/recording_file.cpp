#include "recording/recording_file.hpp"

#include <algorithm>
#include <string_view>

#include "common/input_limits.hpp"
#include "recording/input_error.hpp"
#include "recording/json_fields.hpp"
#include "recording/text_file.hpp"
#include "recording/validate.hpp"

namespace coalesce {
namespace {

// Without the "[json.exception.parse_error.101] " in front, or the whole token behind.
std::string reason_of(const std::exception& error) {
  std::string_view text = error.what();
  if (text.starts_with("[json.")) text.remove_prefix(text.find(' ') + 1);
  return std::string(text.substr(0, std::min<std::size_t>(text.find("; last read"), 400)));
}

nlohmann::json parse_document(const std::string& text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos) throw InputError("it is empty");
  if (text.starts_with("\177ELF"))
    throw InputError("it is a program, not a recording; -o RUN.json saves one");
  if (text.starts_with("\x1F\x8B") || text.starts_with("PK\3\4"))
    throw InputError("it is compressed; unpack it first");
  if (text.size() > 1 && (text[0] == '\0' || text[1] == '\0'))
    throw InputError("it is binary, or UTF-16 without a byte order mark, not a recording");
  if (text[start] != '{' && text[start] != '[')
    throw InputError("it is not JSON, so not a recording; -o RUN.json saves one");
  try {
    return parse_json(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size())
      throw InputError("it is truncated: the JSON breaks off after " + std::to_string(text.size()) +
                       " bytes");
    throw InputError("it is not valid JSON: " + reason_of(error));
  }
}

Recording read_recording(const nlohmann::json& document) {
  const auto schema = document.find("schema");
  const bool has_schema = schema != document.end() && schema->is_number();
  if (has_schema && *schema > schema_version) {
    throw InputError("it has schema " + dump(*schema) +
                     ", from a newer coalesce-report; this one reads up to " +
                     std::to_string(schema_version));
  }
  if (has_schema && document.contains("pairs")) throw InputError("it is a diff, not a recording of one run");
  if (schema == document.end() || !document.contains("recording"))
    throw InputError("it is JSON, but not a recording of coalesce-report");
  if (*schema != schema_version)
    throw InputError("its schema is not the number " + std::to_string(schema_version));
  try {
    auto recording = document.at("recording").get<Recording>();
    validate(recording);
    return recording;
  } catch (const std::exception& error) {
    throw InputError("the recording is damaged: " + reason_of(error));
  }
}

}  // namespace

Recording load_recording(const std::filesystem::path& file) {
  try {
    const nlohmann::json document = parse_document(read_text_file(file, common::limits::recording.mebibytes));
    return read_recording(document);
  } catch (const std::exception& error) {
    throw InputError("cannot read " + file.string() + ": " + reason_of(error));
  }
}

}  // namespace coalesce
