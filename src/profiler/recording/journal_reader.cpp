#include "recording/journal_reader.hpp"

#include <array>
#include <fstream>

#include "recording/collections.hpp"
#include "recording/json_fields.hpp"

namespace coalesce {

using nlohmann::json;

namespace {

std::vector<HostFrame> stack_of(const json& event) {
  std::vector<HostFrame> stack;
  for (const json& frame : event.at("stack")) stack.push_back({frame.at(0), frame.at(1)});
  return stack;
}

void add_timing(Kernel& kernel, const CounterSample& timed) {
  for (auto sample = kernel.counters.rbegin(); sample != kernel.counters.rend(); ++sample) {
    if (sample->seconds > 0 || sample->launch.grid != timed.launch.grid ||
        sample->launch.block != timed.launch.block)
      continue;
    sample->seconds = timed.seconds;
    sample->dram_bytes = timed.dram_bytes;
    sample->busy = timed.busy;
    return;
  }
}

}  // namespace

JournalReader::JournalReader(std::filesystem::path session, Recording& recording)
    : session_(std::move(session)),
      recording_(recording),
      origins_(recording.kernels.size()),
      failure_stacks_(recording.failures.size()) {
  for (std::size_t i = 0; i < recording.kernels.size(); ++i) {
    kernel_by_symbol_[recording.kernels[i].symbol] = i;
    origins_[i].cubins.resize(recording.kernels[i].profiles.size());
  }
}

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
  const json event = json::parse(line);
  const std::string name = event.at("event");
  const auto kernel = [&] { return journal.kernels.at(event.at("kernel")); };
  if (name == "device") {
    const auto index = add_unique(recording_.devices, event.at("device").get<Device>());
    journal.devices.push_back(static_cast<std::uint32_t>(index));
  } else if (name == "kernel") {
    const auto [entry, is_new] = kernel_by_symbol_.try_emplace(event.at("symbol"), recording_.kernels.size());
    if (is_new) {
      recording_.kernels.push_back({.symbol = entry->first});
      origins_.emplace_back();
    }
    if (origins_[entry->second].stack.empty()) origins_[entry->second].stack = stack_of(event);
    journal.kernels.push_back(entry->second);
  } else if (name == "begin") {
    journal.in_sample = kernel();
  } else if (name == "end") {
    journal.in_sample.reset();
  } else if (name == "debug") {
    recording_.kernels[kernel()].debug_build = true;
  } else if (name == "counters") {
    auto sample = event.at("sample").get<CounterSample>();
    sample.launch.device = journal.devices.at(sample.launch.device);
    recording_.kernels[kernel()].counters.push_back(std::move(sample));
    ++samples_;
  } else if (name == "timing") {
    add_timing(recording_.kernels[kernel()], event.at("sample").get<CounterSample>());
  } else if (name == "profile") {
    auto profile = event.at("profile").get<AccessProfile>();
    profile.launch.device = journal.devices.at(profile.launch.device);
    const std::string cubin = event.at("cubin");
    recording_.kernels[kernel()].profiles.push_back(std::move(profile));
    origins_[kernel()].cubins.push_back(cubin.empty() ? std::filesystem::path() : session_ / cubin);
    ++samples_;
  } else if (name == "unmeasured") {
    add_unique(recording_.kernels[kernel()].unmeasured, event.at("reason").get<std::string>());
  } else if (name == "failure") {
    if (add_unique(recording_.failures, event.at("failure").get<Failure>()) == failure_stacks_.size()) {
      failure_stacks_.push_back(stack_of(event));
    }
  } else if (name == "note") {
    add_unique(recording_.notes, event.at("note").get<Note>());
  }
}

void JournalReader::read_tallies() {
  std::map<std::size_t, std::array<std::uint64_t, 2>> totals;
  for (const auto& [path, journal] : journals_) {
    std::ifstream in(std::filesystem::path(path).replace_extension(".tally"), std::ios::binary);
    for (const std::size_t kernel : journal.kernels) {
      std::array<std::uint64_t, 2> tally{};
      static_assert(sizeof tally == sizeof(LaunchTally));
      in.read(reinterpret_cast<char*>(tally.data()), sizeof tally);
      totals[kernel][0] += tally[0];
      totals[kernel][1] += tally[1];
    }
  }
  // Not a sum: a second run repeats the launches of the first.
  for (const auto& [index, total] : totals) {
    Kernel& kernel = recording_.kernels[index];
    kernel.launches = std::max(kernel.launches, total[0]);
    kernel.threads = std::max(kernel.threads, total[1]);
  }
}

std::vector<std::size_t> JournalReader::kernels_in_sample() const {
  std::vector<std::size_t> kernels;
  for (const auto& [path, journal] : journals_) {
    if (journal.in_sample) kernels.push_back(*journal.in_sample);
  }
  return kernels;
}

}  // namespace coalesce
