#ifdef SINGLE
typedef float real;
#define CHANNELS 3
#else
typedef double real;
#define CHANNELS 4
#endif
struct Precise { real a, b; };  // align Precise 16
struct Colour { float channels[CHANNELS]; };  // align Colour 16

struct Branched {  // align Branched 16
#ifdef SINGLE
  float re, im;
#else
  double re, im;
#endif
};

#ifdef INTERVALS
struct Interval { float low, high; };
typedef Interval number;  // stops Bounded: in code that this build leaves out
#else
typedef double number;
#endif
struct Bounded { number a, b; };  // align Bounded 16

struct Traced {  // align Traced 8
  float a, b;
#ifdef TRACE
  int origin;
#endif
};
#ifdef TRACE
struct Trace { char kind; Traced last; };
#endif

struct Logged { float a, b; };  // align Logged 8
struct Log {
#ifdef STAMPED
  int stamp;  // stops Logged: in code that this build leaves out
#endif
  Logged entry;
};

struct Wide { double a, b; };  // align Wide 16
struct Matrix { Wide cells[9]; };
struct Narrow { float a, b; };
#ifdef SINGLE
#define Chosen Narrow
#else
#define Chosen Wide
#endif
extern Wide declared_and_never_used;

#define API __attribute__((visibility("default")))
struct API Visible { float a, b; };  // align Visible 8

static_assert(sizeof(Precise) == 2 * sizeof(real) && sizeof(Colour) == CHANNELS * sizeof(float));
int main() {}
