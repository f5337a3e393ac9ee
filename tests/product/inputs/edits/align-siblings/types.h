struct Pixel { float r, g, b, a; };  // align Pixel 16
struct Sample { float a, b; };  // align Sample 8
