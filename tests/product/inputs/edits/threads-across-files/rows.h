#pragma once

__global__ void add_up(const float* a, float* sums, int rows, int n);
__global__ void elsewhere(const float* a, float* sums, int rows, int n);
__global__ void by_pointer(const float* a, float* sums, int rows, int n);
__device__ float squared(float x), cubed(float x), by_lane(float x), through_others(float x), counted(float x);
__device__ float sneaky(const float* x), never_defined(float x);
__device__ void add_twice(float& sum, const float* more);
