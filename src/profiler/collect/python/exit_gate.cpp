#include "collect/python/exit_gate.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "collect/python/symbols.hpp"

namespace coalesce {
namespace {

// These are all in Python's stable ABI, as is the layout of a PyMethodDef.
struct {
  int (*is_running)();
  int (*add_pending_call)(int (*call)(void*), void* argument);
  void* (*import)(const char* name);
  void* (*new_capsule)(void* pointer, const char* name, void (*destroy)(void*));
  void* (*new_function)(const void* definition, void* self, void* module);
  void* (*call_method)(void* object, const char* name, const char* format, ...);
  void* (*build_value)(const char* format, ...);
  void (*release)(void* object);
  void (*clear_error)();
} api;

struct MethodDefinition {
  const char* name;
  void* (*call)(void* self, void* arguments);
  int flags;
  const char* help;
};

std::atomic<bool> is_requested = false, is_closed = false;
std::atomic<int> readers = 0;
pid_t process = 0;

// Readers wait for nothing, so this can keep the GIL. A forked child has their count, but not their threads.
void close_gate(void* /*capsule*/) {
  is_closed = true;
  while (readers != 0 && getpid() == process) std::this_thread::yield();
}

// The handler does nothing: its capsule closes the gate. Python lets go of the handlers after the last has
// run, even of one that was registered too late to be called.
int register_handler(void* /*argument*/) {
  constexpr int takes_no_arguments = 4;
  static constexpr MethodDefinition definition{
      "coalesce_report_exit", [](void*, void*) { return api.build_value(""); }, takes_no_arguments, nullptr};
  void* const capsule = api.new_capsule(&readers, nullptr, close_gate);
  void* const handler = capsule != nullptr ? api.new_function(&definition, capsule, nullptr) : nullptr;
  void* const module = handler != nullptr ? api.import("atexit") : nullptr;
  void* const result = module != nullptr ? api.call_method(module, "register", "O", handler) : nullptr;
  if (result == nullptr) {
    api.clear_error();
    close_gate(nullptr);
  }
  for (void* object : {result, module, handler, capsule}) api.release(object);
  return 0;
}

// A pending call needs no GIL. The main thread makes it between two instructions, or before its exit
// handlers at the latest. A program that embeds Python may start it only after CUDA.
bool request_handler() {
  if (api.is_running() == 0) return false;
  if (!is_requested && api.add_pending_call(register_handler, nullptr) == 0) is_requested = true;
  return is_requested;
}

}  // namespace

bool install_exit_gate() {
  process = getpid();
  const bool has_all = find_in_python(api.is_running, "Py_IsInitialized") &&
                       find_in_python(api.add_pending_call, "Py_AddPendingCall") &&
                       find_in_python(api.import, "PyImport_ImportModule") &&
                       find_in_python(api.new_capsule, "PyCapsule_New") &&
                       find_in_python(api.new_function, "PyCFunction_NewEx") &&
                       find_in_python(api.call_method, "PyObject_CallMethod") &&
                       find_in_python(api.build_value, "Py_BuildValue") &&
                       find_in_python(api.release, "Py_DecRef") &&
                       find_in_python(api.clear_error, "PyErr_Clear");
  if (has_all) request_handler();
  return has_all;
}

ReadingPass::ReadingPass() {
  if (is_closed || !request_handler()) return;
  ++readers;
  is_granted_ = !is_closed;
  if (!is_granted_) --readers;
}

ReadingPass::~ReadingPass() {
  if (is_granted_) --readers;
}

}  // namespace coalesce
