#include <cstdio>
#include <cstdlib>

void run_rows(int rows, int n, int threads, bool in_place);
void run_order(int height, int width, int threads);
void run_spread(int height, int width, int threads);
void run_warps(int rows, int n, int threads);

int main(int argc, char** argv) {
  const int rows = atoi(argv[1]), columns = atoi(argv[2]), threads = atoi(argv[3]);
  run_rows(rows, columns, threads, argc > 4);
  run_order(rows, columns, threads);
  run_spread(rows, columns, threads);
  run_warps(rows, columns, threads);
  puts(cudaGetErrorString(cudaGetLastError()));
}
