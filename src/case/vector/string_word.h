/*
 * string_word.h
 *		Comparing and hashing strings by their bytes, for kernels, groups and lookups.
 */
#ifndef CASEOPT_STRING_WORD_H
#define CASEOPT_STRING_WORD_H

#include "fmgr.h"

#include "common/bytes.h"

/* Returns false for a value that is compressed or out of line.  Padding is trailing blanks. */
static inline bool
string_bytes(int64 word, bool padded, Bytes *bytes)
{
	if (!bytes_in_place((Datum) word, bytes))
		return false;
	while (padded && bytes->length > 0 && bytes->data[bytes->length - 1] == ' ')
		bytes->length--;
	return true;
}

/* The same for any value.  It may leave a copy in the current memory context. */
static inline Bytes
string_bytes_detoasted(int64 word, bool padded)
{
	Bytes bytes = {0};

	if (unlikely(!string_bytes(word, padded, &bytes)))
		string_bytes((int64) PointerGetDatum(PG_DETOAST_DATUM_PACKED((Datum) word)), padded,
					 &bytes);
	return bytes;
}

static inline bool
same_bytes(Bytes a, Bytes b)
{
	return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

/* Equal strings have equal fingerprints.  Up to this many bytes, the converse holds too. */
#define FINGERPRINT_EXACT_BYTES 16

typedef struct Fingerprint
{
	uint64 head;
	uint64 tail;
	uint32 length;
} Fingerprint;

static inline uint64
mix_words(uint64 left, uint64 right)
{
	left *= UINT64CONST(0x9E3779B97F4A7C15);
	return (left ^ (left >> 32) ^ right) * UINT64CONST(0xD6E8FEB86659FD93);
}

static inline uint64
load_word(const char *data, size_t size)
{
	uint64 word = 0;

	memcpy(&word, data, size);
	return word;
}

#define WHOLE_STRING PG_UINT32_MAX

/*
 * Covers the string's end and up to "hashed" bytes from its start.  The loads
 * overlap, so that nothing past the end is read.
 */
static inline Fingerprint
string_fingerprint(Bytes bytes, uint32 hashed)
{
	const char *data = bytes.data;
	uint32 length = bytes.length;
	Fingerprint print = {.length = length};

	if (length >= 8)
	{
		print.head = load_word(data, 8);
		print.tail = load_word(data + length - 8, 8);
		for (uint32 i = 8; i + 8 < length && i < hashed; i += 8)
			print.head = mix_words(print.head, load_word(data + i, 8));
	}
	else if (length >= 4)
	{
		print.head = load_word(data, 4);
		print.tail = load_word(data + length - 4, 4);
	}
	else if (length > 0)
	{
		print.head = (uint8) data[0] << 8 | (uint8) data[length / 2];
		print.tail = (uint8) data[length - 1];
	}
	return print;
}

static inline bool
same_fingerprint(Fingerprint a, Fingerprint b)
{
	return ((a.head ^ b.head) | (a.tail ^ b.tail) | (a.length ^ b.length)) == 0;
}

/* Its upper bits are the best mixed. */
static inline uint64
fingerprint_hash(Fingerprint print)
{
	return mix_words(print.head + print.length, print.tail);
}

/* A string of up to this many bytes has a code that no other string has. */
#define STRING_EXACT_BYTES 7

/* A fingerprint in one word, which vector instructions compare.  An inexact one is negative. */
static inline int64
string_code(Bytes bytes, uint32 hashed)
{
	const char *data = bytes.data;
	uint64 length = bytes.length;
	uint64 code;

	if (length > STRING_EXACT_BYTES)
		return (int64) fingerprint_hash(string_fingerprint(bytes, hashed)) | PG_INT64_MIN;
	if (length == 0)
		return 0;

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

#endif /* CASEOPT_STRING_WORD_H */
