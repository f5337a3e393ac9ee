struct Record { int id; double value; int group; };  // reorder-fields Record 8
__global__ void bump(Record* all) { all[threadIdx.x].value += 1; }  // stops Record: no file has a main
