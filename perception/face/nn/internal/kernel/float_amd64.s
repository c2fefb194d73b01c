#include "go_asm.h"
#include "textflag.h"
#include "target_amd64.h"

// The kernels of float32, in AVX2.

#define ONE_PLANE(at, a, b)  VBROADCASTSS (at)(AX), Y14; VFMADD231PS Y12, Y14, a
#define TWO_PLANES(at, a, b) ONE_PLANE(at, a, b); VFMADD231PS Y13, Y14, b

#define CHANNEL(PIXEL, c) \
	PIXEL(4*c, Y0, Y6); PIXEL(4*c+32, Y1, Y7); PIXEL(4*c+64, Y2, Y8) \
	PIXEL(4*c+96, Y3, Y9); PIXEL(4*c+128, Y4, Y10); PIXEL(4*c+160, Y5, Y11)

#define NARROW(c) VMOVUPS (32*c)(DX), Y12; CHANNEL(ONE_PLANE, c)
#define WIDE(c)   VMOVUPS (32*c)(DX), Y12; VMOVUPS (32*c)(DX)(R12*1), Y13; CHANNEL(TWO_PLANES, c)

#define PLANE(STEP) \
	STEP(0); STEP(1); STEP(2); STEP(3); STEP(4); STEP(5); STEP(6); STEP(7) \
	ADDQ R11, AX  \
	ADDQ $256, DX \
	DECQ R13

// Six pixels of the first plane are in Y0-Y5, and of the second in Y6-Y11.
TEXT ·pointwiseSIMD(SB), NOSPLIT, $0-8
	MOVQ  k+0(FP), DI
	TARGET
	VECTORS(Target_DstNext, R10)
	VECTORS(Target_ParamsNext, R12)
	VECTORS(Pointwise_SrcNext, R11)
	MOVQ  Pointwise_Src(DI), SI
	MOVQ  Pointwise_Tiles(DI), CX
	VPXOR Y15, Y15, Y15

tile:
	MOVQ  SI, AX
	LEAQ  WEIGHTS(BX), DX
	MOVQ  Pointwise_Planes(DI), R13
	SIX(BIAS(BX), Y0, Y1, Y2, Y3, Y4, Y5)
	TESTQ R12, R12
	JZ    narrow
	SIX(BIAS(BX)(R12*1), Y6, Y7, Y8, Y9, Y10, Y11)

wide:
	PLANE(WIDE)
	JNZ   wide
	LEAQ  (R8)(R10*1), DX
	TESTQ $1, R9
	JNZ   second
	LEAQ  (DX)(R9*1), AX
	ADD6(AX, Y6, Y7, Y8, Y9, Y10, Y11)

second:
	VMOVUPS BEND(BX)(R12*1), Y12
	STORE6(DX, Y6, Y7, Y8, Y9, Y10, Y11)

residual:
	TESTQ $1, R9
	JNZ   first
	LEAQ  (R8)(R9*1), AX
	ADD6(AX, Y0, Y1, Y2, Y3, Y4, Y5)

first:
	VMOVUPS BEND(BX), Y12
	STORE6(R8, Y0, Y1, Y2, Y3, Y4, Y5)
	ADDQ    $192, R8
	ADDQ    $192, SI
	DECQ    CX
	JNZ     tile
	VZEROUPPER
	RET

narrow:
	PLANE(NARROW)
	JNZ narrow
	JMP residual

#define COLUMN VMOVUPS (R9)(AX*1), Y10; VMOVUPS (R10)(AX*1), Y11; VMOVUPS (R11)(AX*1), Y12

#define WEIGH(from, sum, top, middle, bottom) \
	VMOVAPS from, sum; VFMADD231PS top, Y10, sum; VFMADD231PS middle, Y11, sum; VFMADD231PS bottom, Y12, sum

// FILTER loads a column of the filter.
#define FILTER(r, top, middle, bottom) \
	VMOVUPS WEIGHTS(r), top; VMOVUPS (WEIGHTS+96)(r), middle; VMOVUPS (WEIGHTS+192)(r), bottom

// BENT is ACTIVATE for when no register is left for its constants.
#define BENT(x) VPXOR Y10, Y10, Y10; VPMINSD Y10, x, Y10; VFMADD231PS BEND(BX), Y10, x

// The filter stays in Y0-Y8. Each column is loaded once, and completes the pixel
// to its left (Y13), continues its own (Y14) and begins the next (Y15).
TEXT ·depthwiseSIMD(SB), NOSPLIT, $0-8
	MOVQ    k+0(FP), DI
	ROWS
	FILTER(BX, Y0, Y3, Y6)
	LEAQ    32(BX), AX
	FILTER(AX, Y1, Y4, Y7)
	ADDQ    $32, AX
	FILTER(AX, Y2, Y5, Y8)
	VMOVUPS BIAS(BX), Y9

row:
	BELOW
	XORL AX, AX
	COLUMN
	WEIGH(Y9, Y14, Y1, Y4, Y7)
	WEIGH(Y9, Y15, Y0, Y3, Y6)
	JMP  next

column:
	COLUMN
	WEIGH(Y14, Y13, Y2, Y5, Y8)
	WEIGH(Y15, Y14, Y1, Y4, Y7)
	WEIGH(Y9, Y15, Y0, Y3, Y6)
	TESTL SI, SI
	JZ    store
	BENT(Y13)

store:
	VMOVUPS Y13, -32(R8)(AX*1)

next:
	ADDQ    $32, AX
	CMPQ    AX, DX
	JLT     column
	BENT(Y14)
	VMOVUPS Y14, -32(R8)(AX*1)
	ADDQ    DX, R8
	MOVQ    R10, R9
	MOVQ    R11, R10
	DECQ    CX
	JNZ     row
	VZEROUPPER
	RET

// Of two columns, the second completes a pixel (Y13) and begins the next (Y15).
// Phase one is the mirror image of phase zero, so it goes backwards: R12 is the
// step, and R13 and R14 are where a row of Src and of Dst begins.
TEXT ·stridedSIMD(SB), NOSPLIT, $0-8
	MOVQ k+0(FP), DI
	ROWS
	MOVQ DX, SI
	SHRQ $1, SI
	MOVQ $32, R12
	XORL R13, R13
	XORL R14, R14
	MOVQ BX, AX
	CMPQ Depthwise_Phase(DI), $0
	JEQ  filter
	NEGQ R12
	LEAQ -32(DX), R13
	LEAQ -32(SI), R14
	ADDQ $64, AX

filter:
	FILTER(AX, Y0, Y3, Y6)
	ADDQ    R12, AX
	FILTER(AX, Y1, Y4, Y7)
	ADDQ    R12, AX
	FILTER(AX, Y2, Y5, Y8)
	VMOVUPS BIAS(BX), Y9

row:
	BELOW
	MOVQ    R13, AX
	LEAQ    (R8)(R14*1), R15
	VMOVAPS Y9, Y15

pixel:
	COLUMN
	WEIGH(Y15, Y14, Y1, Y4, Y7)
	ADDQ    R12, AX
	COLUMN
	WEIGH(Y14, Y13, Y2, Y5, Y8)
	WEIGH(Y9, Y15, Y0, Y3, Y6)
	BENT(Y13)
	VMOVUPS Y13, (R15)
	ADDQ    R12, R15
	ADDQ    R12, AX
	CMPQ    AX, DX
	JCS     pixel
	ADDQ    SI, R8
	MOVQ    R11, R9
	LEAQ    (R11)(DX*1), R10
	DECQ    CX
	JNZ     row
	VZEROUPPER
	RET

// TAP leaves the address of the next tap in DX. Taps are counted up to zero.
#define TAP MOVLQSX Tap_Src(R13)(AX*8), DX; SHLQ $5, DX; ADDQ SI, DX

#define ADD_RESIDUAL(x) VADDPS (R8)(R9*1), x, x; ADDQ R11, R8
#define STORE_COLUMN(x) STORE(x, Y12, (R8)); ADDQ R11, R8

// Four columns at a time are in Y0-Y3. For the last few of a row, R10 and R11,
// the steps between columns, are zero, so that all four are the same.
TEXT ·windowSIMD(SB), NOSPLIT, $24-8
	MOVQ    k+0(FP), DI
	TARGET
	VMOVUPS BIAS(BX), Y13
	VMOVUPS BEND(BX), Y12
	VPXOR   Y15, Y15, Y15
	MOVQ    Window_Src(DI), SI
	MOVQ    Window_Weights(DI), BX
	MOVQ    (Window_Taps+8)(DI), AX
	MOVQ    Window_Taps(DI), R13
	LEAQ    (R13)(AX*8), R13
	MOVQ    Window_Rows(DI), AX
	MOVQ    AX, rows-8(SP)

row:
	MOVQ SI, src-16(SP)
	MOVQ R8, dst-24(SP)
	MOVQ Window_Columns(DI), CX
	VECTORS(Window_SrcColumn, R10)
	VECTORS(Window_DstColumn, R11)

columns:
	CMPQ CX, $4
	JGE  begin
	XORL R10, R10
	XORL R11, R11

begin:
	LEAQ    (R10)(R10*2), R12
	MOVQ    (Window_Taps+8)(DI), AX
	NEGQ    AX
	TESTQ   BX, BX
	JZ      maximum
	VMOVAPS Y13, Y0
	VMOVAPS Y13, Y1
	VMOVAPS Y13, Y2
	VMOVAPS Y13, Y3
	TESTQ   AX, AX
	JZ      finish

sum:
	MOVLQSX     Tap_Weight(R13)(AX*8), DX
	SHLQ        $5, DX
	VMOVUPS     (BX)(DX*1), Y4
	TAP
	VFMADD231PS (DX), Y4, Y0
	VFMADD231PS (DX)(R10*1), Y4, Y1
	VFMADD231PS (DX)(R10*2), Y4, Y2
	VFMADD231PS (DX)(R12*1), Y4, Y3
	INCQ        AX
	JNZ         sum

finish:
	TESTQ $1, R9
	JNZ   store
	MOVQ  R8, AX
	ADD_RESIDUAL(Y0); ADD_RESIDUAL(Y1); ADD_RESIDUAL(Y2); ADD_RESIDUAL(Y3)
	MOVQ  AX, R8

store:
	STORE_COLUMN(Y0); STORE_COLUMN(Y1); STORE_COLUMN(Y2); STORE_COLUMN(Y3)
	LEAQ  (SI)(R10*4), SI
	SUBQ  $4, CX
	JGT   columns
	JEQ   rowDone
	VECTORS(Window_SrcColumn, AX)
	ADDQ  AX, SI
	VECTORS(Window_DstColumn, AX)
	ADDQ  AX, R8
	ADDQ  $3, CX
	JNZ   columns

rowDone:
	VECTORS(Window_SrcRow, SI)
	ADDQ src-16(SP), SI
	VECTORS(Window_DstRow, R8)
	ADDQ dst-24(SP), R8
	DECQ rows-8(SP)
	JNZ  row
	VZEROUPPER
	RET

maximum:
	TAP
	VMOVUPS (DX), Y0
	VMOVUPS (DX)(R10*1), Y1
	VMOVUPS (DX)(R10*2), Y2
	VMOVUPS (DX)(R12*1), Y3

larger:
	INCQ   AX
	JZ     finish
	TAP
	VMAXPS (DX), Y0, Y0
	VMAXPS (DX)(R10*1), Y1, Y1
	VMAXPS (DX)(R10*2), Y2, Y2
	VMAXPS (DX)(R12*1), Y3, Y3
	JMP    larger
