#include "go_asm.h"
#include "textflag.h"
#include "target_amd64.h"

// The kernels that gain from AVX-512.
//
// The convolutions sum two planes of one pixel in a register: six pixels of the
// first two planes are in Z0-Z5, and of the next two in Z6-Z11. R12 leads from one
// plane's parameters to the next, R15 three times as far, and R10 from plane to
// plane of Dst. A lone plane is computed twice, and stored once.

#define FIRST(at, r, y, z)  VMOVUPS (at)(r), y; VINSERTF32X8 $1, (at)(r)(R12*1), z, z
#define SECOND(at, r, y, z) VMOVUPS (at)(r)(R12*2), y; VINSERTF32X8 $1, (at)(r)(R15*1), z, z

#define PLANES \
	TARGET                          \
	VECTORS(Target_DstNext, R10)    \
	VECTORS(Target_ParamsNext, R12) \
	LEAQ  (R12)(R12*2), R15         \
	VPXOR Y15, Y15, Y15

// TWO and FOUR multiply by MAC, for as many planes, the four bytes at the given
// place in each pixel's input by one vector of weights.
#define TWO(MAC, weights, at, pixel) \
	FIRST(weights, DX, Y12, Z12) \
	ONCE(MAC, at, Z0); ONCE(MAC, at+pixel, Z1); ONCE(MAC, at+2*pixel, Z2) \
	ONCE(MAC, at+3*pixel, Z3); ONCE(MAC, at+4*pixel, Z4); ONCE(MAC, at+5*pixel, Z5)

#define FOUR(MAC, weights, at, pixel) \
	FIRST(weights, DX, Y12, Z12)  \
	SECOND(weights, DX, Y13, Z13) \
	TWICE(MAC, at, Z0, Z6); TWICE(MAC, at+pixel, Z1, Z7); TWICE(MAC, at+2*pixel, Z2, Z8) \
	TWICE(MAC, at+3*pixel, Z3, Z9); TWICE(MAC, at+4*pixel, Z4, Z10); TWICE(MAC, at+5*pixel, Z5, Z11)

#define ONCE(MAC, at, a)     VBROADCASTSS (at)(AX), Z14; MAC Z12, Z14, a
#define TWICE(MAC, at, a, b) ONCE(MAC, at, a); MAC Z13, Z14, b

#define STORE_PAIR(x, to) VPMINSD Z15, x, Z14; VFMADD231PS Z12, Z14, x; VMOVUPS x, to

// STORE_PLANE stores the halves of a to f that the selector picks, and moves DX,
// the place in Dst, and R13, that in Params, on to the next plane.
#define STORE_PLANE(selector, a, b, c, d, e, f) \
	VSHUFF64X2      $selector, b, a, Z29        \
	VSHUFF64X2      $selector, d, c, Z30        \
	VSHUFF64X2      $selector, f, e, Z31        \
	TESTQ           $1, R9                      \
	JNZ             4(PC)                       \
	VADDPS          (DX)(R9*1), Z29, Z29        \
	VADDPS          64(DX)(R9*1), Z30, Z30      \
	VADDPS          128(DX)(R9*1), Z31, Z31     \
	VBROADCASTF32X8 BEND(R13), Z12              \
	STORE_PAIR(Z29, (DX)); STORE_PAIR(Z30, 64(DX)); STORE_PAIR(Z31, 128(DX)) \
	ADDQ            R10, DX                     \
	ADDQ            R12, R13

#define STORE_TILE \
	MOVQ R8, DX                                  \
	MOVQ BX, R13                                 \
	STORE_PLANE(0x44, Z0, Z1, Z2, Z3, Z4, Z5)    \
	CMPQ Target_DstPlanes(DI), $2                \
	JLT  stored                                  \
	STORE_PLANE(0xee, Z0, Z1, Z2, Z3, Z4, Z5)    \
	CMPQ Target_DstPlanes(DI), $2                \
	JEQ  stored                                  \
	STORE_PLANE(0x44, Z6, Z7, Z8, Z9, Z10, Z11)  \
	STORE_PLANE(0xee, Z6, Z7, Z8, Z9, Z10, Z11)  \
stored:                                          \
	ADDQ $192, R8

#define CHANNEL(STEP, c) STEP(VFMADD231PS, 32*c, 4*c, 32)

#define FLOATS(STEP) \
	CHANNEL(STEP, 0); CHANNEL(STEP, 1); CHANNEL(STEP, 2); CHANNEL(STEP, 3) \
	CHANNEL(STEP, 4); CHANNEL(STEP, 5); CHANNEL(STEP, 6); CHANNEL(STEP, 7) \
	ADDQ R11, AX  \
	ADDQ $256, DX \
	DECQ R13

TEXT ·pointwise512(SB), NOSPLIT, $0-8
	MOVQ k+0(FP), DI
	PLANES
	VECTORS(Pointwise_SrcNext, R11)
	MOVQ Pointwise_Src(DI), SI
	MOVQ Pointwise_Tiles(DI), CX
	FIRST(BIAS, BX, Y16, Z16)
	CMPQ Target_DstPlanes(DI), $4
	JNE  tile
	SECOND(BIAS, BX, Y17, Z17)

tile:
	MOVQ SI, AX
	LEAQ WEIGHTS(BX), DX
	MOVQ Pointwise_Planes(DI), R13
	SIX(Z16, Z0, Z1, Z2, Z3, Z4, Z5)
	CMPQ Target_DstPlanes(DI), $4
	JNE  two
	SIX(Z17, Z6, Z7, Z8, Z9, Z10, Z11)

four:
	FLOATS(FOUR)
	JNZ four

finish:
	STORE_TILE
	ADDQ $192, SI
	DECQ CX
	JNZ  tile
	VZEROUPPER
	RET

two:
	FLOATS(TWO)
	JNZ two
	JMP finish

#define QUADS(STEP) \
	STEP(VPDPBUSD, 0, 0, 8); STEP(VPDPBUSD, 32, 4, 8) \
	ADDQ R11, AX \
	ADDQ $64, DX \
	DECQ R13

#define SCALED(p, x, scale, bias) VCVTDQ2PS x, x; VMULPS.BCST (4*p)(R14), x, x; VFMADD213PS bias, scale, x

#define SCALED6(scale, bias, a, b, c, d, e, f) \
	SCALED(0, a, scale, bias); SCALED(1, b, scale, bias); SCALED(2, c, scale, bias) \
	SCALED(3, d, scale, bias); SCALED(4, e, scale, bias); SCALED(5, f, scale, bias)

// The sums start from Z16 and Z17, which undo the inputs' offset.
TEXT ·dot512(SB), NOSPLIT, $0-8
	MOVQ         k+0(FP), DI
	PLANES
	BYTES
	VPBROADCASTD Dot_Limit(DI), Z0
	VPSUBD       Z0, Z15, Z0
	FIRST(WEIGHTS, BX, Y16, Z16); FIRST(SCALE, BX, Y18, Z18); FIRST(BIAS, BX, Y20, Z20)
	VPMULLD      Z0, Z16, Z16
	CMPQ         Target_DstPlanes(DI), $4
	JNE          tile
	SECOND(WEIGHTS, BX, Y17, Z17); SECOND(SCALE, BX, Y19, Z19); SECOND(BIAS, BX, Y21, Z21)
	VPMULLD      Z0, Z17, Z17

tile:
	MOVQ SI, AX
	LEAQ (WEIGHTS+32)(BX), DX
	MOVQ Dot_Planes(DI), R13
	SIX(Z16, Z0, Z1, Z2, Z3, Z4, Z5)
	CMPQ Target_DstPlanes(DI), $4
	JNE  two
	SIX(Z17, Z6, Z7, Z8, Z9, Z10, Z11)
	PCALIGN $32

four:
	QUADS(FOUR)
	JNZ four
	SCALED6(Z19, Z21, Z6, Z7, Z8, Z9, Z10, Z11)

finish:
	SCALED6(Z18, Z20, Z0, Z1, Z2, Z3, Z4, Z5)
	STORE_TILE
	ADDQ $48, SI
	ADDQ $24, R14
	DECQ CX
	JNZ  tile
	VZEROUPPER
	RET

two:
	QUADS(TWO)
	JNZ two
	JMP finish

#define PAIR(r, a, b) VPBROADCASTD (r)(AX*4), Z14; VPDPWSSD Z12, Z14, a; VPDPWSSD Z13, Z14, b

#define GAINED(x, scale, bias) VCVTDQ2PS x, x; VFMADD213PS bias, scale, x

#define GAINED4(scale, bias, a, b, c, d) GAINED(a, scale, bias); GAINED(b, scale, bias); GAINED(c, scale, bias); GAINED(d, scale, bias)

// FOUR_PIXELS is STORE_PLANE for a smaller tile.
#define FOUR_PIXELS(selector, a, b, c, d) \
	VSHUFF64X2      $selector, b, a, Z29   \
	VSHUFF64X2      $selector, d, c, Z30   \
	TESTQ           $1, R9                 \
	JNZ             3(PC)                  \
	VADDPS          (DX)(R9*1), Z29, Z29   \
	VADDPS          64(DX)(R9*1), Z30, Z30 \
	VBROADCASTF32X8 BEND(R13), Z12         \
	STORE_PAIR(Z29, (DX)); STORE_PAIR(Z30, 64(DX)) \
	ADDQ            R10, DX                \
	ADDQ            R12, R13

#define UNFINISHED(selector, a, b, c, d) \
	VSHUFF64X2 $selector, b, a, Z29; VMOVUPS Z29, (DX); VSHUFF64X2 $selector, d, c, Z30; VMOVUPS Z30, 64(DX); ADDQ R10, DX

// This fills exactly four planes. A tile's four pixels are read
// at R10, R11, R13 and BX, which point at the ends of the runs, while AX counts up
// to zero. R14 fetches ahead.
TEXT ·convolve512(SB), NOSPLIT, $16-8
	MOVQ         k+0(FP), DI
	PLANES
	VBROADCASTSS Convolve_Gain(DI), Z0
	FIRST(SCALE, BX, Y18, Z18); SECOND(SCALE, BX, Y19, Z19); FIRST(BIAS, BX, Y20, Z20); SECOND(BIAS, BX, Y21, Z21)
	VMULPS       Z0, Z18, Z18
	VMULPS       Z0, Z19, Z19
	MOVQ         Convolve_Starts(DI), SI
	MOVQ         (Convolve_Starts+8)(DI), AX
	LEAQ         (SI)(AX*4), AX
	MOVQ         AX, end-8(SP)
	VECTORS(Convolve_Ahead, R14)
	MOVQ         $32, AX
	CMOVQEQ      R14, AX
	MOVQ         AX, ahead-16(SP)
	ADDQ         BX, R14

tile:
	MOVQ Convolve_Pairs(DI), AX
	SHLQ $2, AX
	ADDQ Convolve_Src(DI), AX
	START(0, R10); START(1, R11); START(2, R13); START(3, BX)
	MOVQ Target_Params(DI), DX
	MOVQ Convolve_Rows(DI), CX
	VPXOR Y0, Y0, Y0; VPXOR Y1, Y1, Y1; VPXOR Y2, Y2, Y2; VPXOR Y3, Y3, Y3
	VPXOR Y6, Y6, Y6; VPXOR Y7, Y7, Y7; VPXOR Y8, Y8, Y8; VPXOR Y9, Y9, Y9

row:
	MOVQ Convolve_Pairs(DI), AX
	NEGQ AX
	PCALIGN $32

pair:
	FIRST(WEIGHTS, DX, Y12, Z12)
	SECOND(WEIGHTS, DX, Y13, Z13)
	PAIR(R10, Z0, Z6); PAIR(R11, Z1, Z7); PAIR(R13, Z2, Z8); PAIR(BX, Z3, Z9)
	PREFETCHT1 (R14)
	ADDQ       ahead-16(SP), R14
	ADDQ       $32, DX
	INCQ       AX
	JNZ        pair
	SHORTS(Convolve_SrcRow, AX)
	ADDQ       AX, R10; ADDQ AX, R11; ADDQ AX, R13; ADDQ AX, BX
	DECQ       CX
	JNZ        row

	VECTORS(Target_DstNext, R10)
	MOVQ R8, DX
	CMPL Convolve_Gain(DI), $0
	JNE  finish
	UNFINISHED(0x44, Z0, Z1, Z2, Z3); UNFINISHED(0xee, Z0, Z1, Z2, Z3)
	UNFINISHED(0x44, Z6, Z7, Z8, Z9); UNFINISHED(0xee, Z6, Z7, Z8, Z9)

next:
	ADDQ $128, R8
	ADDQ $16, SI
	CMPQ SI, end-8(SP)
	JNE  tile
	VZEROUPPER
	RET

finish:
	MOVQ Target_Params(DI), R13
	GAINED4(Z18, Z20, Z0, Z1, Z2, Z3); GAINED4(Z19, Z21, Z6, Z7, Z8, Z9)
	FOUR_PIXELS(0x44, Z0, Z1, Z2, Z3); FOUR_PIXELS(0xee, Z0, Z1, Z2, Z3)
	FOUR_PIXELS(0x44, Z6, Z7, Z8, Z9); FOUR_PIXELS(0xee, Z6, Z7, Z8, Z9)
	JMP  next

#define TAP(i, z) VBROADCASTF32X8 (WEIGHTS+32*i)(BX), z

#define WEIGH(sum, top, middle, bottom) VMULPS top, Z16, sum; VFMADD231PS middle, Z17, sum; VFMADD231PS bottom, Z18, sum

// COLUMNS weighs two columns by the filter's left (Z19), middle (Z20) and right (Z21).
#define COLUMNS \
	VMOVUPS.Z (R9)(AX*1), K1, Z16  \
	VMOVUPS.Z (R10)(AX*1), K1, Z17 \
	VMOVUPS.Z (R11)(AX*1), K1, Z18 \
	WEIGH(Z19, Z0, Z3, Z6)         \
	WEIGH(Z21, Z2, Z5, Z8)         \
	VMOVAPS   Z9, Z20              \
	VFMADD231PS Z1, Z16, Z20; VFMADD231PS Z4, Z17, Z20; VFMADD231PS Z7, Z18, Z20

// A register holds two pixels. Z22 and Z23 keep the last pair's left and right
// sums, and Z24 its result, which lacks only the next pair's first right sum. K2
// masks the last pair of a row, which an odd width cuts in half.
TEXT ·depthwise512(SB), NOSPLIT, $0-8
	MOVQ            k+0(FP), DI
	ROWS
	TAP(0, Z0); TAP(1, Z1); TAP(2, Z2); TAP(3, Z3); TAP(4, Z4); TAP(5, Z5); TAP(6, Z6); TAP(7, Z7); TAP(8, Z8)
	VBROADCASTF32X8 BIAS(BX), Z9
	VBROADCASTF32X8 BEND(BX), Z12
	VPXOR           Y15, Y15, Y15
	KXNORW          K0, K0, K2
	LEAQ            -64(DX), R12
	TESTQ           $32, DX
	JZ              row
	KSHIFTRW        $8, K2, K2

row:
	BELOW
	XORL    AX, AX
	KXNORW  K0, K0, K1
	VMOVAPS Z15, Z22

pair:
	CMPQ  AX, R12
	JLT   load
	KMOVW K2, K1

load:
	COLUMNS
	TESTQ       AX, AX
	JZ          begin
	VALIGNQ     $4, Z23, Z21, Z23
	VADDPS      Z23, Z24, Z24
	TESTL       SI, SI
	JZ          store
	VPMINSD     Z15, Z24, Z14
	VFMADD231PS Z12, Z14, Z24

store:
	VMOVUPS Z24, -64(R8)(AX*1)

begin:
	VALIGNQ     $4, Z22, Z19, Z22
	VADDPS      Z22, Z20, Z24
	VMOVAPS     Z19, Z22
	VMOVAPS     Z21, Z23
	ADDQ        $64, AX
	CMPQ        AX, DX
	JLT         pair
	VALIGNQ     $4, Z23, Z15, Z23
	VADDPS      Z23, Z24, Z24
	VPMINSD     Z15, Z24, Z14
	VFMADD231PS Z12, Z14, Z24
	VMOVUPS     Z24, K2, -64(R8)(AX*1)
	ADDQ        DX, R8
	MOVQ        R10, R9
	MOVQ        R11, R10
	DECQ        CX
	JNZ         row
	VZEROUPPER
	RET
