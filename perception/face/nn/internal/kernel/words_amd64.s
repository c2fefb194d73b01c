#include "go_asm.h"
#include "textflag.h"
#include "target_amd64.h"

// The kernels of 16-bit integers, in AVX2.

// Without their signs, floats are ordered as integers are.
TEXT ·peakSIMD(SB), NOSPLIT, $0-8
	MOVQ     k+0(FP), DI
	MOVQ     Peak_Src(DI), SI
	MOVQ     (Peak_Src+8)(DI), CX
	VMOVUPS  Peak_Max(DI), Y0
	VPCMPEQD Y1, Y1, Y1
	VPSRLD   $1, Y1, Y1

pixel:
	VPAND   (SI), Y1, Y2
	VPMAXSD Y2, Y0, Y0
	ADDQ    $32, SI
	DECQ    CX
	JNZ     pixel
	VMOVUPS Y0, Peak_Max(DI)
	VZEROUPPER
	RET

TEXT ·quantiseSIMD(SB), NOSPLIT, $0-8
	MOVQ         k+0(FP), DI
	MOVQ         Quantise_Dst(DI), R8
	MOVQ         Quantise_Src(DI), SI
	MOVQ         Quantise_Side(DI), CX
	SHORTS(Quantise_DstRow, R9)
	SHORTS(Quantise_DstColumn, R10)
	VBROADCASTSS Quantise_Gain(DI), Y0

row:
	MOVQ R8, AX
	MOVQ Quantise_Side(DI), DX

pixel:
	VMULPS       (SI), Y0, Y1
	VCVTPS2DQ    Y1, Y1
	VEXTRACTI128 $1, Y1, X2
	VPACKSSDW    X2, X1, X1
	VMOVDQU      X1, (AX)
	ADDQ         $32, SI
	ADDQ         R10, AX
	DECQ         DX
	JNZ          pixel
	ADDQ         R9, R8
	DECQ         CX
	JNZ          row
	VZEROUPPER
	RET

// The row is done backwards, and its last step may overlap the one before.
TEXT ·widenSIMD(SB), NOSPLIT, $0-8
	MOVQ k+0(FP), DI
	MOVQ Widen_Dst(DI), R8
	MOVQ Widen_Mean(DI), BX
	MOVQ Widen_Src(DI), SI
	MOVQ (Widen_Src+8)(DI), CX
	XORL AX, AX

bytes:
	SUBQ      $16, CX
	CMOVQLT   AX, CX
	VPMOVZXBW (SI)(CX*1), Y0
	VPSLLW    $const_WidenShift, Y0, Y0
	VPSUBW    (BX)(CX*2), Y0, Y0
	VMOVDQU   Y0, (R8)(CX*2)
	JGT       bytes
	VZEROUPPER
	RET

#define PAIR(r, a, b) \
	VBROADCASTSS (r)(AX*1), Y10 \
	VPMADDWD     Y8, Y10, Y11   \
	VPMADDWD     Y9, Y10, Y10   \
	VPADDD       Y11, a, a      \
	VPADDD       Y10, b, b

#define SCALED(x) VCVTDQ2PS x, x; VFMADD213PS Y9, Y8, x

#define SCALED4(r, a, b, c, d) \
	VMULPS  SCALE(r), Y13, Y8 \
	VMOVUPS BIAS(r), Y9       \
	SCALED(a); SCALED(b); SCALED(c); SCALED(d)

#define RAW4(r, a, b, c, d) VMOVDQU a, (r); VMOVDQU b, 32(r); VMOVDQU c, 64(r); VMOVDQU d, 96(r)

// Four pixels of the first plane are in Y0-Y3, and of the second in Y4-Y7. A
// lone plane is computed twice. R10-R13 and the weights in DX and BX point at the
// ends of the runs, and AX counts bytes of input up to zero. R14 fetches ahead,
// by R15 a row.
TEXT ·convolveSIMD(SB), NOSPLIT, $16-8
	MOVQ         k+0(FP), DI
	TARGET
	MOVQ         R9, residual-8(SP)
	MOVQ         Convolve_Starts(DI), SI
	MOVQ         (Convolve_Starts+8)(DI), AX
	LEAQ         (SI)(AX*4), AX
	MOVQ         AX, end-16(SP)
	MOVQ         Convolve_Pairs(DI), R9
	SHLQ         $2, R9
	VECTORS(Convolve_Ahead, R14)
	LEAQ         (R9*4), R15
	CMOVQEQ      R14, R15
	ADDQ         Target_Params(DI), R14
	VBROADCASTSS Convolve_Gain(DI), Y13
	VPXOR        Y15, Y15, Y15

tile:
	MOVQ  Convolve_Src(DI), AX
	ADDQ  R9, AX
	START(0, R10); START(1, R11); START(2, R12); START(3, R13)
	MOVQ  Target_Params(DI), DX
	VECTORS(Target_ParamsNext, BX)
	ADDQ  DX, BX
	MOVQ  Convolve_Rows(DI), CX
	VPXOR Y0, Y0, Y0; VPXOR Y1, Y1, Y1; VPXOR Y2, Y2, Y2; VPXOR Y3, Y3, Y3
	VPXOR Y4, Y4, Y4; VPXOR Y5, Y5, Y5; VPXOR Y6, Y6, Y6; VPXOR Y7, Y7, Y7

row:
	LEAQ (DX)(R9*8), DX
	LEAQ (BX)(R9*8), BX
	ADDQ R15, R14
	MOVQ R9, AX
	NEGQ AX
	PCALIGN $32

pair:
	VMOVDQU WEIGHTS(DX)(AX*8), Y8
	VMOVDQU WEIGHTS(BX)(AX*8), Y9
	PAIR(R10, Y0, Y4); PAIR(R11, Y1, Y5); PAIR(R12, Y2, Y6); PAIR(R13, Y3, Y7)
	PREFETCHT1 (R14)(AX*4)
	ADDQ    $4, AX
	JNZ     pair
	SHORTS(Convolve_SrcRow, AX)
	ADDQ    AX, R10; ADDQ AX, R11; ADDQ AX, R12; ADDQ AX, R13
	DECQ    CX
	JNZ     row

	VECTORS(Target_DstNext, R10)
	ADDQ R8, R10
	CMPL Convolve_Gain(DI), $0
	JNE  finish
	RAW4(R8, Y0, Y1, Y2, Y3)
	RAW4(R10, Y4, Y5, Y6, Y7)

next:
	ADDQ $128, R8
	ADDQ $16, SI
	CMPQ SI, end-16(SP)
	JNE  tile
	VZEROUPPER
	RET

finish:
	MOVQ  Target_Params(DI), DX
	VECTORS(Target_ParamsNext, BX)
	ADDQ  DX, BX
	SCALED4(DX, Y0, Y1, Y2, Y3)
	SCALED4(BX, Y4, Y5, Y6, Y7)
	MOVQ  residual-8(SP), AX
	TESTQ $1, AX
	JNZ   store
	LEAQ  (R10)(AX*1), CX
	ADDQ  R8, AX
	ADD4(AX, Y0, Y1, Y2, Y3)
	ADD4(CX, Y4, Y5, Y6, Y7)

store:
	VMOVUPS BEND(DX), Y12
	STORE4(R8, Y0, Y1, Y2, Y3)
	VMOVUPS BEND(BX), Y12
	STORE4(R10, Y4, Y5, Y6, Y7)
	JMP     next

#define EMIT(OP, b, a) OP b, a, Y4; VMOVDQU Y4, (DX); ADDQ R9, DX

// LINE combines the rows at a and b, then spreads the result along the row.
#define LINE(OP, a, b) \
	VMOVDQU (a), Y0;        OP (b), Y0, Y0        \
	VMOVDQU (a)(R10*1), Y1; OP (b)(R10*1), Y1, Y1 \
	VMOVDQU (a)(R10*2), Y2; OP (b)(R10*2), Y2, Y2 \
	VMOVDQU (a)(R11*1), Y3; OP (b)(R11*1), Y3, Y3 \
	EMIT(VPSUBW, Y2, Y0); EMIT(VPADDW, Y2, Y1); EMIT(VPSUBW, Y1, Y2); EMIT(VPSUBW, Y3, Y1)

TEXT ·spreadSIMD(SB), NOSPLIT, $8-8
	MOVQ k+0(FP), DI
	MOVQ Spread_Dst(DI), R8
	MOVQ Spread_Starts(DI), SI
	MOVQ (Spread_Starts+8)(DI), AX
	MOVQ AX, tiles-8(SP)
	SHORTS(Spread_DstNext, R9)
	SHORTS(Spread_Channels, R10)
	LEAQ (R10)(R10*2), R11

tile:
	MOVQ Spread_Src(DI), AX
	START(0, BX)
	MOVQ R10, CX

channels:
	SHORTS(Spread_SrcRow, AX)
	LEAQ (BX)(AX*1), R12
	LEAQ (BX)(AX*2), R13
	ADDQ R13, AX
	MOVQ R8, DX
	LINE(VPSUBW, BX, R13); LINE(VPADDW, R12, R13); LINE(VPSUBW, R13, R12); LINE(VPSUBW, R12, AX)
	ADDQ $32, BX
	ADDQ $32, R8
	SUBQ $32, CX
	JNZ  channels
	ADDQ $4, SI
	DECQ tiles-8(SP)
	JNZ  tile
	VZEROUPPER
	RET

// FOLD leaves a + b + c in a, and b - c - d in b.
#define FOLD(a, b, c, d) VADDPS b, a, a; VADDPS c, a, a; VSUBPS c, b, b; VSUBPS d, b, b

#define FOLD_COLUMN(upper, lower) \
	VCVTDQ2PS (AX), upper        \
	VCVTDQ2PS (AX)(R11*4), lower \
	VCVTDQ2PS (AX)(R11*8), Y10   \
	VCVTDQ2PS (AX)(R12*4), Y11   \
	FOLD(upper, lower, Y10, Y11) \
	ADDQ      R11, AX

#define PLACE(i)          MOVLQSX (4*i)(R13), AX; SHLQ $5, AX; ADDQ R8, AX
#define ADD_PLACE(i, x)   PLACE(i); VADDPS (AX)(R9*1), x, x
#define STORE_PLACE(i, x) PLACE(i); STORE(x, Y12, (AX))

TEXT ·collectSIMD(SB), NOSPLIT, $0-8
	MOVQ         k+0(FP), DI
	TARGET
	MOVQ         Collect_Src(DI), SI
	MOVQ         Collect_Places(DI), R13
	MOVQ         (Collect_Places+8)(DI), CX
	VECTORS(Collect_SrcNext, R11)
	LEAQ         (R11)(R11*2), R12
	VBROADCASTSS Collect_Gain(DI), Y8
	VMULPS       SCALE(BX), Y8, Y8
	VMOVUPS      BIAS(BX), Y9
	VMOVUPS      BEND(BX), Y12
	VPXOR        Y15, Y15, Y15

tile:
	MOVQ        SI, AX
	FOLD_COLUMN(Y0, Y4); FOLD_COLUMN(Y1, Y5); FOLD_COLUMN(Y2, Y6); FOLD_COLUMN(Y3, Y7)
	FOLD(Y0, Y1, Y2, Y3)
	FOLD(Y4, Y5, Y6, Y7)
	VFMADD213PS Y9, Y8, Y0
	VFMADD213PS Y9, Y8, Y1
	VFMADD213PS Y9, Y8, Y4
	VFMADD213PS Y9, Y8, Y5
	TESTQ       $1, R9
	JNZ         store
	ADD_PLACE(0, Y0); ADD_PLACE(1, Y1); ADD_PLACE(2, Y4); ADD_PLACE(3, Y5)

store:
	STORE_PLACE(0, Y0); STORE_PLACE(1, Y1); STORE_PLACE(2, Y4); STORE_PLACE(3, Y5)
	ADDQ $32, SI
	ADDQ $16, R13
	DECQ CX
	JNZ  tile
	VZEROUPPER
	RET
