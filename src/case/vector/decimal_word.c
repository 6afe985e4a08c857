/*
 * decimal_word.c
 *		Converting between numerics and words.
 *
 * Only the short variant of a numeric is read and written.  Any other is boxed.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "case/vector/decimal_word.h"
#include "common/numeric_layout.h"

/* An int64 has at most this many digits, when the point falls inside one of them. */
#define MAX_BASE_DIGITS 6

const int64 powers_of_ten[DECIMAL_MAX_SCALE + 1] = {
	INT64CONST(1),
	INT64CONST(10),
	INT64CONST(100),
	INT64CONST(1000),
	INT64CONST(10000),
	INT64CONST(100000),
	INT64CONST(1000000),
	INT64CONST(10000000),
	INT64CONST(100000000),
	INT64CONST(1000000000),
	INT64CONST(10000000000),
	INT64CONST(100000000000),
	INT64CONST(1000000000000),
	INT64CONST(10000000000000),
	INT64CONST(100000000000000),
	INT64CONST(1000000000000000),
	INT64CONST(10000000000000000),
	INT64CONST(100000000000000000),
	INT64CONST(1000000000000000000),
};

bool
numeric_is_modest(Datum numeric)
{
	ShortNumeric number;

	return short_numeric_read(numeric, &number);
}

/* The digit "back" places before the last, or 0 if there is none. */
static inline int64
digit_from_end(const ShortNumeric *number, int back)
{
	int exists = -(number->ndigits > back);

	return short_numeric_word(number, (number->ndigits - back) & exists) & exists;
}

static pg_attribute_always_inline bool
parse(Datum numeric, int64 *word)
{
	/* Multiplying a digit by these and shifting by 24 divides it by 1000, 100 and 10. */
	static const int64 reciprocals[NUMERIC_BASE_DECIMALS - 1] = {16778, 167773, 1677722};
	ShortNumeric number;
	int zeros;
	int64 digits;
	int64 last;

	if (unlikely(!short_numeric_read(numeric, &number)))
		return false;

	/* How many decimal zeros follow the last digit at this scale; negative if it has too many. */
	zeros = number.ndigits == 0
				? 0
				: number.scale + NUMERIC_BASE_DECIMALS * (number.weight + 1 - number.ndigits);
	if (unlikely(number.ndigits >= MAX_BASE_DIGITS || zeros <= -NUMERIC_BASE_DECIMALS ||
				 zeros > DECIMAL_MAX_SCALE - NUMERIC_BASE_DECIMALS))
		return false;

	/* The number of digits is hard to predict, so nothing branches on it. */
	digits = digit_from_end(&number, 2) * NUMERIC_BASE + digit_from_end(&number, 1);
	if (unlikely(number.ndigits > 3))
		digits += (digit_from_end(&number, 4) * NUMERIC_BASE + digit_from_end(&number, 3)) *
				  NUMERIC_BASE * NUMERIC_BASE;
	last =
		digit_from_end(&number, 0) * *(zeros < 0 ? &reciprocals[zeros + NUMERIC_BASE_DECIMALS - 1]
												 : &powers_of_ten[zeros]) >>
		(24 & -(zeros < 0));
	if (unlikely(
			pg_mul_s64_overflow(digits, powers_of_ten[zeros + NUMERIC_BASE_DECIMALS], &digits) ||
			pg_add_s64_overflow(digits, last, &digits)))
		return false;
	return decimal_make(digits * (number.negative ? -1 : 1), number.scale, word);
}

bool
decimal_parse(Datum numeric, int64 *word)
{
	return parse(numeric, word);
}

static pg_noinline int64
box(Program *program, Datum numeric)
{
	if (program->nboxes == program->boxes_allocated)
	{
		Datum *full = program->boxes;

		program->boxes_allocated = Max(program->nboxes * 2, BATCH_ROWS);
		program->boxes =
			MemoryContextAlloc(program->batch_memory, program->boxes_allocated * sizeof(Datum));
		if (program->nboxes > 0)
			memcpy(program->boxes, full, program->nboxes * sizeof(Datum));
	}

	/* Otherwise each of the server's functions would copy it, to widen its header. */
	if (VARATT_IS_SHORT(DatumGetPointer(numeric)) && !VARATT_IS_EXTERNAL(DatumGetPointer(numeric)))
	{
		MemoryContext caller = MemoryContextSwitchTo(program->batch_memory);

		numeric = PointerGetDatum(PG_DETOAST_DATUM(numeric));
		MemoryContextSwitchTo(caller);
	}
	program->boxes[program->nboxes] = numeric;
	return (int64) program->nboxes++ << DECIMAL_SCALE_BITS | DECIMAL_BOXED;
}

int64
decimal_from_numeric(Program *program, Datum numeric)
{
	int64 word;

	return likely(parse(numeric, &word)) ? word : box(program, numeric);
}

void
decimals_from_numerics(Program *program, Vector numerics, const Mask *rows, int64 *words)
{
	foreach_row(row, *rows)
	{
		Datum numeric = (Datum) vector_at(numerics, row);
		int64 word;

		words[row] = likely(parse(numeric, &word)) ? word : box(program, numeric);
	}
}

Datum
numeric_from_digits(int64 digits, int scale)
{
	uint64 rest = digits < 0 ? -(uint64) digits : (uint64) digits;
	int in_last = (scale + NUMERIC_BASE_DECIMALS - 1) % NUMERIC_BASE_DECIMALS + 1;
	int weight = 0;
	uint16 buffer[MAX_BASE_DIGITS] = {0};
	int first = lengthof(buffer);
	int end = lengthof(buffer);

	Assert(scale >= 0 && scale <= DECIMAL_MAX_SCALE);
	if (rest != 0)
	{
		/* The last digit is filled up with zeros, so that the point falls between two. */
		buffer[--first] =
			rest % powers_of_ten[in_last] * powers_of_ten[NUMERIC_BASE_DECIMALS - in_last];
		for (rest /= powers_of_ten[in_last]; rest != 0; rest /= NUMERIC_BASE)
			buffer[--first] = rest % NUMERIC_BASE;
		weight = end - first - 1 - (scale + NUMERIC_BASE_DECIMALS - 1) / NUMERIC_BASE_DECIMALS;
		while (end > first && buffer[end - 1] == 0)
			end--;
	}
	return short_numeric_make(digits < 0, weight, scale, buffer + first, end - first);
}

Datum
decimal_to_numeric(const Program *program, int64 word)
{
	if (decimal_is_boxed(word))
		return program->boxes[decimal_digits(word)];
	return numeric_from_digits(decimal_digits(word), decimal_scale(word));
}
