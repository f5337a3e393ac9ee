struct alignas(16) Pair {
  Pair(double x, double y) : a(x), b(y) {}
  Pair(const Pair& other) : a(other.a), b(other.b) {}
  void add(const Pair& other) { a += other.a, b += other.b; }
  double a, b;
};
struct Cursor { double* at; };

Pair origin{1, 2};
double scale = 2;
void move_origin() { ++origin.a; }
void advance(Cursor cursor) { ++*cursor.at; }

void to_scalars(const Pair& p_in, double* out) { Pair p = p_in; out[0] = p.b; out[1] = p.a; }
void to_scalar(const Pair& p_in, double& out) { Pair p = p_in; out = 10; out += p.a; }
double through_a_global(const Pair& p_in) { Pair p = p_in; move_origin(); return p.a; }
double through_a_member(const Pair& p_in, Cursor cursor) { Pair p = p_in; advance(cursor); return p.a; }
struct Swapper { Swapper(const Pair& p_in, Pair* to) { Pair p = p_in; to->a = p.b; to->b = p.a; } };
double only_reads(const Pair& p, const double* weight) { return p.a * scale * *weight; }
Pair doubled(const Pair& p) { Pair result = p; result.add(p); return result; }
struct Keeper { Keeper(const Pair& p, double* out) : held(p) { *out = 0; } Pair held; };

int main() {
  Pair q{1, 2};
  const auto swap = [&](const Pair& p_in) { Pair p = p_in; q.a = p.b; q.b = p.a; };
  to_scalars(q, &q.a);
  bool right = q.a == 2 && q.b == 1;
  swap(q);
  right = right && q.a == 1 && q.b == 2;
  Swapper(q, &q);
  right = right && q.a == 2 && q.b == 1;
  to_scalar(q, q.a);
  right = right && q.a == 12 && through_a_global(origin) == 1 && through_a_member(q, {&q.a}) == 12;
  return right ? 0 : 1;
}
