/*
 * decimal_word.h
 *		A numeric in a word.
 *
 * The low bits hold the display scale and the others the digits as an
 * integer: 12.50 is 1250 at scale 2.  Each value has its own scale, as in
 * PostgreSQL, so results print the same.  A numeric that does not fit, NaN and
 * the infinities are "boxed": the word is an index into the batch's boxes.
 */
#ifndef CASEOPT_DECIMAL_WORD_H
#define CASEOPT_DECIMAL_WORD_H

#include "common/int.h"

#include "case/vector/step.h"

#define DECIMAL_SCALE_BITS 5
#define DECIMAL_MAX_SCALE 18
#define DECIMAL_BOXED ((1 << DECIMAL_SCALE_BITS) - 1) /* in place of the scale */
#define DECIMAL_MAX_DIGITS (PG_INT64_MAX >> DECIMAL_SCALE_BITS)

/*
 * The server rounds a quotient to 16 digits or more, and a / b is at least 1 / b
 * away from an integer unless it is one.  So while "a" has no more digits than
 * this, dividing the integers gives the server's whole part.
 */
#define QUOTIENT_EXACT_DIGITS 16

extern const int64 powers_of_ten[DECIMAL_MAX_SCALE + 1];

static inline int
decimal_scale(int64 word)
{
	return (int) (word & DECIMAL_BOXED);
}

static inline int64
decimal_digits(int64 word)
{
	return word >> DECIMAL_SCALE_BITS;
}

static inline bool
decimal_is_boxed(int64 word)
{
	return decimal_scale(word) == DECIMAL_BOXED;
}

/* Returns false if they do not fit. */
static inline bool
decimal_make(int64 digits, int scale, int64 *word)
{
	*word = (int64) ((uint64) digits << DECIMAL_SCALE_BITS) | scale;
	return digits <= DECIMAL_MAX_DIGITS && digits >= -DECIMAL_MAX_DIGITS &&
		   scale <= DECIMAL_MAX_SCALE;
}

/* Gives the digits of both at the larger scale, and returns that scale, or -1 if it cannot. */
static inline int
decimal_align(int64 a, int64 b, int64 *a_digits, int64 *b_digits)
{
	int scale = Max(decimal_scale(a), decimal_scale(b));

	if (unlikely(scale == DECIMAL_BOXED ||
				 pg_mul_s64_overflow(decimal_digits(a), powers_of_ten[scale - decimal_scale(a)],
									 a_digits) ||
				 pg_mul_s64_overflow(decimal_digits(b), powers_of_ten[scale - decimal_scale(b)],
									 b_digits)))
		return -1;
	return scale;
}

/* Is it finite, in line, below 10^256, with at most 63 decimals?  Then no operator overflows. */
extern bool numeric_is_modest(Datum numeric);

/* Returns false if the numeric would have to be boxed. */
extern bool decimal_parse(Datum numeric, int64 *word);

/* Boxes the numeric if it must.  The numeric must outlive the word. */
extern int64 decimal_from_numeric(Program *program, Datum numeric);
extern void decimals_from_numerics(Program *program, Vector numerics, const Mask *rows,
								   int64 *words);

/* These palloc the numeric, but for one that was boxed. */
extern Datum decimal_to_numeric(const Program *program, int64 word);
extern Datum numeric_from_digits(int64 digits, int scale);

#endif /* CASEOPT_DECIMAL_WORD_H */
