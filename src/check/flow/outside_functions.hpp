// What is known of the device functions that kernels of other files can call.
#pragma once

#include "check/ast/program.hpp"

namespace check {

class OutsideFunctions {
 public:
  void add(const Program& program);

  // Whether it is shown to touch only what its arguments lead to, and to do the same in whichever thread.
  bool keeps_to_arguments(const std::string& symbol) const;

 private:
  struct Function {
    bool strays = false;
    std::set<std::string> callees;  // that still other files define
  };

  std::map<std::string, Function> by_symbol_;
};

}  // namespace check
