#include <absent_toolkit.h>

#include "../types.h"

struct Record { int step; Recorded state; };  // stops Recorded: not among those that were read
