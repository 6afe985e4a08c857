/*
 * mask.h
 *		A set of the rows of one batch, a bit for each.
 */
#ifndef CASEOPT_MASK_H
#define CASEOPT_MASK_H

#include "port/pg_bitutils.h"

#define BATCH_ROWS 512
#define WORD_ROWS 64
#define MASK_WORDS (BATCH_ROWS / WORD_ROWS)

/*
 * As a vector type, a mask takes &, | and ~, and a subscript gives one word.
 * Functions take its address: the ABI for passing one depends on the CPU.
 */
typedef uint64 Mask __attribute__((vector_size(MASK_WORDS * sizeof(uint64)), aligned(8)));

#define NO_ROWS ((Mask){0})
#define ALL_ROWS (~NO_ROWS)

/* Declares "row" and visits the mask's rows in order.  Do not leave it by "break". */
#define foreach_row(row, mask) \
	for (size_t word_ = 0; word_ < MASK_WORDS; word_++) \
		for (uint64 bits_ = (mask)[word_], row; \
			 bits_ != 0 && ((row) = word_ * WORD_ROWS + __builtin_ctzll(bits_), true); \
			 bits_ &= bits_ - 1)

static inline bool
mask_is_empty(const Mask *mask)
{
	uint64 any = 0;

#pragma GCC unroll 8
	for (int word = 0; word < MASK_WORDS; word++)
		any |= (*mask)[word];
	return any == 0;
}

static inline bool
masks_overlap(const Mask *a, const Mask *b)
{
	Mask both = *a & *b;

	return !mask_is_empty(&both);
}

static inline bool
mask_is_within(const Mask *part, const Mask *whole)
{
	Mask outside = ~*whole;

	return !masks_overlap(part, &outside);
}

static inline bool
mask_has(const Mask *mask, size_t row)
{
	return ((*mask)[row / WORD_ROWS] >> (row % WORD_ROWS)) & 1;
}

/* Adds the row if the condition holds, without a branch. */
static inline void
mask_add_if(Mask *mask, size_t row, bool condition)
{
	((uint64 *) mask)[row / WORD_ROWS] |= (uint64) condition << (row % WORD_ROWS);
}

static inline void
mask_add(Mask *mask, size_t row)
{
	mask_add_if(mask, row, true);
}

static inline void
mask_remove(Mask *mask, size_t row)
{
	((uint64 *) mask)[row / WORD_ROWS] &= ~(UINT64CONST(1) << (row % WORD_ROWS));
}

static inline int
mask_count(const Mask *mask)
{
	return (int) pg_popcount((const char *) mask, sizeof(Mask));
}

/* The rows of one word that come before "row". */
static inline uint64
mask_word_before(int word, int row)
{
	int count = row - word * WORD_ROWS;

	if (count >= WORD_ROWS)
		return PG_UINT64_MAX;
	return count <= 0 ? 0 : (UINT64CONST(1) << count) - 1;
}

/* Keeps the rows from "first" up to, but not including, "end". */
static inline void
mask_keep_range(Mask *mask, int first, int end)
{
	for (int word = 0; word < MASK_WORDS; word++)
		(*mask)[word] &= mask_word_before(word, end) & ~mask_word_before(word, first);
}

/* The first row at or after "from", or BATCH_ROWS. */
static inline int
mask_next(const Mask *mask, size_t from)
{
	for (; from < BATCH_ROWS; from = (from / WORD_ROWS + 1) * WORD_ROWS)
	{
		uint64 bits = (*mask)[from / WORD_ROWS] >> (from % WORD_ROWS);

		if (bits != 0)
			return (int) from + __builtin_ctzll(bits);
	}
	return BATCH_ROWS;
}

#endif /* CASEOPT_MASK_H */
