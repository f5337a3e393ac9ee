// Each function would behave differently if it only took a reference to const.
#undef NDEBUG
#include <cassert>
#include <functional>
#include <memory>
#include <span>
#include <vector>

struct alignas(16) Cell { int x; };
struct alignas(16) Counted { mutable int reads; int read() const { return ++reads; } };
struct alignas(16) Shape { virtual int sides() const { return 0; } };
struct Square : Shape { int sides() const override { return 4; } };
struct alignas(16) Owner { std::unique_ptr<int> held; };

Cell global;
struct Listener { virtual void notify() {} };
struct Clearer : Listener { void notify() override { global.x = 0; } };

int mutable_member(Counted c) { return c.read(); }
int sliced(Shape s) { return s.sides(); }
int cast_away(Cell c) { const_cast<int&>(static_cast<const Cell&>(c).x) = 0; return 1; }
int by_callback(Cell c, const std::function<void()>& then) { then(); return c.x; }
int by_pointer(Cell c, void (*then)()) { then(); return c.x; }
int by_override(Cell c, Listener& listener) { listener.notify(); return c.x; }
int by_bytes(Cell c, void* out) { *static_cast<int*>(out) = 0; return c.x; }
int by_span(Cell c, std::span<Cell> out) { out[0].x = 0; return c.x; }
int own_type(Cell c, int) { decltype(c) kept = c; return &kept != &c; }
struct Queue {
  int refill(Cell c) { cells.assign(1, Cell{0}); return c.x; }
  std::vector<Cell> cells{Cell{1}};
};
void sink(Owner) {}

Cell& fresh() { return global = {1}; }

int main() {
  Counted counted{};
  assert(mutable_member(counted) == 1 && counted.reads == 0);
  assert(sliced(Square()) == 0);
  assert(cast_away(fresh()) == global.x);
  assert(by_callback(fresh(), [] { global.x = 0; }) == 1);
  assert(by_pointer(fresh(), [] { global.x = 0; }) == 1);
  Clearer clearer;
  assert(by_override(fresh(), clearer) == 1);
  assert(by_bytes(fresh(), &global) == 1);
  assert(by_span(fresh(), {&global, 1}) == 1);
  assert(own_type(fresh(), 0) == 1);
  Queue queue;
  assert(queue.refill(queue.cells[0]) == 1);
  Owner owner{std::make_unique<int>()};
  sink(std::move(owner));
  assert(owner.held == nullptr);
}
