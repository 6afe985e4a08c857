/*
 * bytes.h
 *		The contents of a variable-length value, read in place.
 */
#ifndef CASEOPT_BYTES_H
#define CASEOPT_BYTES_H

#include "common/compat.h"

typedef struct Bytes
{
	const char *data; /* not aligned */
	uint32 length;
} Bytes;

/* Points into the value.  Returns false for one that is compressed or out of line. */
static inline bool
bytes_in_place(Datum datum, Bytes *bytes)
{
	const char *value = DatumGetPointer(datum);

	if (likely(VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)))
		*bytes = (Bytes){VARDATA_1B(value), VARSIZE_1B(value) - VARHDRSZ_SHORT};
	else if (VARATT_IS_4B_U(value))
		*bytes = (Bytes){VARDATA_4B(value), VARSIZE_4B(value) - VARHDRSZ};
	else
		return false;
	return true;
}

#endif /* CASEOPT_BYTES_H */
