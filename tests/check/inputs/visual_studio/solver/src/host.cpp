#include "Shapes\SAMPLE.H"
