#include "types.h"

int main() {
  Shared* shared = (Shared*)whole_block();
  Carved* carved = (Carved*)part_of_a_block();  // stops Carved: from 'malloc' (memory.cpp:
  return sum(*shared) > carved->a;
}
