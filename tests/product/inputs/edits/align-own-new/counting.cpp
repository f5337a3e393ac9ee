#include <cstdlib>

void* operator new(std::size_t bytes) { return (long*)malloc(bytes + 8) + 1; }  // stops Quad: replaces 'operator new'
