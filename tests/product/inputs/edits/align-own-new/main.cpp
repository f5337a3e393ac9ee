struct Quad { float a, b, c, d; };  // align Quad 16
int main() { return new Quad == nullptr; }
