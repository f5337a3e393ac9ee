struct Eight { float v[8]; };  // align Eight 32  // stops Eight: 'new' and std::vector align to 16 at most
int main() { delete new Eight; }
