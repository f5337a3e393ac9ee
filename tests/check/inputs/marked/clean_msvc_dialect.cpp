// flags: --target=x86_64-pc-windows-msvc -fms-compatibility-version=19.29 -std=c++17
// What MSVC and its library accept by default.
#include <stdio.h>

#include <utility>
#include <vector>

// The preprocessor drops the comma before an empty __VA_ARGS__, also through a second macro.
void say(const char*, ...);
#define WARN(text, ...) say(text, __VA_ARGS__)
#define FAIL(text, ...) WARN(text, __VA_ARGS__)
void complain() {
  WARN("one");
  FAIL("two");
}

// The secure functions take the size from an array.
void describe(int code) {
  char text[64];
  strcpy_s(text, "a");
  strcat_s(text, "b");
  sprintf_s(text, "%d", code);
  strerror_s(text, code);
  _itoa_s(code, text, 10);
}

// The library includes these headers by the way.
double root(double x) { return std::max(sqrt(x), DBL_EPSILON) + abs(INT_MAX) + strlen("a"); }

// The body of a template that nothing uses is not read.
struct Pair {
  float x, y;
};
template <class F>
float third(const Pair& pair, F f) {
  return f(pair.z);
}

// Neither `typename` nor `this->` is needed.
template <class T>
struct Stack : std::vector<T> {
  T top() {
    std::vector<T>::iterator last = end();
    return last[-1];
  }
};
int peek(Stack<int>& stack) { return stack.top(); }
