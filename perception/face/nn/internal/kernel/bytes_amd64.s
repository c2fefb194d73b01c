#include "go_asm.h"
#include "textflag.h"
#include "target_amd64.h"

// The kernels of 8-bit integers, in AVX2 and AVX-VNNI.

#define SPLAT(bits, x, y) MOVL $(bits), AX; VMOVD AX, x; VPBROADCASTD x, y

#define LARGER(at, peak) VPAND (at)(AX), Y15, Y4; VPMAXSD Y4, peak, peak

// MERGE leaves in a the larger of the two ways to interleave a and b.
#define MERGE(LOW, HIGH, a, b) LOW b, a, Y4; HIGH b, a, a; VPMAXSD Y4, a, a

#define ROUND(at, gain, x) VMULPS (at)(AX), gain, x; VCVTPS2DQ x, x

// Four pixels' peaks, and then their gains, are in Y0-Y3.
TEXT ·narrowSIMD(SB), NOSPLIT, $0-8
	MOVQ         k+0(FP), DI
	MOVQ         Narrow_Dst(DI), R8
	MOVQ         Narrow_DstNext(DI), R9
	MOVQ         Narrow_Steps(DI), R10
	MOVQ         Narrow_Src(DI), SI
	VECTORS(Narrow_SrcNext, R11)
	MOVQ         Narrow_Tiles(DI), CX
	SPLAT(0x7fffffff, X15, Y15)
	SPLAT(const_leastPeak, X14, Y14)
	VPBROADCASTB Narrow_Limit(DI), Y13
	VPBROADCASTD Narrow_Limit(DI), Y12
	VCVTDQ2PS    Y12, Y12
	MOVQ         $0x0703060205010400, AX // undoes the order in which packing leaves the halves
	VMOVQ        AX, X11
	VPMOVZXBD    X11, Y11

tile:
	VMOVAPS Y14, Y0; VMOVAPS Y14, Y1; VMOVAPS Y14, Y2; VMOVAPS Y14, Y3
	MOVQ    SI, AX
	MOVQ    Narrow_Planes(DI), DX

peak:
	LARGER(0, Y0); LARGER(32, Y1); LARGER(64, Y2); LARGER(96, Y3)
	ADDQ       R11, AX
	DECQ       DX
	JNZ        peak
	MERGE(VPUNPCKLDQ, VPUNPCKHDQ, Y0, Y1)
	MERGE(VPUNPCKLDQ, VPUNPCKHDQ, Y2, Y3)
	MERGE(VPUNPCKLQDQ, VPUNPCKHQDQ, Y0, Y2)
	VPERM2I128 $1, Y0, Y0, Y1
	VPMAXSD    Y1, Y0, Y0
	VDIVPS     Y0, Y12, Y3
	VDIVPS     X12, X0, X0
	VMOVUPS    X0, (R10)
	VPSHUFD    $0x00, Y3, Y0
	VPSHUFD    $0x55, Y3, Y1
	VPSHUFD    $0xaa, Y3, Y2
	VPSHUFD    $0xff, Y3, Y3
	MOVQ       SI, AX
	MOVQ       R8, BX
	MOVQ       Narrow_Planes(DI), DX

round:
	ROUND(0, Y0, Y4); ROUND(32, Y1, Y5); ROUND(64, Y2, Y6); ROUND(96, Y3, Y7)
	VPACKSSDW Y5, Y4, Y4
	VPACKSSDW Y7, Y6, Y6
	VPACKSSWB Y6, Y4, Y4
	VPERMD    Y4, Y11, Y4
	VPADDB    Y13, Y4, Y4
	VMOVDQU   Y4, (BX)
	ADDQ      R11, AX
	LEAQ      (BX)(R9*8), BX
	DECQ      DX
	JNZ       round
	ADDQ      $128, SI
	ADDQ      $32, R8
	ADDQ      $16, R10
	DECQ      CX
	JNZ       tile
	VZEROUPPER
	RET

// BEGIN leaves on the stack what each sum starts from, to undo the inputs' offset.
#define BEGIN \
	TARGET                          \
	BYTES                           \
	VPXOR        Y15, Y15, Y15      \
	VPBROADCASTD Dot_Limit(DI), Y0  \
	VPSUBD       Y0, Y15, Y0        \
	VPMULLD      WEIGHTS(BX), Y0, Y0 \
	VMOVDQU      Y0, start-32(SP)

#define TILE \
	MOVQ SI, AX               \
	LEAQ (WEIGHTS+32)(BX), DX \
	MOVQ Dot_Planes(DI), R13  \
	SIX(start-32(SP), Y0, Y1, Y2, Y3, Y4, Y5)

#define SCALED(p, x) VCVTDQ2PS x, x; VBROADCASTSS (4*p)(R14), Y14; VMULPS Y14, x, x; VFMADD213PS Y13, Y12, x

#define FINISH \
	VMOVUPS SCALE(BX), Y12 \
	VMOVUPS BIAS(BX), Y13  \
	SCALED(0, Y0); SCALED(1, Y1); SCALED(2, Y2); SCALED(3, Y3); SCALED(4, Y4); SCALED(5, Y5) \
	TESTQ   $1, R9         \
	JNZ     store          \
	LEAQ    (R8)(R9*1), AX \
	ADD6(AX, Y0, Y1, Y2, Y3, Y4, Y5) \
store:                     \
	VMOVUPS BEND(BX), Y12  \
	STORE6(R8, Y0, Y1, Y2, Y3, Y4, Y5) \
	ADDQ    $192, R8       \
	ADDQ    $48, SI        \
	ADDQ    $24, R14       \
	DECQ    CX

// SHORT adds four products in each 16 bits, and widens them by the ones in Y11.
#define SHORT(p, sum) \
	VPBROADCASTD (8*p)(AX), Y6   \
	VPBROADCASTD (8*p+4)(AX), Y7 \
	VPMADDUBSW   Y12, Y6, Y6     \
	VPMADDUBSW   Y13, Y7, Y7     \
	VPADDW       Y7, Y6, Y6      \
	VPMADDWD     Y11, Y6, Y6     \
	VPADDD       Y6, sum, sum

// Six pixels are summed in Y0-Y5.
TEXT ·dotSIMD(SB), NOSPLIT, $32-8
	MOVQ k+0(FP), DI
	BEGIN
	SPLAT(0x00010001, X11, Y11)

tile:
	TILE
	PCALIGN $32

plane:
	VMOVDQU (DX), Y12
	VMOVDQU 32(DX), Y13
	SHORT(0, Y0); SHORT(1, Y1); SHORT(2, Y2); SHORT(3, Y3); SHORT(4, Y4); SHORT(5, Y5)
	ADDQ    R11, AX
	ADDQ    $64, DX
	DECQ    R13
	JNZ     plane
	FINISH
	JNZ     tile
	VZEROUPPER
	RET

// The assembler knows only AVX-512's encoding of VPDPBUSD. This is the other,
// VEX.256.66.0F38.W0 50 /r, for the inputs in Y14 and weights in Y8 or above.
#define DPBUSD(sum, weights) \
	BYTE $0xc4; BYTE $(0xc2-((sum)>>3)*0x80); BYTE $0x0d; BYTE $0x50; BYTE $(0xc0+((sum)&7)*8+((weights)&7))

#define QUADS(p) VPBROADCASTD (8*p)(AX), Y14; DPBUSD(p, 12); VPBROADCASTD (8*p+4)(AX), Y14; DPBUSD(6+p, 13)

// Each pixel's second quads have sums of their own, in Y6-Y11, to hide the latency.
TEXT ·dotVNNI(SB), NOSPLIT, $32-8
	MOVQ k+0(FP), DI
	BEGIN

tile:
	TILE
	SIX(Y15, Y6, Y7, Y8, Y9, Y10, Y11)
	PCALIGN $32

plane:
	VMOVDQU (DX), Y12
	VMOVDQU 32(DX), Y13
	QUADS(0); QUADS(1); QUADS(2); QUADS(3); QUADS(4); QUADS(5)
	ADDQ    R11, AX
	ADDQ    $64, DX
	DECQ    R13
	JNZ     plane
	VPADDD  Y6, Y0, Y0; VPADDD Y7, Y1, Y1; VPADDD Y8, Y2, Y2; VPADDD Y9, Y3, Y3; VPADDD Y10, Y4, Y4; VPADDD Y11, Y5, Y5
	FINISH
	JNZ     tile
	VZEROUPPER
	RET
