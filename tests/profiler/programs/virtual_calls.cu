// Virtual and plain calls in a loop, which keep registers and arguments on the stack.

#include "scenario_support.cuh"

struct Span {
  float near, far;
};

struct Shape {
  __device__ virtual void clip(const float* at, Span& span) const = 0;
};

struct Slab : Shape {
  __device__ void clip(const float* at, Span& span) const override {
    span.near = fmaxf(span.near, *at / width);
  }
  float width = 2;
};

struct Group : Shape {
  __device__ void clip(const float* at, Span& span) const override {
    for (int i = 0; i < count; ++i) parts[i]->clip(at + i, span);
  }
  const Shape* parts[4] = {};
  int count = 4;
};

struct Scene {
  Slab slab;
  Group group;
  const Shape* root = &group;
};

extern "C" __global__ void build_scene(Scene* memory) {
  Scene* scene = new (memory) Scene;
  for (const Shape*& part : scene->group.parts) part = &scene->slab;
}

extern "C" __global__ void trace_in_a_loop(const Scene* scene, float* data, int rounds) {
  Span span{0, 1};
  for (int i = 0; i < rounds; ++i) scene->root->clip(data + i, span);
  data[elements / 2 + thread_index()] = span.near;
}

__device__ __noinline__ void widen(Span& span, float by) { span.far += span.near * by; }

extern "C" __global__ void call_plainly_in_a_loop(float* data, int rounds) {
  Span span{data[thread_index()], 1};
  for (int i = 0; i < rounds; ++i) widen(span, data[i]);
  data[elements / 2 + thread_index()] = span.far;
}

namespace {

const Scenario virtual_calls("virtual-calls", [] {
  const Buffer buffer;
  Scene* scene = nullptr;
  must(cudaMalloc(&scene, sizeof *scene));
  build_scene<<<1, 1>>>(scene);
  trace_in_a_loop<<<blocks, threads>>>(scene, reinterpret_cast<float*>(buffer.data), 100);
  call_plainly_in_a_loop<<<blocks, threads>>>(reinterpret_cast<float*>(buffer.data), 100);
  buffer.print();
});

}  // namespace
