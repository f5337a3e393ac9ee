// All that the collector may ask of driver R535.
extern "C" int cuDriverGetVersion(int* version) {
  *version = 12020;
  return 0;
}
