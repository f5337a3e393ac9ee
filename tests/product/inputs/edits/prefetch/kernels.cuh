#pragma once

struct Image {
  float *pixels, *mask;
  int count;
};

__global__ void brighten(Image image, float amount);
__global__ void accumulate(const float* in, const float* weights, float* out, int count);
