/*
 * float_word.h
 *		Floats in words.
 */
#ifndef CASEOPT_FLOAT_WORD_H
#define CASEOPT_FLOAT_WORD_H

#include <math.h>

static inline float8
word_to_float(int64 word, bool is_float4)
{
	return is_float4 ? DatumGetFloat4((Datum) word) : DatumGetFloat8((Datum) word);
}

static inline int64
word_from_float(float8 value, bool is_float4)
{
	if (is_float4)
		return DatumGetInt32(Float4GetDatum((float4) value));
	return (int64) Float8GetDatum(value);
}

/* An integer that sorts as PostgreSQL sorts the float: -0 equals 0, and NaN comes last. */
static inline int64
float_rank(float8 value)
{
	int64 bits = (int64) Float8GetDatum(value);
	int64 magnitude = bits & PG_INT64_MAX;
	int64 sign = bits >> 63;

	return __builtin_isnan(value) ? PG_INT64_MAX : (magnitude ^ sign) - sign;
}

#endif /* CASEOPT_FLOAT_WORD_H */
