#pragma once

__global__ void add_up(const float* a, float* sums, int rows, int n);
__global__ void elsewhere(const float* a, float* sums, int rows, int n);
__global__ void by_pointer(const float* a, float* sums, int rows, int n);
