#include "model/evaluate/shared_value.hpp"

#include <vector>

namespace coalesce::model {
namespace {

// Hands out again what was given back. std::allocate_shared asks for one object at a time.
template <class T>
struct Recycler {
  using value_type = T;

  struct Spares : std::vector<T*> {
    ~Spares() {
      for (T* spare : *this) std::allocator<T>().deallocate(spare, 1);
    }
  };

  static Spares& spares() {
    thread_local Spares list;
    return list;
  }

  Recycler() = default;
  template <class Other>
  explicit Recycler(const Recycler<Other>&) {}

  T* allocate(std::size_t) {
    Spares& list = spares();
    if (list.empty()) return std::allocator<T>().allocate(1);
    T* const spare = list.back();
    list.pop_back();
    return spare;
  }
  void deallocate(T* object, std::size_t) { spares().push_back(object); }
  bool operator==(const Recycler&) const = default;
};

}  // namespace

std::shared_ptr<Value> share(const Value& value) {
  return std::allocate_shared<Value>(Recycler<Value>(), value);
}

}  // namespace coalesce::model
