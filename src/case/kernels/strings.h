/*
 * strings.h
 *		Strings in words, for comparing and grouping.
 */
#ifndef CASEOPT_CASE_STRINGS_H
#define CASEOPT_CASE_STRINGS_H

#include "case/lookup/table.h"
#include "compat.h"

typedef struct Bytes
{
	const char *data;
	uint32 length;
} Bytes;

/* Returns false for a value that is compressed or out of line.  Padding is trailing blanks. */
static inline bool
string_bytes(int64 word, bool padded, Bytes *bytes)
{
	const char *value = DatumGetPointer((Datum) word);

	if (likely(VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)))
		*bytes = (Bytes){VARDATA_1B(value), VARSIZE_1B(value) - VARHDRSZ_SHORT};
	else if (VARATT_IS_4B_U(value))
		*bytes = (Bytes){VARDATA_4B(value), VARSIZE_4B(value) - VARHDRSZ};
	else
		return false;

	if (padded)
		bytes->length = lookup_unpadded_length(bytes->data, bytes->length);
	return true;
}

static inline bool
same_bytes(Bytes a, Bytes b)
{
	return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

/* A string of up to this many bytes has a code that no other string has. */
#define STRING_EXACT_BYTES 7

/*
 * Equal strings have equal codes.  That of a longer string is negative, and
 * is a hash of its length, its end and up to "hashed" bytes from its start.
 */
static inline int64
string_code(Bytes bytes, uint32 hashed)
{
	const char *data = bytes.data;
	uint64 length = bytes.length;
	uint64 code;

	if (length > STRING_EXACT_BYTES)
	{
		code = lookup_load(data + length - 8, 8) + length;
		for (uint32 i = 0; i + 8 < length && i < hashed; i += 8)
			code = lookup_mix(code, lookup_load(data + i, 8));
		return (int64) code | PG_INT64_MIN;
	}
	if (length == 0)
		return 0;

	/* The pieces overlap, so that nothing past the end is read. */
	if (length >= 4)
	{
		uint32 head;
		uint16 middle;

		memcpy(&head, data, sizeof(head));
		memcpy(&middle, data + length - 3, sizeof(middle));
		code = (uint64) middle << 32 | head;
	}
	else
		code = (uint8) data[length / 2] << 8 | (uint8) data[0];
	return (int64) (length << 56 | (uint64) (uint8) data[length - 1] << 48 | code);
}

/* Does the collation make strings equal only if their bytes are? */
extern bool collation_is_bytewise(Oid collation);

#endif /* CASEOPT_CASE_STRINGS_H */
