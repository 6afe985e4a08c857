/*
 * simd.h
 *		The loops that use vector instructions.
 */
#ifndef CASEOPT_CASE_SIMD_H
#define CASEOPT_CASE_SIMD_H

#include "case/engine/step.h"

/* The outcomes for which a comparison is true. */
typedef enum Comparison
{
	COMPARE_LT = 1 << 0,
	COMPARE_EQ = 1 << 1,
	COMPARE_GT = 1 << 2,
	COMPARE_LE = COMPARE_LT | COMPARE_EQ,
	COMPARE_GE = COMPARE_GT | COMPARE_EQ,
	COMPARE_NE = COMPARE_LT | COMPARE_GT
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
extern void simd_copy(int64 *target, Vector source, const Mask *rows);

#endif /* CASEOPT_CASE_SIMD_H */
