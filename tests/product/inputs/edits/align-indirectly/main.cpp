struct Stored { double a, b; };  // align Stored 16
struct Storage { char tag; alignas(Stored) char bytes[sizeof(Stored)]; };  // stops Stored: whose layout would change

struct Plain { float a, b, c, d; };
struct Extended : Plain {};  // align Extended 16
float extend(Plain& plain) { return static_cast<Extended&>(plain).a; }  // stops Extended: casts other memory to it

int main() {}
