/*
 * column.h
 *		The values of one batch, a word for each row.
 */
#ifndef CASEOPT_COLUMN_H
#define CASEOPT_COLUMN_H

#include "case/vector/mask.h"

/*
 * A value is held in a word: its Datum, sign-extended from the type's length.
 * So integers, dates and times of any width compare as int64.
 */
static inline int64
word_from_datum(Datum value, int typlen, bool typbyval)
{
	if (!typbyval)
		return (int64) value;
	if (typlen == sizeof(int64))
		return DatumGetInt64(value);
	if (typlen == sizeof(int32))
		return DatumGetInt32(value);
	return typlen == sizeof(int16) ? DatumGetInt16(value) : (DatumGetUInt8(value) ^ 0x80) - 0x80;
}

/* One entry of the child's target list.  Once loaded, it is valid for the live rows. */
typedef struct Column
{
	int index; /* in that target list, from 0 */
	int16 typlen;
	bool typbyval;
	bool loaded;
	Mask nulls;
	int64 values[BATCH_ROWS];
} Column;

/* A word for each row of a batch, or one for all of them.  It does not own them. */
typedef struct Vector
{
	const int64 *values;
	size_t row_mask;
} Vector;

static inline Vector
vector_of(const int64 *values)
{
	return (Vector){values, BATCH_ROWS - 1};
}

static inline Vector
scalar_of(const int64 *value)
{
	return (Vector){value, 0};
}

static inline int64
vector_at(Vector vector, size_t row)
{
	return vector.values[row & vector.row_mask];
}

#endif /* CASEOPT_COLUMN_H */
