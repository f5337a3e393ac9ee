// Small whole numbers, whose sums are exact in any order.
#pragma once
#include <cstdio>
#include <cstdlib>

template <class T>
T* numbers(int count) {
  static unsigned seed = 1;
  T* all;
  cudaMallocManaged(&all, (count + 1) * sizeof(T));
  for (int i = 0; i < count; ++i) all[i] = T(((seed = seed * 1664525 + 1013904223) >> 20) % 13);
  return all;
}

template <class T>
void show(const char* name, const T* all, int count) {
  cudaDeviceSynchronize();
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += double(all[i]) * (1 + i % 17);
  printf("%s %.2f\n", name, sum);
}
