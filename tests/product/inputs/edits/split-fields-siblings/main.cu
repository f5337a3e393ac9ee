#include "solver.h"

int main() {
  Cell* cells;
  Wall* walls;
  cudaMalloc(&cells, 32 * sizeof(Cell));
  cudaMalloc(&walls, 32 * sizeof(Wall));
  warm(cells);
  widen(walls);
}
