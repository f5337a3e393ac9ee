#pragma once

struct alignas(WIDTH) Sample {
  double re, im;
};

Sample mirrored(Sample s);
static_assert(sizeof(GREETING) == 10, "the quoted definition arrived whole");
