#pragma once

namespace coalesce::exit_status {

constexpr int bad_input = 2;
constexpr int failed_gate = 3;
constexpr int cannot_run_on_gpu = 3;
constexpr int results_differ = 3;
constexpr int own_failure = 125;

}  // namespace coalesce::exit_status
