#include <array>
#include <cmath>
#include <cstdlib>
#include <vector>

struct Atom { char kind; double mass; bool fixed; float charge; };  // reorder-fields Atom 16
const Atom table[] = {{'H', 1.008, false, 1}, {'X'}, {0}};
std::array<Atom, 1> spare{{{'C', 12.011}}};
__device__ Atom ion(float charge) { return {'I', sqrt(2.0), true, charge}; }
double weigh(std::vector<Atom>& atoms) {
  atoms.push_back(Atom{.kind = 'O', .mass = 15.999});
  atoms.push_back({'R', drand48()});
  const auto [kind, mass, fixed, charge] = atoms.back();
  return kind + mass + fixed + charge;
}

struct Built {  // reorder-fields Built 8
  char a;
  double b;
  char c;
  Built(double value) : a(1), b(value), c(2) {}
};

struct Drawn { char a; double b; char c; };  // reorder-fields Drawn 8
Drawn draw() { return {char(rand()), drand48(), 0}; }  // stops Drawn: by position
struct Flat { char a; double b; char c; };  // reorder-fields Flat 8
Flat flat[] = {1, 2, 3, 4, 5, 6};  // stops Flat: by position
struct Made { char a; double b; char c; };  // reorder-fields Made 8
#define MADE(value) {1, value, 3}
Made made = MADE(2);  // stops Made: by position
struct Shared { char a; double b; char c; };  // reorder-fields Shared 8
struct Other { char a, b, c; };
template <class T>
T make() { return {1, 2, 3}; }  // stops Shared: also compiled with other types
int both() { return make<Shared>().a + make<Other>().a; }

int main() {}
