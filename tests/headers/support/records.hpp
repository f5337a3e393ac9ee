#pragma once

#include <aligned/complex.hpp>
#include <aligned/fields.hpp>

#include <cstdint>

// One struct for each way of finding fields. Each has a maker, and == that ignores padding.

struct Mixed {
  char tag;
  double mass;
  aligned::complex<float> phase;
  std::int16_t charge;
};

struct Body {
  float position[3];
  std::int16_t grid[2][2];
  double mass;
};
ALIGNED_FIELDS(Body, position, grid, mass);

struct Point {
  float x, y, z;
};

struct Tracer : Point {
  Tracer() = default;
  ALIGNED_HOST_DEVICE Tracer(Point at, Point from) : Point(at), origin(from) {}
  Point origin;
};
ALIGNED_FIELDS(Tracer, x, y, z, origin);

// Its list cannot name the private field, which lies where padding could.
struct Numbered {
  Numbered() = default;
  ALIGNED_HOST_DEVICE Numbered(double at, float weight, int id) : x(at), mass(weight), id_(id) {}
  ALIGNED_HOST_DEVICE int id() const { return id_; }
  double x;
  float mass;

 private:
  int id_;
};
ALIGNED_FIELDS(Numbered, x, mass);

inline void make(Numbered& out, int i) { out = {i * 0.5, 2, i + 77}; }

inline bool operator==(const Numbered& a, const Numbered& b) {
  return a.x == b.x && a.mass == b.mass && a.id() == b.id();
}

inline void make(Mixed& out, int i) {
  out = {static_cast<char>(i % 100), i * 0.5, {static_cast<float>(i), -1}, static_cast<std::int16_t>(-i)};
}

inline void make(Body& out, int i) {
  const auto x = static_cast<float>(i);
  out = {{x, x + 0.25F, x + 0.5F}, {{1, 2}, {static_cast<std::int16_t>(i), 4}}, -x};
}

inline void make(Tracer& out, int i) {
  const auto x = static_cast<float>(i);
  out = {{x, 2 * x, 3 * x}, {-x, 7, x + 1}};
}

inline bool operator==(const Mixed& a, const Mixed& b) {
  return a.tag == b.tag && a.mass == b.mass && a.phase == b.phase && a.charge == b.charge;
}

inline bool operator==(const Body& a, const Body& b) {
  bool same = a.mass == b.mass;
  for (int i = 0; i < 3; ++i) same = same && a.position[i] == b.position[i];
  for (int i = 0; i < 4; ++i) same = same && a.grid[i / 2][i % 2] == b.grid[i / 2][i % 2];
  return same;
}

inline bool operator==(const Point& a, const Point& b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

inline bool operator==(const Tracer& a, const Tracer& b) {
  return static_cast<const Point&>(a) == b && a.origin == b.origin;
}
