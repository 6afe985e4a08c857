/*
 * decimal.c
 *		Converting between numerics and words.
 *
 * The server keeps the layout of a numeric to itself, but it is an on-disk
 * format and so does not change.  Only its short variant is read and written
 * here: a 16-bit header, then digits in base 10000, the most significant
 * first, with no zero digit at either end.  Anything else is boxed.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "case/kernels/decimal.h"
#include "case/kernels/strings.h"

#define VARIANT_MASK 0xC000
#define VARIANT_SHORT 0x8000
#define NEGATIVE 0x2000
#define SCALE_MASK 0x1F80
#define SCALE_SHIFT 7
#define WEIGHT_MASK 0x007F /* signed: the first digit's power of the base */
#define WEIGHT_SIGN 0x0040

#define BASE 10000
#define BASE_DECIMALS 4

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

/* A value with a one-byte length is not aligned. */
static inline uint16
read_uint16(const char *bytes, int index)
{
	uint16 value;

	memcpy(&value, bytes + index * sizeof(uint16), sizeof(uint16));
	return value;
}

bool
numeric_is_modest(Datum numeric)
{
	Bytes bytes;

	return string_bytes((int64) numeric, false, &bytes) &&
		   (read_uint16(bytes.data, 0) & VARIANT_MASK) == VARIANT_SHORT;
}

/* The digit "back" places before the last, or 0 if there is none. */
static inline int64
digit_from_end(const char *bytes, int ndigits, int back)
{
	int exists = -(ndigits > back);

	return read_uint16(bytes, (ndigits - back) & exists) & exists;
}

static pg_attribute_always_inline bool
parse(Datum numeric, int64 *word)
{
	/* Multiplying a digit by these and shifting by 24 divides it by 1000, 100 and 10. */
	static const int64 reciprocals[BASE_DECIMALS - 1] = {16778, 167773, 1677722};
	Bytes bytes;
	uint16 header;
	int ndigits;
	int scale;
	int weight;
	int zeros;
	int64 digits;
	int64 last;

	if (unlikely(!string_bytes((int64) numeric, false, &bytes)))
		return false;
	ndigits = (int) (bytes.length / sizeof(uint16)) - 1;
	header = read_uint16(bytes.data, 0);
	scale = (header & SCALE_MASK) >> SCALE_SHIFT;
	weight = ((header & WEIGHT_MASK) ^ WEIGHT_SIGN) - WEIGHT_SIGN;

	/* How many decimal zeros follow the last digit at this scale; negative if it has too many. */
	zeros = ndigits == 0 ? 0 : scale + BASE_DECIMALS * (weight + 1 - ndigits);
	if (unlikely((header & VARIANT_MASK) != VARIANT_SHORT || ndigits >= MAX_BASE_DIGITS ||
				 zeros <= -BASE_DECIMALS || zeros > DECIMAL_MAX_SCALE - BASE_DECIMALS))
		return false;

	/* The number of digits is hard to predict, so nothing branches on it. */
	digits = digit_from_end(bytes.data, ndigits, 2) * BASE + digit_from_end(bytes.data, ndigits, 1);
	if (unlikely(ndigits > 3))
		digits += (digit_from_end(bytes.data, ndigits, 4) * BASE +
				   digit_from_end(bytes.data, ndigits, 3)) *
				  BASE * BASE;
	last = digit_from_end(bytes.data, ndigits, 0) *
			   *(zeros < 0 ? &reciprocals[zeros + BASE_DECIMALS - 1] : &powers_of_ten[zeros]) >>
		   (24 & -(zeros < 0));
	if (unlikely(pg_mul_s64_overflow(digits, powers_of_ten[zeros + BASE_DECIMALS], &digits) ||
				 pg_add_s64_overflow(digits, last, &digits)))
		return false;
	return decimal_make(digits * (header & NEGATIVE ? -1 : 1), scale, word);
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
	int in_last = (scale + BASE_DECIMALS - 1) % BASE_DECIMALS + 1;
	int weight = -((scale + BASE_DECIMALS - 1) / BASE_DECIMALS) - 1;
	uint16 buffer[MAX_BASE_DIGITS + 1] = {0};
	int first = lengthof(buffer);
	int end = lengthof(buffer);
	uint16 header = VARIANT_SHORT | (digits < 0 ? NEGATIVE : 0) | scale << SCALE_SHIFT;
	Size size;
	char *numeric;

	Assert(scale >= 0 && scale <= DECIMAL_MAX_SCALE);
	if (rest != 0)
	{
		/* The last digit is filled up with zeros, so that the point falls between two. */
		buffer[--first] = rest % powers_of_ten[in_last] * powers_of_ten[BASE_DECIMALS - in_last];
		for (rest /= powers_of_ten[in_last]; rest != 0; rest /= BASE)
			buffer[--first] = rest % BASE;
		header |= (weight + end - first) & WEIGHT_MASK;
		while (end > first && buffer[end - 1] == 0)
			end--;
	}
	buffer[--first] = header;

	size = (end - first) * sizeof(uint16);
	numeric = palloc(VARHDRSZ + size);
	SET_VARSIZE(numeric, VARHDRSZ + size);
	memcpy(VARDATA(numeric), &buffer[first], size);
	return PointerGetDatum(numeric);
}

Datum
decimal_to_numeric(const Program *program, int64 word)
{
	if (decimal_is_boxed(word))
		return program->boxes[decimal_digits(word)];
	return numeric_from_digits(decimal_digits(word), decimal_scale(word));
}
