#include "go_asm.h"
#include "textflag.h"
#include "target_arm64.h"

// The kernels of 16-bit integers.

#define SQXTN(d, n)           ENCODE(0x0E614800, d, n, 0)
#define SQXTN2(d, n)          ENCODE(0x4E614800, d, n, 0)
#define SMLAL_BY(d, n, m, i)  ENCODE(0x0F402000 | (((i)&3)<<20) | (((i)>>2)<<11), d, n, m)
#define SMLAL2_BY(d, n, m, i) ENCODE(0x4F402000 | (((i)&3)<<20) | (((i)>>2)<<11), d, n, m)

// GAIN leaves the product of the scale and a gain in V24-V25.
#define GAIN(field) \
	FLDPQ (32*const_Scale)(R3), (F24, F25) \
	ADD   $field, R0, R4                   \
	VLD1R (R4), [V31.S4]                   \
	FMUL4(24, 24, 31); FMUL4(25, 25, 31)

TEXT ·peakSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	LDP  Peak_Src(R0), (R1, R2)
	ADD  $Peak_Max, R0
	VLD1 (R0), [V0.S4, V1.S4]

pixel:
	VLD1.P 32(R1), [V2.S4, V3.S4]
	BOTH(FABS4, 2, 2, 0)
	BOTH(FMAX4, 0, 0, 2)
	SUBS   $1, R2
	BNE    pixel
	VST1   [V0.S4, V1.S4], (R0)
	RET

TEXT ·quantiseSIMD(SB), NOSPLIT, $0-8
	MOVD  k+0(FP), R0
	MOVD  Quantise_Dst(R0), R1
	MOVD  Quantise_Src(R0), R2
	MOVD  Quantise_Side(R0), R3
	SHORTS(Quantise_DstRow, R4)
	SHORTS(Quantise_DstColumn, R5)
	ADD   $Quantise_Gain, R0, R6
	VLD1R (R6), [V4.S4]

row:
	MOVD R1, R6
	MOVD Quantise_Side(R0), R7

pixel:
	VLD1.P 32(R2), [V0.S4, V1.S4]
	FMUL4(0, 0, 4); FMUL4(1, 1, 4)
	BOTH(FCVTNS4, 0, 0, 0)
	SQXTN(2, 0); SQXTN2(2, 1)
	VST1.P [V2.H8], (R6)(R5)
	SUBS   $1, R7
	BNE    pixel
	ADD    R4, R1
	SUBS   $1, R3
	BNE    row
	RET

// The row is done backwards, and its last step may overlap the one before.
TEXT ·widenSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	MOVD Widen_Dst(R0), R1
	MOVD Widen_Mean(R0), R2
	LDP  Widen_Src(R0), (R3, R4)

bytes:
	SUBS    $16, R4
	CSEL    LT, ZR, R4, R4
	ADD     R4, R3, R5
	VLD1    (R5), [V0.B16]
	ADD     R4<<1, R2, R5
	VLD1    (R5), [V2.H8, V3.H8]
	VUSHLL2 $const_WidenShift, V0.B16, V1.H8
	VUSHLL  $const_WidenShift, V0.B8, V0.H8
	VSUB    V2.H8, V0.H8, V0.H8
	VSUB    V3.H8, V1.H8, V1.H8
	ADD     R4<<1, R1, R5
	VST1    [V0.H8, V1.H8], (R5)
	BGT     bytes
	RET

#define START(r) MOVW.P 4(R5), r; ADD r<<1, R4, r

#define PRODUCT(p, i) SMLAL_BY(2*p, 12+i, 8+p, i); SMLAL2_BY(2*p+1, 12+i, 8+p, i)
#define PRODUCTS(i)   PRODUCT(0, i); PRODUCT(1, i); PRODUCT(2, i); PRODUCT(3, i)

#define PAIR(a, b) VLD2.P 32(R9), [a, b]

// Four pixels are summed in V0-V7, from four pairs of each in V8-V11, or from one
// near the end of a run. The weights are in V12-V19.
TEXT ·convolveSIMD(SB), NOSPLIT, $0-8
	MOVD  k+0(FP), R0
	TARGET
	GAIN(Convolve_Gain)
	MOVWU Convolve_Gain(R0), R16
	MOVD  Convolve_Src(R0), R4
	LDP   Convolve_Starts(R0), (R5, R6)
	MOVD  Convolve_Pairs(R0), R7
	SHORTS(Convolve_SrcRow, R8)
	SUB   R7<<2, R8

tile:
	START(R10); START(R11); START(R12); START(R13)
	ADD  $WEIGHTS, R3, R9
	MOVD Convolve_Rows(R0), R14
	FOUR(CLEAR)

row:
	SUBS $4, R7, R15
	BLT  rest

pairs:
	PAIR(V12.H8, V13.H8)
	FMOVQ.P 16(R10), F8
	FMOVQ.P 16(R11), F9
	FMOVQ.P 16(R12), F10
	FMOVQ.P 16(R13), F11
	PAIR(V14.H8, V15.H8); PRODUCTS(0); PRODUCTS(1)
	PAIR(V16.H8, V17.H8); PRODUCTS(2); PRODUCTS(3)
	PAIR(V18.H8, V19.H8); PRODUCTS(4); PRODUCTS(5); PRODUCTS(6); PRODUCTS(7)
	SUBS    $4, R15
	BGE     pairs

rest:
	ADDS $4, R15
	BEQ  rowDone

pair:
	PAIR(V12.H8, V13.H8)
	FMOVS.P 4(R10), F8
	FMOVS.P 4(R11), F9
	FMOVS.P 4(R12), F10
	FMOVS.P 4(R13), F11
	PRODUCTS(0); PRODUCTS(1)
	SUBS    $1, R15
	BNE     pair

rowDone:
	ADD  R8, R10; ADD R8, R11; ADD R8, R12; ADD R8, R13
	SUBS $1, R14
	BNE  row
	CBZ  R16, unfinished
	FOUR(TO_FLOAT); FOUR(SCALE); FOUR(ADD_BIAS)
	FINISH(FOUR, 4)

next:
	SUBS $4, R6
	BNE  tile
	RET

unfinished:
	FOUR(STORE_PIXEL)
	ADD $128, R1
	B   next

#define LOAD_ROW(a, b, c, d) \
	MOVD   R9, R10         \
	VLD1.P (R10)(R7), [a]  \
	VLD1.P (R10)(R7), [b]  \
	VLD1.P (R10)(R7), [c]  \
	VLD1   (R10), [d]      \
	ADD    R3, R9

#define EMIT(OP, b, a) OP b, a, V20.H8; VST1.P [V20.H8], (R10)(R2)

// LINE combines the rows a-d and e-h, then spreads the result along the row.
#define LINE(OP, a, b, c, d, e, f, g, h) \
	OP e, a, V16.H8; OP f, b, V17.H8; OP g, c, V18.H8; OP h, d, V19.H8 \
	EMIT(VSUB, V18.H8, V16.H8); EMIT(VADD, V18.H8, V17.H8); EMIT(VSUB, V17.H8, V18.H8); EMIT(VSUB, V19.H8, V17.H8)

TEXT ·spreadSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	MOVD Spread_Dst(R0), R1
	MOVD Spread_Src(R0), R4
	LDP  Spread_Starts(R0), (R5, R6)
	SHORTS(Spread_DstNext, R2)
	SHORTS(Spread_SrcRow, R3)
	SHORTS(Spread_Channels, R7)

tile:
	START(R8)
	MOVD R7, R11

channels:
	MOVD R8, R9
	LOAD_ROW(V0.H8, V1.H8, V2.H8, V3.H8)
	LOAD_ROW(V4.H8, V5.H8, V6.H8, V7.H8)
	LOAD_ROW(V8.H8, V9.H8, V10.H8, V11.H8)
	LOAD_ROW(V12.H8, V13.H8, V14.H8, V15.H8)
	MOVD R1, R10
	LINE(VSUB, V0.H8, V1.H8, V2.H8, V3.H8, V8.H8, V9.H8, V10.H8, V11.H8)
	LINE(VADD, V4.H8, V5.H8, V6.H8, V7.H8, V8.H8, V9.H8, V10.H8, V11.H8)
	LINE(VSUB, V8.H8, V9.H8, V10.H8, V11.H8, V4.H8, V5.H8, V6.H8, V7.H8)
	LINE(VSUB, V4.H8, V5.H8, V6.H8, V7.H8, V12.H8, V13.H8, V14.H8, V15.H8)
	ADD  $16, R8
	ADD  $16, R1
	SUBS $16, R11
	BNE  channels
	SUBS $1, R6
	BNE  tile
	RET

// FOLD leaves a + b + c in upper, and b - c - d in lower.
#define FOLD(upper, lower, a, b, c, d) \
	BOTH(FADD4, upper, a, b); BOTH(FADD4, upper, upper, c); BOTH(FSUB4, lower, b, c); BOTH(FSUB4, lower, lower, d)

#define FOLD_COLUMN(x) \
	MOVD   R9, R10                     \
	VLD1.P (R10)(R8), [V16.S4, V17.S4] \
	VLD1.P (R10)(R8), [V18.S4, V19.S4] \
	VLD1.P (R10)(R8), [V20.S4, V21.S4] \
	VLD1   (R10), [V22.S4, V23.S4]     \
	ADD    R7, R9                      \
	TO_FLOAT(16); TO_FLOAT(18); TO_FLOAT(20); TO_FLOAT(22) \
	FOLD(2*x, 8+2*x, 16, 18, 20, 22)

// The places of a tile's pixels are in R11-R14.
#define PLACES(MOVE, base, x) \
	ADD R11<<5, base, R9; MOVE(x, 9, NEXT); ADD R12<<5, base, R9; MOVE(x+2, 9, NEXT) \
	ADD R13<<5, base, R9; MOVE(x+4, 9, NEXT); ADD R14<<5, base, R9; MOVE(x+6, 9, NEXT)

TEXT ·collectSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	TARGET
	GAIN(Collect_Gain)
	MOVD Collect_Src(R0), R4
	LDP  Collect_Places(R0), (R5, R6)
	VECTORS(Collect_SrcNext, R7)
	LSL  $2, R7, R8

tile:
	MOVD    R4, R9
	FOLD_COLUMN(0); FOLD_COLUMN(1); FOLD_COLUMN(2); FOLD_COLUMN(3)
	FOLD(0, 2, 0, 2, 4, 6)
	FOLD(4, 6, 8, 10, 12, 14)
	FOUR(SCALE); FOUR(ADD_BIAS)
	LDPSW.P 8(R5), (R11, R12)
	LDPSW.P 8(R5), (R13, R14)
	CBZ     R2, store
	PLACES(LOAD, R2, 12); FOUR(ADD_RESIDUAL)

store:
	ACTIVATE(FOUR)
	PLACES(STORE, R1, 0)
	ADD  $32, R4
	SUBS $1, R6
	BNE  tile
	RET
