#include "textflag.h"

DATA marks<>+0(SB)/8, $0x2222222222222222
DATA marks<>+8(SB)/8, $0x2222222222222222
DATA marks<>+16(SB)/8, $0x5c5c5c5c5c5c5c5c
DATA marks<>+24(SB)/8, $0x5c5c5c5c5c5c5c5c
DATA marks<>+32(SB)/8, $0x7b7b7b7b7b7b7b7b
DATA marks<>+40(SB)/8, $0x7b7b7b7b7b7b7b7b
DATA marks<>+48(SB)/8, $0x7d7d7d7d7d7d7d7d
DATA marks<>+56(SB)/8, $0x7d7d7d7d7d7d7d7d
DATA marks<>+64(SB)/8, $0x2020202020202020
DATA marks<>+72(SB)/8, $0x2020202020202020
GLOBL marks<>(SB), RODATA|NOPTR, $80

// MATCH gathers into R a bit for each byte of X0 to X3 that equals the mark at OFFSET.
#define MATCH(OFFSET, R) \
	MOVOU    marks<>+OFFSET(SB), X4 \
	MOVO     X4, X5 \
	MOVO     X4, X6 \
	MOVO     X4, X7 \
	PCMPEQB  X0, X4 \
	PCMPEQB  X1, X5 \
	PCMPEQB  X2, X6 \
	PCMPEQB  X3, X7 \
	PMOVMSKB X4, R \
	PMOVMSKB X5, BX \
	PMOVMSKB X6, CX \
	PMOVMSKB X7, DX \
	SHLQ     $16, BX \
	SHLQ     $32, CX \
	SHLQ     $48, DX \
	ORQ      BX, R \
	ORQ      DX, CX \
	ORQ      CX, R

// func classify(block *[64]byte) (quotes, backslashes, openers, closers uint64)
TEXT ·classify(SB), NOSPLIT, $0-40
	MOVQ  block+0(FP), SI
	MOVOU (SI), X0
	MOVOU 16(SI), X1
	MOVOU 32(SI), X2
	MOVOU 48(SI), X3
	MATCH(0, AX)
	MOVQ  AX, quotes+8(FP)
	MATCH(16, AX)
	MOVQ  AX, backslashes+16(FP)

	// Setting bit 5 makes [ and ] look like { and }.
	MOVOU marks<>+64(SB), X4
	POR   X4, X0
	POR   X4, X1
	POR   X4, X2
	POR   X4, X3
	MATCH(32, AX)
	MOVQ  AX, openers+24(FP)
	MATCH(48, AX)
	MOVQ  AX, closers+32(FP)
	RET
