/*
 * simd.h
 *		The loops that use vector instructions.
 */
#ifndef CASEOPT_SIMD_H
#define CASEOPT_SIMD_H

#include "case/vector/column.h"

/* A hot loop is compiled a second time with this attribute, and chosen at run time. */
#ifdef __x86_64__
#define WIDE_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define cpu_is_wide() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define WIDE_TARGET
#define cpu_is_wide() false
#endif

/* The outcomes for which a comparison is true. */
typedef enum Comparison
{
	CMP_LT = 1 << 0,
	CMP_EQ = 1 << 1,
	CMP_GT = 1 << 2,
	CMP_LE = CMP_LT | CMP_EQ,
	CMP_GE = CMP_GT | CMP_EQ,
	CMP_NE = CMP_LT | CMP_GT
} Comparison;

static inline bool
comparison_holds(Comparison comparison, int64 left, int64 right)
{
	return (comparison >> ((left >= right) + (left > right))) & 1;
}

/* Adds to "result" those of the rows for which the comparison is true. */
extern void simd_compare(Comparison comparison, Vector left, Vector right, const Mask *rows,
						 Mask *result);

/* Copies these rows, and leaves the others as they are. */
extern void simd_copy(int64 *target, Vector from, const Mask *rows);

#endif /* CASEOPT_SIMD_H */
