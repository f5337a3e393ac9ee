#include <cstdlib>

#include "types.h"

struct Packet { int id; Held payload; };  // stops Held: whose layout would change
void* whole_block() { return malloc(64); }
void* part_of_a_block() { return (int*)malloc(64) + 1; }
float sum(Shared shared) { return shared.a + shared.b; }
