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

#include "case/compat.h"
#include "case/kernels/decimal.h"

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
	const char *bytes = DatumGetPointer(numeric);

	return !VARATT_IS_EXTERNAL(bytes) && !VARATT_IS_COMPRESSED(bytes) &&
		   (read_uint16(VARDATA_ANY(bytes), 0) & VARIANT_MASK) == VARIANT_SHORT;
}

static pg_attribute_always_inline bool
parse(Datum numeric, int64 *word)
{
	/* For 0 to 3 surplus zeros: multiplying and shifting divides a digit by that power of ten. */
	static const uint32 reciprocals[BASE_DECIMALS] = {1 << 24, 1677722, 167773, 16778};
	const char *bytes = DatumGetPointer(numeric);
	int ndigits;
	uint16 header;
	int scale;
	int zeros;
	int64 digits = 0;
	uint64 last;

	if (unlikely(VARATT_IS_EXTERNAL(bytes) || VARATT_IS_COMPRESSED(bytes)))
		return false;
	ndigits = (int) (VARSIZE_ANY_EXHDR(bytes) / sizeof(uint16)) - 1;
	bytes = VARDATA_ANY(bytes);
	header = read_uint16(bytes, 0);
	scale = (header & SCALE_MASK) >> SCALE_SHIFT;
	if (unlikely((header & VARIANT_MASK) != VARIANT_SHORT || ndigits >= MAX_BASE_DIGITS))
		return false;
	if (ndigits == 0)
		return decimal_make(0, scale, word);

	/* How many decimal zeros follow the last digit at this scale; negative if it has too many. */
	zeros = scale + BASE_DECIMALS * (((header & WEIGHT_MASK) ^ WEIGHT_SIGN) - WEIGHT_SIGN + 1 - ndigits);
	if (unlikely(zeros <= -BASE_DECIMALS || zeros > DECIMAL_MAX_SCALE - BASE_DECIMALS))
		return false;

	for (int i = 1; i < ndigits; i++)
		digits = digits * BASE + read_uint16(bytes, i);
	last = (uint64) read_uint16(bytes, ndigits) * reciprocals[Max(-zeros, 0)] >> 24;
	if (unlikely(pg_mul_s64_overflow(digits, powers_of_ten[zeros + BASE_DECIMALS], &digits) ||
				 pg_add_s64_overflow(digits, (int64) last * powers_of_ten[Max(zeros, 0)], &digits)))
		return false;
	return decimal_make(header & NEGATIVE ? -digits : digits, scale, word);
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
	program->boxes[program->nboxes] = numeric;
	return (int64) program->nboxes++ << DECIMAL_SCALE_BITS | DECIMAL_BOXED;
}

int64
decimal_from_numeric(Program *program, Datum numeric)
{
	int64 word;

	return likely(parse(numeric, &word)) ? word : box(program, numeric);
}

Datum
numeric_from_digits(int64 digits, int scale)
{
	uint64 rest = digits < 0 ? -(uint64) digits : (uint64) digits;
	int in_last = (scale + BASE_DECIMALS - 1) % BASE_DECIMALS + 1;
	int weight = -((scale + BASE_DECIMALS - 1) / BASE_DECIMALS) - 1;
	uint16 buffer[MAX_BASE_DIGITS + 1];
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
		while (buffer[end - 1] == 0)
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
