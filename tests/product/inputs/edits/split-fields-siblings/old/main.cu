#include "../solver.h"

int main() {
  Cell* cells;
  float* numbers;
  cudaMalloc(&cells, 32 * sizeof(Cell));
  cudaMalloc(&numbers, 64 * sizeof(float));
  warm(cells);
  widen(reinterpret_cast<Wall*>(numbers));  // stops Wall: a cast of other memory
}
