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

void to_scalars(Pair p, double* out) { out[0] = p.b; out[1] = p.a; }
void to_scalar(Pair p, double& out) { out = 10; out += p.a; }
double through_a_global(Pair p) { move_origin(); return p.a; }
double through_a_member(Pair p, Cursor cursor) { advance(cursor); return p.a; }
struct Swapper { Swapper(Pair p, Pair* to) { to->a = p.b; to->b = p.a; } };
double only_reads(Pair p, const double* weight) { return p.a * scale * *weight; }
Pair doubled(Pair p) { Pair result = p; result.add(p); return result; }
struct Keeper { Keeper(Pair p, double* out) : held(p) { *out = 0; } Pair held; };

int main() {
  Pair q{1, 2};
  const auto swap = [&](Pair p) { q.a = p.b; q.b = p.a; };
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
