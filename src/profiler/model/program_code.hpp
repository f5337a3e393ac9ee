#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/code_image.hpp"
#include "model/evaluate/linked_kernel.hpp"

namespace coalesce::model {

// A program's PTX and machine code for one GPU. Each unit is decompressed when it is first needed.
class ProgramCode {
 public:
  // The images' bytes must outlive this. Throws InputError, with the flag to add, if none is suitable PTX.
  ProgramCode(const std::vector<CodeImage>& images, std::optional<unsigned> capability);

  std::uint64_t ptx_bytes() const;
  // A name comes once for each different kernel that has it, as static kernels of several files may.
  std::vector<std::string_view> kernels();

  // Nothing if no unit defines the kernel. Notes where the code came from, if that is an assumption.
  // `copy` chooses among kernels of one name. Several threads may call this at once.
  std::optional<LinkedKernel> link(std::string_view symbol, MemorySpace space,
                                   std::vector<std::string>& assumptions, std::size_t copy = 0);

 private:
  struct Unit {
    CodeImage ptx;
    std::optional<CodeImage> cubin;
    std::string ptx_buffer, cubin_buffer;
    std::optional<ptx::Module> module;
    std::optional<std::unordered_map<std::string_view, std::string_view>> sections;  // of the cubin
    BySpace<std::map<std::string_view, std::shared_ptr<const ptx::Routine>>> callees;
  };

  const ptx::Module& module_of(Unit& unit);
  Unit* find_definition(std::string_view name, std::size_t copy = 0);
  static std::string_view section_of(Unit& unit, std::string_view prefix, std::string_view function);

  std::mutex mutex_;  // for what is filled in on demand
  std::deque<Unit> units_;
  std::optional<unsigned> capability_;
  std::unordered_map<std::string_view, std::vector<Unit*>>
      definers_;  // of different code, among the units indexed so far
};

}  // namespace coalesce::model
