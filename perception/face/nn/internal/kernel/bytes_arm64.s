#include "go_asm.h"
#include "textflag.h"
#include "target_arm64.h"

// The kernels of 8-bit integers.

#define UZP1H(d, n, m)      ENCODE(0x4E401800, d, n, m)
#define UZP1B(d, n, m)      ENCODE(0x4E001800, d, n, m)
#define SMULL(d, n, m)      ENCODE(0x0E20C000, d, n, m)
#define SMULL2(d, n, m)     ENCODE(0x4E20C000, d, n, m)
#define SMLAL(d, n, m)      ENCODE(0x0E208000, d, n, m)
#define SMLAL2(d, n, m)     ENCODE(0x4E208000, d, n, m)
#define SADALP(d, n, m)     ENCODE(0x4E606800, d, n, 0)
#define ADDP4(d, n, m)      ENCODE(0x4EA0BC00, d, n, m)
#define SDOT_BY(d, n, m, i) BY(0x4F80E000, d, n, m, i)

#define PIXELS VLD1.P 64(R8), [V12.S4, V13.S4, V14.S4, V15.S4]; VLD1.P (R8)(R6), [V16.S4, V17.S4, V18.S4, V19.S4]

#define MAGNITUDE(x)   BOTH(FABS4, x+12, x+12, 0)
#define KEEP_LARGER(x) BOTH(FMAX4, x, x, x+12)
#define JOIN(x)        FMAX4(x, x, x+1)
#define AMPLIFY(x)     FMUL_BY(x, x+12, 29, x/2); FMUL_BY(x+1, x+13, 29, x/2)
#define ROUND(x)       BOTH(FCVTNS4, x, x, 0)
#define TO_SHORTS(x)   UZP1H(x, x, x+1)

// Four pixels' peaks are in V0-V7, and then their gains in V29.
TEXT ·narrowSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	MOVD Narrow_Dst(R0), R1
	MOVD Narrow_DstNext(R0), R2
	LSL  $3, R2
	MOVD Narrow_Steps(R0), R3
	MOVD Narrow_Src(R0), R4
	MOVD Narrow_Tiles(R0), R5
	VECTORS(Narrow_SrcNext, R6)
	SUB  $64, R6
	MOVW Narrow_Limit(R0), R7
	VDUP R7, V30.S4
	SCVTF4(30, 30, 0)
	MOVW $const_leastPeak, R7
	VDUP R7, V31.S4

tile:
	FOUR(CLEAR)
	MOVD R4, R8
	MOVD Narrow_Planes(R0), R7

peak:
	PIXELS
	FOUR(MAGNITUDE); FOUR(KEEP_LARGER)
	SUBS   $1, R7
	BNE    peak
	FOUR(JOIN)
	FMAXP4(0, 0, 2); FMAXP4(4, 4, 6); FMAXP4(0, 0, 4); FMAX4(0, 0, 31)
	FDIV4(29, 30, 0); FDIV4(28, 0, 30)
	MOVD   R4, R8
	MOVD   R1, R9
	MOVD   Narrow_Planes(R0), R7

round:
	PIXELS
	FOUR(AMPLIFY); FOUR(ROUND); FOUR(TO_SHORTS)
	UZP1B(8, 0, 2); UZP1B(9, 4, 6)
	STORE(8, 9, 2)
	SUBS   $1, R7
	BNE    round
	VST1.P [V28.S4], 16(R3)
	ADD    $128, R4
	ADD    $32, R1
	SUBS   $1, R5
	BNE    tile
	RET

// BYTES leaves Src in R4, Tiles in R5, Steps in R10, and in R6 the way to the next
// plane once so many bytes are read.
#define BYTES(read) \
	MOVD Dot_Src(R0), R4     \
	MOVD Dot_Tiles(R0), R5   \
	MOVD Dot_Steps(R0), R10  \
	MOVD Dot_SrcNext(R0), R6 \
	LSL  $3, R6              \
	SUB  $read, R6

#define TILE MOVD R4, R8; ADD $(WEIGHTS+32), R3, R9; MOVD Dot_Planes(R0), R7

// STEP multiplies by the pixel's step, from V20-V21.
#define STEP(x) FMUL_BY(x, x, 20+x/8, (x/2)&3); FMUL_BY(x+1, x+1, 20+x/8, (x/2)&3)

#define SCALED(EACH) FLDPQ (32*const_Scale)(R3), (F24, F25); EACH(TO_FLOAT); EACH(STEP); EACH(SCALE); EACH(ADD_BIAS)

// OPERANDS loads a plane's weights into V12-V15, and into V16-V21 the two quads of
// each of three pixels, four times over.
#define OPERANDS \
	VLD1.P  64(R9), [V12.B16, V13.B16, V14.B16, V15.B16] \
	VLD2R.P 8(R8), [V16.S4, V17.S4]                      \
	VLD2R.P 8(R8), [V18.S4, V19.S4]                      \
	VLD2R.P (R8)(R6), [V20.S4, V21.S4]

// Two products fit 16 bits, since no input is -128.
#define PRODUCTS(t, x) \
	SMULL(t, 12, x); SMULL2(t+1, 12, x); SMULL(t+2, 13, x); SMULL2(t+3, 13, x) \
	SMLAL(t, 14, x+1); SMLAL2(t+1, 14, x+1); SMLAL(t+2, 15, x+1); SMLAL2(t+3, 15, x+1)

#define WIDEN(sum, t) BOTH(SADALP, sum, t, 0); BOTH(SADALP, sum+2, t+2, 0)
#define GATHER(x)     ADDP4(x, 2*x, 2*x+1); ADDP4(x+1, 2*x+2, 2*x+3)

// This does half a tile at a time, for each channel's sum is in two parts: a pixel
// takes four of V0-V11. Its products pass through V22-V25 or V26-V29.
TEXT ·dotSIMD(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	TARGET
	BYTES(16)
	LSL  $1, R5

tile:
	TILE
	OPERANDS
	SIX(CLEAR)
	B multiply

plane:
	OPERANDS
	WIDEN(8, 22)

multiply:
	PRODUCTS(22, 16); PRODUCTS(26, 18); WIDEN(0, 22); PRODUCTS(22, 20); WIDEN(4, 26)
	SUBS  $1, R7
	BNE   plane
	WIDEN(8, 22)
	FMOVQ (R10), F20
	CONSTANTS
	THREE(GATHER)
	SCALED(THREE)
	FINISH(THREE, 3)
	ADD   $24, R4
	ADD   $12, R10
	SUBS  $1, R5
	BNE   tile
	RET

// QUADS adds quad q of the two pixels in register 12+i, times the weights in w.
#define QUADS(i, q, w) \
	SDOT_BY(4*i, w, 12+i, q); SDOT_BY(4*i+1, w+1, 12+i, q); SDOT_BY(4*i+2, w, 12+i, q+2); SDOT_BY(4*i+3, w+1, 12+i, q+2)

// Six pixels are summed in V0-V11, from a plane of their input in V12-V14. Each
// register is loaded for the next plane as soon as it is free.
TEXT ·dotSDOT(SB), NOSPLIT, $0-8
	MOVD k+0(FP), R0
	TARGET
	BYTES(0)

tile:
	TILE
	VLD1 (R8), [V12.B16, V13.B16, V14.B16]
	LOAD(16, 9, NEXT)
	SIX(CLEAR)
	B    first

plane:
	ADD R6, R8
	LOAD(16, 9, NEXT)
	QUADS(0, 1, 18); FMOVQ (R8), F12
	QUADS(1, 1, 18); FMOVQ 16(R8), F13
	QUADS(2, 1, 18); FMOVQ 32(R8), F14

first:
	LOAD(18, 9, NEXT)
	QUADS(0, 0, 16); QUADS(1, 0, 16); QUADS(2, 0, 16)
	SUBS    $1, R7
	BNE     plane
	FMOVQ.P 16(R10), F20
	FMOVD.P 8(R10), F21
	QUADS(0, 1, 18); QUADS(1, 1, 18); QUADS(2, 1, 18)
	SCALED(SIX)
	FINISH(SIX, 6)
	ADD     $48, R4
	SUBS    $1, R5
	BNE     tile
	RET
