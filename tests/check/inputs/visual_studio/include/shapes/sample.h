#pragma once
struct __declspec(align(16)) Sample { double re, im; };
void play(Sample s);
