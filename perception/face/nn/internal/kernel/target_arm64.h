// Throughout, R0 points at the arguments. A Vector is 32 bytes, and fills two
// successive registers. Small cores run instructions in order, so each step is
// done for all of a tile's pixels before the next, and loads come early.

// Instructions that the assembler lacks, from the Arm Architecture Reference
// Manual, section C7.2. They take register numbers, the destination first.
#define ENCODE(op, d, n, m) WORD $((op) | ((m)<<16) | ((n)<<5) | (d))
#define BY(op, d, n, m, i)  ENCODE((op) | (((i)&1)<<21) | (((i)>>1)<<11), d, n, m)
#define FADD4(d, n, m)      ENCODE(0x4E20D400, d, n, m)
#define FSUB4(d, n, m)      ENCODE(0x4EA0D400, d, n, m)
#define FMUL4(d, n, m)      ENCODE(0x6E20DC00, d, n, m)
#define FDIV4(d, n, m)      ENCODE(0x6E20FC00, d, n, m)
#define FMLA4(d, n, m)      ENCODE(0x4E20CC00, d, n, m)
#define FMAX4(d, n, m)      ENCODE(0x4E20F400, d, n, m)
#define FMAXP4(d, n, m)     ENCODE(0x6E20F400, d, n, m)
#define FMIN4(d, n, m)      ENCODE(0x4EA0F400, d, n, m)
#define ORR4(d, n, m)       ENCODE(0x4EA01C00, d, n, m)
#define FABS4(d, n, m)      ENCODE(0x4EA0F800, d, n, 0)
#define SCVTF4(d, n, m)     ENCODE(0x4E21D800, d, n, 0)
#define FCVTNS4(d, n, m)    ENCODE(0x4E21A800, d, n, 0)
#define MOVI0(d, n, m)      ENCODE(0x4F000400, d, 0, 0)
#define FMLA_BY(d, n, m, i) BY(0x4F801000, d, n, m, i)
#define FMUL_BY(d, n, m, i) BY(0x4F809000, d, n, m, i)

// LOAD and STORE move a Vector, and then advance general register r by register
// step, or by one Vector if that is NEXT.
#define LOAD(x, r, step)  ENCODE(0x4CC0A800, x, r, step)
#define STORE(x, r, step) ENCODE(0x4C80A800, x, r, step)
#define NEXT              31

// These move the Vector that lies so many halves past r, and leave r as it is, so
// that one need not wait for another.
#define LOAD_AT(x, r, halves)  WORD $(0xAD400000 | ((halves)<<15) | (((x)+1)<<10) | ((r)<<5) | (x))
#define STORE_AT(x, r, halves) WORD $(0xAD000000 | ((halves)<<15) | (((x)+1)<<10) | ((r)<<5) | (x))

// BOTH applies an instruction to both halves of vectors.
#define BOTH(OP, d, n, m) OP(d, n, m); OP(d+1, n+1, m+1)
#define COPY(d, n)        BOTH(ORR4, d, n, n)
#define CLEAR(x)          BOTH(MOVI0, x, 0, 0)

// These take a step for each pixel of a tile, whose sums start at V0.
#define THREE(STEP) STEP(0); STEP(2); STEP(4)
#define FOUR(STEP)  THREE(STEP); STEP(6)
#define SIX(STEP)   FOUR(STEP); STEP(8); STEP(10)

#define WEIGHTS (32*const_Weights)

#define VECTORS(field, r) MOVD field(R0), r; LSL $5, r
#define SHORTS(field, r)  MOVD field(R0), r; LSL $1, r

// CONSTANTS leaves the bias in V26-V27, the bend in V28-V29 and zero in V30.
#define CONSTANTS VLD1 (R3), [V26.S4, V27.S4, V28.S4, V29.S4]; MOVI0(30, 0, 0)

// TARGET leaves Dst in R1, Residual in R2, Params in R3, and the constants.
#define TARGET \
	MOVD Target_Dst(R0), R1      \
	MOVD Target_Residual(R0), R2 \
	MOVD Target_Params(R0), R3   \
	CONSTANTS

// The steps that finish a sum use the register twelve above it, and a scale in V24-V25.
#define TO_FLOAT(x)      BOTH(SCVTF4, x, x, 0)
#define SCALE(x)         BOTH(FMUL4, x, x, 24)
#define ADD_BIAS(x)      BOTH(FADD4, x, x, 26)
#define LOAD_RESIDUAL(x) LOAD_AT(x+12, 2, x)
#define ADD_RESIDUAL(x)  BOTH(FADD4, x, x, x+12)
#define NEGATIVE(x)      FMIN4(x+12, x, 30); FMIN4(x+13, x+1, 30)
#define BEND(x)          BOTH(FMLA4, x, x+12, 28)
#define STORE_PIXEL(x)   STORE_AT(x, 1, x)

#define ACTIVATE(EACH) EACH(NEGATIVE); EACH(BEND)

// FINISH adds any residual to a tile, activates it, stores it and moves on.
#define FINISH(EACH, pixels) \
	CBZ R2, activate                        \
	EACH(LOAD_RESIDUAL); EACH(ADD_RESIDUAL) \
	ADD $(32*pixels), R2                    \
activate:                                   \
	ACTIVATE(EACH); EACH(STORE_PIXEL)       \
	ADD $(32*pixels), R1
