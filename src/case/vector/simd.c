/*
 * simd.c
 *		The loops that use vector instructions.
 *
 * They are written with the compiler's vector types, so one definition serves
 * every CPU.  The x86-64 baseline cannot compare 64-bit lanes, so there each
 * loop is compiled a second time for AVX2, and chosen at run time.
 */
#include "postgres.h"

#include "case/vector/simd.h"

#ifdef __x86_64__
#define LANES 4
#else
#define LANES 2
#endif

typedef int64 Lanes __attribute__((vector_size(LANES * sizeof(int64)), aligned(8), may_alias));
typedef uint64 LaneBits __attribute__((vector_size(LANES * sizeof(int64))));

/* Lane i of the first has bit i set.  The second is all ones where the index has bit i set. */
static const uint64 lane_bits[4] = {1, 2, 4, 8};

#define SELECTOR(i) \
	{ \
		-((i) &1), -((i) >> 1 & 1), -((i) >> 2 & 1), -((i) >> 3) \
	}
#define SELECTORS(i) SELECTOR(i), SELECTOR((i) + 1), SELECTOR((i) + 2), SELECTOR((i) + 3)
static const int64 lane_selectors[16][4] = {SELECTORS(0), SELECTORS(4), SELECTORS(8),
											SELECTORS(12)};

#define lanes_at(address) (*(Lanes *) (address))

/* "outcome" and "scalar" are constants, which leaves a loop without branches. */
static pg_attribute_always_inline void
compare_words(Comparison outcome, bool scalar, const int64 *left, const int64 *right,
			  const Mask *rows, Mask *result)
{
	Lanes same_right = (Lanes){0} + right[0];

	for (int word = 0; word < MASK_WORDS; word++)
	{
		LaneBits bit = (LaneBits) lanes_at(lane_bits);
		LaneBits found = {0};
		uint64 bits = 0;

		if ((*rows)[word] == 0)
			continue;
#pragma GCC unroll 4
		for (int row = word * WORD_ROWS; row < (word + 1) * WORD_ROWS; row += LANES)
		{
			Lanes a = lanes_at(left + row);
			Lanes b = scalar ? same_right : lanes_at(right + row);

			if (outcome == CMP_EQ)
				found |= (LaneBits) (a == b) & bit;
			else
				found |= (LaneBits) (outcome == CMP_LT ? a < b : a > b) & bit;
			bit <<= LANES;
		}
		for (int lane = 0; lane < LANES; lane++)
			bits |= found[lane];
		(*result)[word] = bits;
	}
}

static pg_attribute_always_inline void
compare_rows(Comparison outcome, const int64 *left, Vector right, const Mask *rows, Mask *result)
{
	bool scalar = right.row_mask == 0;

	if (outcome == CMP_EQ && scalar)
		compare_words(CMP_EQ, true, left, right.values, rows, result);
	else if (outcome == CMP_EQ)
		compare_words(CMP_EQ, false, left, right.values, rows, result);
	else if (outcome == CMP_LT && scalar)
		compare_words(CMP_LT, true, left, right.values, rows, result);
	else if (outcome == CMP_LT)
		compare_words(CMP_LT, false, left, right.values, rows, result);
	else if (scalar)
		compare_words(CMP_GT, true, left, right.values, rows, result);
	else
		compare_words(CMP_GT, false, left, right.values, rows, result);
}

WIDE_TARGET static void
compare_rows_wide(Comparison outcome, const int64 *left, Vector right, const Mask *rows,
				  Mask *result)
{
	compare_rows(outcome, left, right, rows, result);
}

/* The comparison with its sides exchanged. */
static Comparison
commuted(Comparison comparison)
{
	return (comparison & CMP_EQ) | (comparison & CMP_LT ? CMP_GT : 0) |
		   (comparison & CMP_GT ? CMP_LT : 0);
}

void
simd_compare(Comparison comparison, Vector left, Vector right, const Mask *rows, Mask *result)
{
	/* A comparison with two outcomes is the negation of the third. */
	bool negated = (comparison & (comparison - 1)) != 0;
	Comparison outcome = negated ? comparison ^ (CMP_LE | CMP_GT) : comparison;
	Mask found = NO_ROWS;

	if (left.row_mask == 0 && right.row_mask == 0)
		found = comparison_holds(outcome, left.values[0], right.values[0]) ? ALL_ROWS : NO_ROWS;
	else
	{
		const int64 *vector = left.values;

		if (left.row_mask == 0)
		{
			outcome = commuted(outcome);
			vector = right.values;
			right = left;
		}
		if (cpu_is_wide())
			compare_rows_wide(outcome, vector, right, rows, &found);
		else
			compare_rows(outcome, vector, right, rows, &found);
	}
	*result |= *rows & (negated ? ~found : found);
}

/* A word's rows are copied as one run if they are all there, singly if few are, or else blended. */
static pg_attribute_always_inline void
copy_words(bool scalar, int64 *target, const int64 *from, const Mask *rows)
{
	Lanes same = (Lanes){0} + from[0];

	for (int word = 0; word < MASK_WORDS; word++)
	{
		uint64 bits = (*rows)[word];
		int first = word * WORD_ROWS;

		if (bits == PG_UINT64_MAX)
		{
			for (int row = first; row < first + WORD_ROWS; row += LANES)
				lanes_at(target + row) = scalar ? same : lanes_at(from + row);
		}
		else if ((bits & (bits - 1)) == 0)
		{
			if (bits != 0)
			{
				int row = first + __builtin_ctzll(bits);

				target[row] = from[scalar ? 0 : row];
			}
		}
		else
		{
#pragma GCC unroll 4
			for (int row = first; row < first + WORD_ROWS; row += LANES, bits >>= LANES)
			{
				Lanes chosen = lanes_at(lane_selectors[bits % (1 << LANES)]);

				lanes_at(target + row) = ((scalar ? same : lanes_at(from + row)) & chosen) |
										 (lanes_at(target + row) & ~chosen);
			}
		}
	}
}

static pg_attribute_always_inline void
copy_rows(int64 *target, Vector from, const Mask *rows)
{
	if (from.row_mask == 0)
		copy_words(true, target, from.values, rows);
	else
		copy_words(false, target, from.values, rows);
}

WIDE_TARGET static void
copy_rows_wide(int64 *target, Vector from, const Mask *rows)
{
	copy_rows(target, from, rows);
}

void
simd_copy(int64 *target, Vector from, const Mask *rows)
{
	if (cpu_is_wide())
		copy_rows_wide(target, from, rows);
	else
		copy_rows(target, from, rows);
}
