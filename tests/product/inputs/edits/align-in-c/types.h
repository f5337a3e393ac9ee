#ifndef TYPES_H
#define TYPES_H

/* A sample of the signal,
   or of its spectrum. */
typedef struct cplx_s { float re, im; } cplx;  // align cplx_s 8

#ifdef SINGLE
#define scalar float
#else
#define scalar double
#endif
typedef struct { scalar re, im; } twiddle;  // align twiddle 16

typedef struct { float a, b; } packet;  // align packet 8
typedef struct { float a, b; } record;  // align record 8

static inline float real_part(cplx z) { return z.re; }

#ifdef __cplusplus
extern "C" {
#endif
float power(const cplx* z);
cplx* make_signal(int count);
void transform(cplx* signal, const twiddle* factors);
float first_of(const record* each);  // stops record: shares it with other languages
#ifdef __cplusplus
}
#endif

#endif
