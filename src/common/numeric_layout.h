/*
 * numeric_layout.h
 *		The bytes of a numeric, and the bits of its typmod.
 *
 * The server keeps both to itself, in utils/adt/numeric.c: see NumericShort,
 * the NUMERIC_SHORT_ macros, make_result_opt_error() and numerictypmodin().
 * They are on disk, so pg_upgrade holds them still; sql/core_formats.sql fails
 * if they change.
 *
 * Only the short variant is known here, which every finite value below 10^256
 * with at most 63 decimals has: a 16-bit header, then digits in base 10000,
 * the most significant first, with no zero digit at either end.
 */
#ifndef CASEOPT_NUMERIC_LAYOUT_H
#define CASEOPT_NUMERIC_LAYOUT_H

#include "common/bytes.h"

#define NUMERIC_BASE 10000
#define NUMERIC_BASE_DECIMALS 4

#define SHORT_NUMERIC_VARIANT_MASK 0xC000
#define SHORT_NUMERIC_VARIANT 0x8000
#define SHORT_NUMERIC_NEGATIVE 0x2000
#define SHORT_NUMERIC_SCALE_MASK 0x1F80
#define SHORT_NUMERIC_SCALE_SHIFT 7
#define SHORT_NUMERIC_WEIGHT_MASK 0x007F
#define SHORT_NUMERIC_WEIGHT_SIGN 0x0040

typedef struct ShortNumeric
{
	const char *words; /* the header and the digits, within the value */
	int ndigits;	   /* 0 for zero */
	int weight;		   /* the first digit's power of the base */
	int scale;		   /* the decimals that are displayed */
	bool negative;
} ShortNumeric;

/* The digits count from 1.  Word 0 is the header, so it can be read even of a zero. */
static inline uint16
short_numeric_word(const ShortNumeric *number, int index)
{
	uint16 word;

	memcpy(&word, number->words + index * sizeof(uint16), sizeof(uint16));
	return word;
}

/* Returns false for any other variant, and for a value that is compressed or out of line. */
static pg_attribute_always_inline bool
short_numeric_read(Datum numeric, ShortNumeric *number)
{
	Bytes bytes;
	uint16 header;

	if (unlikely(!bytes_in_place(numeric, &bytes)))
		return false;
	number->words = bytes.data;
	header = short_numeric_word(number, 0);
	number->ndigits = (int) (bytes.length / sizeof(uint16)) - 1;
	number->weight = ((header & SHORT_NUMERIC_WEIGHT_MASK) ^ SHORT_NUMERIC_WEIGHT_SIGN) -
					 SHORT_NUMERIC_WEIGHT_SIGN;
	number->scale = (header & SHORT_NUMERIC_SCALE_MASK) >> SHORT_NUMERIC_SCALE_SHIFT;
	number->negative = (header & SHORT_NUMERIC_NEGATIVE) != 0;
	return (header & SHORT_NUMERIC_VARIANT_MASK) == SHORT_NUMERIC_VARIANT;
}

/* A palloc'd numeric.  The parts must be those of a short one; zero has weight 0 and no sign. */
static inline Datum
short_numeric_make(bool negative, int weight, int scale, const uint16 *digits, int ndigits)
{
	Size size = VARHDRSZ + (1 + ndigits) * sizeof(uint16);
	struct varlena *numeric = palloc(size);
	uint16 *words = (uint16 *) VARDATA(numeric);

	SET_VARSIZE(numeric, size);
	words[0] = SHORT_NUMERIC_VARIANT | (negative ? SHORT_NUMERIC_NEGATIVE : 0) |
			   scale << SHORT_NUMERIC_SCALE_SHIFT | (weight & SHORT_NUMERIC_WEIGHT_MASK);
	memcpy(words + 1, digits, ndigits * sizeof(uint16));
	return PointerGetDatum(numeric);
}

/* These two are for a typmod of at least VARHDRSZ.  The scale can be negative from 15 on. */
static inline int
numeric_precision_of(int32 typmod)
{
	return (typmod - VARHDRSZ) >> 16;
}

static inline int
numeric_scale_of(int32 typmod)
{
	return (((typmod - VARHDRSZ) & 0x7FF) ^ 0x400) - 0x400;
}

#endif /* CASEOPT_NUMERIC_LAYOUT_H */
