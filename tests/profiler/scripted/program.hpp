#pragma once

#include <gmock/gmock.h>

#include "collect/tracking/engines.hpp"
#include "profiler/scripted/gpu.hpp"
#include "recording/journal_reader.hpp"
#include "support/run_program.hpp"

namespace scripted {

// A process on the scripted GPU, with a collector in it.
struct Program {
  explicit Program(const coalesce::SessionSettings& settings = {}) {
    coalesce::write_settings(session.path(), settings);
    collection = std::make_shared<coalesce::Collection>(session.path(), nullptr, nullptr);
  }

  // With code that neither waits nor has unseen effects, unless `code` says so.
  Kernel& kernel(Kernel described, const coalesce::CodeTraits& code = {false, false, false, false, false}) {
    Kernel& kept = kernels.emplace_back(std::move(described));
    gpu.load_module(cubin_of(kept.name, kept.extra_instruction, kept.load), kept.module());
    collection->kernels.add_code({{{kept.name, code}}});
    return kept;
  }

  const coalesce::Recording& recording() {
    gpu.synchronize();
    reader.catch_up();
    return recording_so_far;
  }

  const coalesce::Kernel& recorded(std::size_t index = 0) { return recording().kernels.at(index); }

  test_support::Scratch session;
  Gpu gpu;
  std::shared_ptr<coalesce::Collection> collection;
  std::list<Kernel> kernels;
  coalesce::Recording recording_so_far;
  coalesce::JournalReader reader{session.path(), recording_so_far};
};

struct AddressProgram : Program {
  explicit AddressProgram(const coalesce::SessionSettings& settings = {}) : Program(settings) {
    coalesce::start_address_engine(*collection, {});
    calls.reset();
  }
};

// Runs `scenario` again and again, with each of the collector's calls failing in turn.
inline void fail_each_call(const std::function<void(AddressProgram&)>& scenario) {
  const auto run = [&](std::optional<std::size_t> failing) {
    AddressProgram program;
    calls.failing_index = failing;
    scenario(program);
    program.gpu.end_context();
  };
  run(std::nullopt);
  const std::vector<std::string> names = calls.made;
  ASSERT_GT(names.size(), 50);
  for (std::size_t i = 0; i < names.size(); ++i) {
    SCOPED_TRACE("call " + std::to_string(i) + ", " + names[i]);
    run(i);
  }
}

}  // namespace scripted
