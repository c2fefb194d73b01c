#include "go_asm.h"
#include "textflag.h"
#include "target_arm64.h"

// The kernels of float32.

#define PIXEL(p, c, w) FMLA_BY(2*p, w, 12+2*p+(c>>2), c&3); FMLA_BY(2*p+1, w+1, 12+2*p+(c>>2), c&3)
#define CHANNEL(c, w)  PIXEL(0, c, w); PIXEL(1, c, w); PIXEL(2, c, w); PIXEL(3, c, w); PIXEL(4, c, w); PIXEL(5, c, w)

#define FETCH(c, w)   LOAD_AT(w, 9, 2*c)
#define FROM_BIAS(x)  COPY(x, 26)
#define LOAD_INPUT(x) LOAD_AT(x+12, 8, x)

// Six pixels are summed in V0-V11, from a plane of their input in V12-V23. The
// weights take turns in V24-V25 and V26-V27.
TEXT ·pointwiseSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	TARGET
	MOVD Pointwise_Src(R0), R4
	MOVD Pointwise_Tiles(R0), R5
	VECTORS(Pointwise_SrcNext, R6)

tile:
	VLD1 (R3), [V26.S4, V27.S4]
	MOVD R4, R8
	ADD  $WEIGHTS, R3, R9
	MOVD Pointwise_Planes(R0), R7
	SIX(FROM_BIAS)

plane:
	FETCH(0, 24); SIX(LOAD_INPUT)
	FETCH(1, 26); CHANNEL(0, 24); FETCH(2, 24); CHANNEL(1, 26); FETCH(3, 26); CHANNEL(2, 24); FETCH(4, 24); CHANNEL(3, 26)
	FETCH(5, 26); CHANNEL(4, 24); FETCH(6, 24); CHANNEL(5, 26); FETCH(7, 26); CHANNEL(6, 24); CHANNEL(7, 26)
	ADD  $256, R9
	ADD  R6, R8
	SUBS $1, R7
	BNE  plane
	FINISH(SIX, 6)
	ADD  $192, R4
	SUBS $1, R5
	BNE  tile
	RET

// FILTER loads column x of the filter, which stays in V0-V17, from R10, and moves
// that on by R12, the step between columns. The bias stays in V18-V19.
#define FILTER(x) MOVD R10, R11; LOAD(2*x, 11, 13); LOAD(6+2*x, 11, 13); LOAD(12+2*x, 11, 13); ADD R12, R10

// ROWS leaves Dst in R1, Below in R4, Rows in R5, Above in R7, Src in R8 and the
// bytes of a row in R14, and loads the filter.
#define ROWS \
	MOVD $96, R13                  \
	FILTER(0); FILTER(1); FILTER(2) \
	VLD1 (R3), [V18.S4, V19.S4]    \
	MOVD Depthwise_Dst(R0), R1     \
	MOVD Depthwise_Below(R0), R4   \
	MOVD Depthwise_Rows(R0), R5    \
	MOVD Depthwise_Above(R0), R7   \
	MOVD Depthwise_Src(R0), R8     \
	VECTORS(Depthwise_Width, R14)

// BELOW leaves the row below R8 in R9.
#define BELOW ADD R14, R8, R9; CMP $1, R5; CSEL EQ, R4, R9, R9

#define COLUMN LOAD(20, 7, 12); LOAD(22, 8, 12); LOAD(24, 9, 12)

// WEIGH adds row y of a column of input, times column x of the filter.
#define WEIGH(sum, x, y) BOTH(FMLA4, sum, 20+2*y, 6*y+2*x)

#define WEIGH2(a, xa, b, xb) \
	WEIGH(a, xa, 0); WEIGH(b, xb, 0); WEIGH(a, xa, 1); WEIGH(b, xb, 1); WEIGH(a, xa, 2); WEIGH(b, xb, 2)

// ADVANCE loads a column, which completes the pixel to its left, continues its own
// and begins the next.
#define ADVANCE(left, own, next) \
	COLUMN                                                \
	COPY(next, 18)                                        \
	WEIGH(left, 2, 0); WEIGH(own, 1, 0); WEIGH(next, 0, 0) \
	WEIGH(left, 2, 1); WEIGH(own, 1, 1); WEIGH(next, 0, 1) \
	WEIGH(left, 2, 2); WEIGH(own, 1, 2); WEIGH(next, 0, 2) \
	STORE(left, 1, NEXT)

#define RELOAD(x) LOAD_AT(x, 1, x)

// ACTIVATE_ROWS goes over a Depthwise's result again, up to R1. Done at once, the
// activation would wait for each sum, and find no register free.
#define ACTIVATE_ROWS \
	MOVBU Depthwise_Activated(R0), R2 \
	CBZ   R2, done                    \
	MOVD  R1, R4                      \
	MOVD  Depthwise_Dst(R0), R1       \
	CONSTANTS                         \
again:                                \
	SIX(RELOAD); ACTIVATE(SIX); SIX(STORE_PIXEL) \
	ADD   $192, R1                    \
	CMP   R4, R1                      \
	BLO   again                       \
done:

// Three sums take turns in V26, V28 and V30.
TEXT ·depthwiseSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	MOVD Depthwise_Params(R0), R3
	ADD  $WEIGHTS, R3, R10
	MOVD $32, R12
	ROWS

row:
	MOVD Depthwise_Width(R0), R6
	MOVD R8, R2
	BELOW
	COLUMN
	COPY(28, 18); COPY(30, 18)
	WEIGH2(28, 1, 30, 0)

columns:
	SUBS $1, R6
	BEQ  last
	ADVANCE(28, 30, 26)
	SUBS $1, R6
	BEQ  lastIn30
	ADVANCE(30, 26, 28)
	SUBS $1, R6
	BEQ  lastIn26
	ADVANCE(26, 28, 30)
	B    columns

lastIn26:
	COPY(30, 26)

lastIn30:
	COPY(28, 30)

last:
	STORE(28, 1, NEXT)
	MOVD R2, R7
	SUBS $1, R5
	BNE  row
	ACTIVATE_ROWS
	RET

// Of two columns, the second completes a pixel (V26) and begins the next (V28).
// Phase one is the mirror image of phase zero, so it goes backwards: R15 and R16
// are where a row of Src and of Dst begins.
TEXT ·stridedSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	MOVD Depthwise_Params(R0), R3
	MOVD Depthwise_Phase(R0), R2
	ADD  $WEIGHTS, R3, R10
	ADD  R2<<6, R10
	MOVD $32, R12
	SUB  R2<<6, R12
	ROWS
	SUB  $32, R14, R15
	SUB  R14>>1, R15, R16
	MUL  R2, R15
	MUL  R2, R16

row:
	MOVD Depthwise_Width(R0), R6
	BELOW
	MOVD R9, R2
	ADD  R15, R7; ADD R15, R8; ADD R15, R9
	ADD  R16, R1, R10
	COPY(28, 18)

pixel:
	COLUMN
	COPY(26, 28); COPY(28, 18)
	WEIGH(26, 1, 0); LOAD(20, 7, 12); WEIGH(26, 1, 1); LOAD(22, 8, 12); WEIGH(26, 1, 2); LOAD(24, 9, 12)
	WEIGH2(26, 2, 28, 0)
	STORE(26, 10, 12)
	SUBS $2, R6
	BNE  pixel
	ADD  R14>>1, R1
	MOVD R2, R7
	ADD  R14, R2, R8
	SUBS $1, R5
	BNE  row
	ACTIVATE_ROWS
	RET

#define NEXT_COLUMN(x)     LOAD(x+12, 13, 7)
#define ADD_PRODUCT(x)     BOTH(FMLA4, x, x+12, 24)
#define KEEP_FIRST(x)      COPY(x, x+12)
#define KEEP_LARGER(x)     BOTH(FMAX4, x, x, x+12)
#define COLUMN_RESIDUAL(x) LOAD(x+12, 13, 15)
#define STORE_COLUMN(x)    STORE(x, 13, 15)

// TAP loads the next tap's pixels, and leaves its weight's index in R14.
#define TAP LDPSW.P 8(R11), (R13, R14); ADD R13<<5, R9, R13; FOUR(NEXT_COLUMN)

// Four columns at a time are in V0-V7. R9 is their place in Src, and R10 their
// offset in Dst and Residual. For the last few of a row, R7 and R15, the steps
// between columns, are zero, so that all four are the same.
TEXT ·windowSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	TARGET
	MOVD Window_Src(R0), R4
	MOVD Window_Weights(R0), R3
	MOVD Window_Rows(R0), R5
	MOVD ZR, R6
	VECTORS(Window_SrcColumn, R16)
	VECTORS(Window_DstColumn, R17)

row:
	MOVD Window_Columns(R0), R8
	MOVD R4, R9
	MOVD R6, R10

columns:
	CMP  $4, R8
	CSEL GE, R16, ZR, R7
	CSEL GE, R17, ZR, R15
	LDP  Window_Taps(R0), (R11, R12)
	CBZ  R3, maximum
	FOUR(FROM_BIAS)
	CBZ  R12, finish

sum:
	TAP
	ADD  R14<<5, R3, R14
	VLD1 (R14), [V24.S4, V25.S4]
	FOUR(ADD_PRODUCT)
	SUBS $1, R12
	BNE  sum

finish:
	CBZ R2, store
	ADD R10, R2, R13
	FOUR(COLUMN_RESIDUAL); FOUR(ADD_RESIDUAL)

store:
	ACTIVATE(FOUR)
	ADD   R10, R1, R13
	FOUR(STORE_COLUMN)
	MOVD  $4, R13
	CMP   R13, R8
	CSINC GE, R13, ZR, R13
	MADD  R13, R9, R16, R9
	MADD  R13, R10, R17, R10
	SUBS  R13, R8
	BNE   columns
	VECTORS(Window_SrcRow, R13)
	ADD   R13, R4
	VECTORS(Window_DstRow, R13)
	ADD   R13, R6
	SUBS  $1, R5
	BNE   row
	RET

maximum:
	TAP
	FOUR(KEEP_FIRST)

larger:
	SUBS $1, R12
	BEQ  finish
	TAP
	FOUR(KEEP_LARGER)
	B    larger
