// flags: -Xcompiler -Wall,-fpack-struct=2
struct Gapped { char tag; int value; };  // expect: layout-mismatch
struct Dense { short a, b; };
__global__ void use(Gapped, Dense) {}
