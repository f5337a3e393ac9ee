// flags: -std=c++20 --target=x86_64-pc-windows-msvc
struct Empty {};
struct Other {};
struct Stateless { [[no_unique_address]] Empty policy; int count; };  // expect: layout-mismatch
struct Base { Base() = default; Base(int) {} double weight; private: char kind; };
struct Derived : Base { char flag; };  // expect: layout-mismatch
struct Plain { double weight; char kind; };
struct FromPlain : Plain { char flag; };
struct __declspec(empty_bases) Folded : Empty, Other { int count; };
struct Scalars { long a; wchar_t b; long double c; char d : 3; int e : 5; };
struct HostOnly : Empty, Other { int count; };

__global__ void use(Stateless, const Derived*, FromPlain, Folded, Scalars) {}
