// flags: --target=i686-pc-windows-msvc -fms-compatibility-version=19.00
#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

struct alignas(16) Quad { float v[4]; };
union Either { Quad quad; int word; };
typedef __declspec(align(16)) float WideFloat;
struct Holder { WideFloat value; };

struct Scene {
  Scene(Quad origin);                    // expect: by-value-param
  virtual void move(Either by);          // expect: by-value-param
  void (Scene::*member)(Quad);           // expect: by-value-param
  friend Quad operator+(Quad a, int b);  // expect: by-value-param
  void fine(Quad quads[2], Quad&& other);
};
void hold(Holder h);                   // expect: by-value-param
void pair(std::pair<int, Quad> p) {}   // expect: by-value-param
void visit(void (*each)(int, Quad));   // expect: by-value-param
std::function<void(Quad)> handler;     // expect: by-value-param
void library(std::string s, std::map<int, Quad> m, std::vector<Quad> v, std::function<void()> f);

template <class T> float inner(T value) { return value.v[0]; }  // expect: by-value-param
template <class T> float outer(const T& value) { return inner(value); }
template <class T> struct Box { void put(T item); };  // expect: by-value-param
template <class F> void apply(F work) { work(); }     // expect: by-value-param
template <class T> void loser(T, long);
void loser(const Quad&, int);
template <class T> void never_used(T);

float use(const Quad& quad, std::vector<Quad>& quads) {
  Box<Quad> box;
  loser(quad, 1);
  quads.resize(3);
  apply([quad] { (void)quad; });
  auto plain = [](Quad q) { return q.v[0]; };  // expect: by-value-param
  auto generic = [](auto q) { return q.v[1]; };  // expect: by-value-param
  return outer(quad) + plain(quad) + generic(quad);
}
