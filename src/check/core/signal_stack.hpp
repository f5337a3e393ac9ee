#pragma once

#ifndef _WIN32
#include <csignal>
#include <vector>
#endif

namespace check {

#ifdef _WIN32
struct SignalStack {};
#else
// While it lives, LLVM's recovery from crashes also works in this thread when the stack itself overflows.
class SignalStack {
 public:
  SignalStack() {
    const stack_t ours{.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
    sigaltstack(&ours, &earlier_);
    struct sigaction on_fault{};
    sigaction(SIGSEGV, nullptr, &on_fault);
    on_fault.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &on_fault, nullptr);
  }
  ~SignalStack() { sigaltstack(&earlier_, nullptr); }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  std::vector<char> bytes_ = std::vector<char>(1U << 17U);
  stack_t earlier_{};
};
#endif

}  // namespace check
