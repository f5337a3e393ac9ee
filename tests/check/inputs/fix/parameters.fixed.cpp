#include <utility>

struct alignas(16) Pair { double a, b; };

double sum(const Pair&);
double sum(Pair const& p) { return p.a + p.b; }
Pair negated(const Pair& p_in_, const Pair& p_in) {
    Pair p = p_in_;
    p.a = -p.a + p_in.a;
    return p;
}
void swap_into(const Pair& from_in, Pair* to) { Pair from = from_in; to->a = from.b; to->b = from.a; }
template <class T> T twice(const T& value_in) { T value = value_in; value.a *= 2; return value; }
double second(const std::pair<int, std::pair<int, Pair>>& nested) { return nested.second.second.b; }
struct Holder {
  explicit Holder(const Pair& start = Pair{1, 2});
  Pair held;
};
Holder::Holder(const Pair& start) : held(start) {}

int main() {
  Pair p{1, 2};
  swap_into(p, &p);
  const auto first = [](const Pair& q) { return q.a; };
  const bool right = p.a == 2 && p.b == 1 && negated(p, p).a == 0 && twice(p).a == 4 && first(p) == 2 &&
                     sum(Holder().held) == 3 && second({0, {0, p}}) == 1;
  return right ? 0 : 1;
}
