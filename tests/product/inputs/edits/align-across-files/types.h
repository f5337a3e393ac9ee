struct Shared { float a, b, c, d; };  // align Shared 16
struct Carved { float a, b, c, d; };  // align Carved 16
struct Held { float a, b; };  // align Held 8
struct Recorded { float a, b, c, d; };  // align Recorded 16
void* whole_block();
void* part_of_a_block();
float sum(Shared shared);
