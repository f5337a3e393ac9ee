// Kernels whose data no parameter names.
#pragma once

#include "support.cuh"

// Arrays of structs that no parameter points to.
struct Flow {
  float east, west, north, south;
};

struct Cell {
  Flow now, next;
};

constexpr int cell_count = 1 << 20;
__device__ Cell cells[cell_count];

__global__ void reflect() {
  Cell& cell = cells[thread_index()];
  const Flow flow = cell.now;
  cell.next = {flow.west, flow.east, flow.south, flow.north};
}

struct Ball {
  float x, y, z, radius, red, green, blue, shine;
};

struct Lamp {
  float x, y, z, power, angle;
};

struct Scene {
  int count;
  Lamp* lamps;
  Ball* balls;
};

__global__ void grow_balls(const Scene* scene) { scene->balls[thread_index()].radius *= 2; }

struct Spring {
  double length, stiffness, damping, force;
};

__constant__ Spring* springs;

__global__ void stiffen() {
  Spring& spring = springs[thread_index()];
  spring.stiffness *= 2;
}

// A table of two rows, as the math library's sine has.
__device__ double gains[2][8];

__global__ void amplify(const int* bands, double* out) {
  const int i = thread_index();
  const double* row = gains[bands[i] % 2];
  double sum = 0;
  for (int k = 0; k < 8; ++k) sum = sum * i + row[k];
  out[i] = sum;
}

__global__ void take_sines(const int* angles, double* out) {
  const int i = thread_index();
  out[i] = sin(static_cast<double>(angles[i] % 100));
}

// A reference picks one of several local arrays.
struct Choices {
  int is_centred[3][2];
};

__device__ __forceinline__ void fill_taps(double* taps, double offset) {
  for (int k = 0; k < 4; ++k) taps[k] = (k - offset) * (k - offset);
}

__global__ void resample(const float* in, float* out, int count, Choices choices) {
  const int i = thread_index();
  double x_centred[4], x_edge[4], y_centred[4], y_edge[4];
  fill_taps(x_centred, in[i]);
  fill_taps(x_edge, in[i] + 0.5);
  fill_taps(y_centred, in[count + i]);
  fill_taps(y_edge, in[count + i] + 0.5);
  for (int channel = 0; channel < 3; ++channel) {
    const double (&x_taps)[4] = choices.is_centred[channel][0] != 0 ? x_centred : x_edge;
    const double (&y_taps)[4] = choices.is_centred[channel][1] != 0 ? y_centred : y_edge;
    double sum = 0;
    for (int k = 0; k < 16; ++k) sum += x_taps[k % 4] * y_taps[k / 4] * in[channel * 16 + k];
    out[channel * count + i] = static_cast<float>(sum);
  }
}
