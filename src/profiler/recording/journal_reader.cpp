#include "recording/journal_reader.hpp"

#include <fstream>

#include "recording/collections.hpp"
#include "recording/finished_share.hpp"
#include "recording/json_fields.hpp"

namespace coalesce {

using nlohmann::json;

namespace {

std::vector<HostFrame> stack_of(const json& event) {
  std::vector<HostFrame> stack;
  for (const json& frame : event.at("stack")) stack.push_back({frame.at(0), frame.at(1)});
  return stack;
}

}  // namespace

JournalReader::JournalReader(std::filesystem::path session, Recording& recording)
    : session_(std::move(session)), recording_(recording) {}

void JournalReader::catch_up() {
  for (const auto& entry : std::filesystem::directory_iterator(session_)) {
    if (entry.path().extension() != ".journal") continue;
    Journal& journal = journals_[entry.path()];
    std::ifstream in(entry.path(), std::ios::binary);
    in.seekg(journal.position);
    for (std::string line; std::getline(in, line) && !in.eof();) {
      journal.position += static_cast<std::streamoff>(line.size() + 1);
      try {
        read_event(journal, line);
      } catch (const std::exception&) {
        add_unique(recording_.notes, {NoteKind::collector_error,
                                      "Some results could not be read back. Is the disk of " +
                                          session_.parent_path().string() + " full? TMPDIR moves them."});
      }
    }
  }
  read_tallies();
}

void JournalReader::read_event(Journal& journal, const std::string& line) {
  const json event = parse_json(line);
  const std::string name = event.at("event");
  const auto kernel = [&] { return journal.kernels.at(event.at("kernel")).value(); };
  if (name == "device") {
    const auto index = add_unique(recording_.devices, event.at("device").get<Device>());
    journal.devices.push_back(static_cast<std::uint32_t>(index));
  } else if (name == "kernel" && event.at("selected") == false) {
    journal.kernels.emplace_back();
  } else if (name == "kernel") {
    const auto [entry, is_new] = kernel_by_code_.try_emplace(
        {event.at("symbol").get<std::string>(), event.at("code").get<std::uint32_t>()},
        recording_.kernels.size());
    if (is_new) {
      recording_.kernels.push_back({.symbol = entry->first.first, .code = entry->first.second});
      origins_.emplace_back();
    }
    if (origins_[entry->second].stack.empty()) origins_[entry->second].stack = stack_of(event);
    journal.kernels.emplace_back(entry->second);
  } else if (name == "begin") {
    journal.in_sample = kernel();
  } else if (name == "end") {
    journal.in_sample.reset();
  } else if (name == "debug") {
    recording_.kernels[kernel()].debug_build = true;
  } else if (name == "waits") {
    recording_.kernels[kernel()].waits = true;
  } else if (name == "counters") {
    auto& samples = recording_.kernels[kernel()].counters;
    samples.push_back(event.at("sample").get<CounterSample>());
    add_sample(journal, samples.back().launch, {kernel(), false, samples.size() - 1});
  } else if (name == "profile") {
    auto& profiles = recording_.kernels[kernel()].profiles;
    const std::string cubin = event.at("cubin");
    profiles.push_back(event.at("profile").get<AccessProfile>());
    origins_[kernel()].cubins.push_back(cubin.empty() ? std::filesystem::path() : session_ / cubin);
    add_sample(journal, profiles.back().launch, {kernel(), true, profiles.size() - 1});
  } else if (name == "timing") {
    const auto timed = event.at("sample").get<CounterSample>();
    const std::size_t last = journal.samples_by_shape.at(timed.launch.group.value()).back().index;
    CounterSample& sample = recording_.kernels[kernel()].counters.at(last);
    sample.seconds = timed.seconds;
    sample.dram_bytes = timed.dram_bytes;
    sample.busy = timed.busy;
  } else if (name == "native") {
    add_native(journal.samples_by_shape.at(event.at("shape")), event.at("native").get<NativeLaunch>());
  } else if (name == "finished") {
    const std::size_t last = journal.samples_by_shape.at(event.at("shape")).back().index;
    shrink_to_finished_share(recording_.kernels[kernel()].profiles.at(last),
                             event.at("offsets").get<std::vector<std::uint64_t>>());
  } else if (name == "unmeasured") {
    add_unique(recording_.kernels[kernel()].unmeasured, event.at("reason").get<std::string>());
  } else if (name == "failure") {
    const std::size_t index = add_unique(recording_.failures, event.at("failure").get<Failure>());
    if (index == failure_origins_.size()) failure_origins_.push_back({stack_of(event), true});
    if (event.at("look_up") == false) failure_origins_[index].was_look_up = false;
  } else if (name == "note") {
    add_unique(recording_.notes, event.at("note").get<Note>());
  }
}

// A later launch also gives its counts to earlier samples that were taken before the counters had started.
void JournalReader::add_native(const std::vector<SampleIndex>& samples, const NativeLaunch& native) {
  for (const SampleIndex& sample : samples) {
    std::optional<NativeLaunch>& known = recording_.kernels[sample.kernel].profiles.at(sample.index).native;
    const bool lacks_counts = known && !known->counts && take_about_as_long(known->seconds, native.seconds);
    if (&sample == &samples.back() || (native.is_settled && lacks_counts)) known = native;
  }
}

void JournalReader::add_sample(Journal& journal, Launch& launch, const SampleIndex& index) {
  launch.device = journal.devices.at(launch.device);
  if (launch.group) journal.samples_by_shape[*launch.group].push_back(index);
  launch.group.reset();
  // What put a sample off no longer matters.
  recording_.kernels[index.kernel].unmeasured.clear();
  ++samples_;
}

void JournalReader::read_tallies() {
  recording_.unselected_seconds = 0;
  for (Kernel& kernel : recording_.kernels) {
    kernel.launches = kernel.threads = 0;
    kernel.groups.clear();
  }
  for (auto& [path, journal] : journals_) {
    std::ifstream in(std::filesystem::path(path).replace_extension(".tally"), std::ios::binary);
    ShapeTally tally;
    std::map<std::uint32_t, std::uint32_t> first_groups;  // by family
    for (std::uint32_t shape = 0; in.read(reinterpret_cast<char*>(&tally), sizeof tally); ++shape) {
      // A running program may have added the kernel since its journal was read.
      if (tally.kernel >= journal.kernels.size() || tally.launches == 0) continue;
      if (const auto kernel = journal.kernels[tally.kernel]) {
        const auto next_group = static_cast<std::uint32_t>(recording_.kernels[*kernel].groups.size());
        tally.family = first_groups.try_emplace(tally.family, next_group).first->second;
        add_tally(tally, recording_.kernels[*kernel], journal.samples_by_shape[shape]);
        continue;
      }
      for (const LaunchGroup& group : tally.groups())
        recording_.unselected_seconds += group.seconds * static_cast<double>(group.launches);
    }
  }
}

// Each sample joins the group that takes about as long as it did.
void JournalReader::add_tally(const ShapeTally& tally, Kernel& kernel,
                              const std::vector<SampleIndex>& samples) {
  const auto join = [&](Launch& launch, double seconds) {
    launch.group = kernel.groups.size() + (seconds > 0 ? tally.nearest_level(seconds) : 0);
  };
  for (const SampleIndex& sample : samples) {
    if (sample.is_profile) {
      AccessProfile& profile = kernel.profiles.at(sample.index);
      join(profile.launch, profile.native ? profile.native->seconds : 0);
    } else {
      join(kernel.counters.at(sample.index).launch, kernel.counters.at(sample.index).seconds);
    }
  }
  kernel.launches += tally.launches;
  kernel.threads += tally.threads;
  for (const LaunchGroup& group : tally.groups()) kernel.groups.push_back(group);
}

std::vector<std::size_t> JournalReader::kernels_in_sample() const {
  std::vector<std::size_t> kernels;
  for (const auto& [path, journal] : journals_) {
    if (journal.in_sample) kernels.push_back(*journal.in_sample);
  }
  return kernels;
}

}  // namespace coalesce
