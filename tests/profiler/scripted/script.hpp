#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

// Fills an entry of one of NVIDIA's tables with a lambda.
#define SCRIPT(table, name, ...) scripted::fill((table).name, #name, __VA_ARGS__)

namespace scripted {

// The calls that the code under test has made, and which of them fail.
struct Calls {
  std::recursive_mutex mutex;
  std::vector<std::string> made;
  std::optional<std::size_t> failing_index;
  std::string failing_name;
  int failure = 2;  // out of memory, or an invalid device

  bool fails(const char* name) {
    const std::lock_guard lock(mutex);
    made.emplace_back(name);
    return failing_index == made.size() - 1 || failing_name == name;
  }

  void reset() {
    const std::lock_guard lock(mutex);
    made.clear();
    failing_index.reset();
    failing_name.clear();
    failure = 2;
  }
};

inline Calls calls;

template <class Body, class Result, class... Arguments>
void fill(Result (*&entry)(Arguments...), const char* name, Body body) {
  static std::optional<Body> kept;
  static const char* kept_name = nullptr;
  kept.emplace(body);
  kept_name = name;
  entry = [](Arguments... arguments) -> Result {
    if (calls.fails(kept_name)) return static_cast<Result>(calls.failure);
    if constexpr (std::is_void_v<std::invoke_result_t<Body, Arguments...>>) {
      (*kept)(arguments...);
      return {};
    } else {
      return (*kept)(arguments...);
    }
  };
}

}  // namespace scripted
