// Throughout, DI points at the arguments. A Vector is 32 bytes.

#define BIAS    (32*const_Bias)
#define BEND    (32*const_Bend)
#define SCALE   (32*const_Scale)
#define WEIGHTS (32*const_Weights)

#define VECTORS(field, r) MOVQ field(DI), r; SHLQ $5, r
#define SHORTS(field, r)  MOVQ field(DI), r; SHLQ $1, r

// TARGET leaves Dst in R8, Params in BX, and in R9 the way from Dst to Residual,
// which is odd if there is none.
#define TARGET \
	MOVQ    Target_Dst(DI), R8      \
	MOVQ    Target_Params(DI), BX   \
	MOVQ    Target_Residual(DI), R9 \
	LEAQ    1(R8), AX               \
	TESTQ   R9, R9                  \
	CMOVQEQ AX, R9                  \
	SUBQ    R8, R9

// ACTIVATE adds bend * min(x, 0), with zero in Y15. The integer minimum gives
// the same answer as the floating one and leaves the multipliers free.
#define ACTIVATE(x, bend) VPMINSD Y15, x, Y14; VFMADD231PS bend, Y14, x

#define STORE(x, bend, to) ACTIVATE(x, bend); VMOVUPS x, to

#define SIX(from, a, b, c, d, e, f) \
	VMOVUPS from, a; VMOVAPS a, b; VMOVAPS a, c; VMOVAPS a, d; VMOVAPS a, e; VMOVAPS a, f

#define ADD4(r, a, b, c, d) \
	VADDPS (r), a, a; VADDPS 32(r), b, b; VADDPS 64(r), c, c; VADDPS 96(r), d, d

#define ADD6(r, a, b, c, d, e, f) ADD4(r, a, b, c, d); VADDPS 128(r), e, e; VADDPS 160(r), f, f

#define STORE4(r, a, b, c, d) \
	STORE(a, Y12, (r)); STORE(b, Y12, 32(r)); STORE(c, Y12, 64(r)); STORE(d, Y12, 96(r))

#define STORE6(r, a, b, c, d, e, f) STORE4(r, a, b, c, d); STORE(e, Y12, 128(r)); STORE(f, Y12, 160(r))

// ROWS leaves a Depthwise's Params in BX, Dst in R8, Above in R9, Src in R10, Rows
// in CX, the bytes of a row in DX and Activated in SI.
#define ROWS \
	MOVQ    Depthwise_Params(DI), BX    \
	MOVQ    Depthwise_Dst(DI), R8       \
	MOVQ    Depthwise_Above(DI), R9     \
	MOVQ    Depthwise_Src(DI), R10      \
	MOVQ    Depthwise_Rows(DI), CX      \
	MOVBLZX Depthwise_Activated(DI), SI \
	VECTORS(Depthwise_Width, DX)

// BELOW leaves the row below R10 in R11.
#define BELOW LEAQ (R10)(DX*1), R11; CMPQ CX, $1; CMOVQEQ Depthwise_Below(DI), R11

// BYTES leaves a Dot's Src in SI, the bytes to its next plane in R11, Steps in R14
// and Tiles in CX.
#define BYTES \
	MOVQ Dot_Src(DI), SI      \
	MOVQ Dot_SrcNext(DI), R11 \
	SHLQ $3, R11              \
	MOVQ Dot_Steps(DI), R14   \
	MOVQ Dot_Tiles(DI), CX

// START leaves in r the place, in the integers at AX, that entry i of the Starts at SI gives.
#define START(i, r) MOVLQSX (4*i)(SI), r; LEAQ (AX)(r*2), r
