// Each function would behave differently if it only took a reference to const.
#undef NDEBUG
#include <algorithm>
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

struct Entity { Cell position; int kind; };
struct Reset { ~Reset() { global.x = 0; } };
void clear_in_another_file();
int by_other_file(Cell c) { clear_in_another_file(); return c.x; }
int by_destructor(Cell c) { { Reset reset; } return c.x; }
int by_table(Cell** cells, Cell c) { cells[0]->x -= c.x; return c.x; }
int by_reordering(std::vector<Entity>& all, Cell c) { std::reverse(all.begin(), all.end()); return c.x; }
void by_growth(std::vector<Entity>& all, Cell c) { for (int i = 0; i < 9; ++i) all.push_back({c, i}); }
int clear() { return global.x = 0; }
struct InTurn { InTurn(Cell c, int) : seen(c.x) {} int seen; };
int kind_of(Cell&) { return 0; }
int kind_of(const Cell&) { return 1; }
int stays_const(const Cell c) { clear(); return kind_of(c); }
int kept_reference(Cell c) { const int& x = c.x; clear(); return x; }
struct alignas(16) Tally { Tally() = default; Tally(const Tally& other) : copies(other.copies + 1) {} int copies = 0; };
int counts_copies(Tally tally) { return tally.copies; }
struct alignas(16) Batch { std::vector<int> items; };
void send(Batch) {}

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
  assert(by_other_file(fresh()) == 1 && by_destructor(fresh()) == 1);
  Cell* table[] = {&fresh()};
  assert(by_table(table, global) == 1);
  std::vector<Entity> all{{{3}, 0}, {{8}, 1}};
  assert(by_reordering(all, all[0].position) == 3);
  by_growth(all, all[0].position);
  assert(all.back().position.x == 8);
  const InTurn in_turn{fresh(), clear()};
  assert(in_turn.seen == 1);
  assert(stays_const(fresh()) == 1 && kept_reference(fresh()) == 1);
  const Tally tally;
  assert(counts_copies(tally) == 1);
  Batch batch{{1}};
  send(std::move(batch));
  assert(batch.items.empty());
  Owner owner{std::make_unique<int>()};
  sink(std::move(owner));
  assert(owner.held == nullptr);
}
