#include <utility>

struct alignas(16) Pair { double a, b; };

double sum(Pair);
double sum(Pair const p) { return p.a + p.b; }
Pair negated(Pair p, Pair p_in) {
    p.a = -p.a + p_in.a;
    return p;
}
void swap_into(Pair from, Pair* to) { to->a = from.b; to->b = from.a; }
template <class T> T twice(T value) { value.a *= 2; return value; }
double second(std::pair<int, std::pair<int, Pair>> nested) { return nested.second.second.b; }
struct Holder {
  explicit Holder(Pair start = Pair{1, 2});
  Pair held;
};
Holder::Holder(Pair start) : held(start) {}

int main() {
  Pair p{1, 2};
  swap_into(p, &p);
  const auto first = [](Pair q) { return q.a; };
  const bool right = p.a == 2 && p.b == 1 && negated(p, p).a == 0 && twice(p).a == 4 && first(p) == 2 &&
                     sum(Holder().held) == 3 && second({0, {0, p}}) == 1;
  return right ? 0 : 1;
}
