struct alignas(ALIGNMENT) Block {
  char bytes[ALIGNMENT];
};

#if defined(BY_VALUE)
char first(Block block) { return block.bytes[0]; }
#else
char first(const Block& block) { return block.bytes[0]; }
#endif
