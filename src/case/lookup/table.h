/*
 * table.h
 *		The table from a value to the first arm that has it as a key.
 *
 * The probes for integers and strings are inline and call nothing, for loops
 * over a batch.  Such a loop tests the method once, outside, and calls the
 * probe for it.  lookup_probe() serves every method, a value at a time.
 */
#ifndef CASEOPT_LOOKUP_TABLE_H
#define CASEOPT_LOOKUP_TABLE_H

#include "fmgr.h"

#include "case/lookup/keys.h"

#define LOOKUP_NO_ARM (-1)

/* A string of at most this many bytes is its own fingerprint. */
#define LOOKUP_SHORT_STRING 16

/* Equal values have equal fingerprints.  For integers and short strings the converse holds too. */
typedef struct LookupFingerprint
{
	uint64 head;
	uint64 tail;
	uint32 length;
} LookupFingerprint;

typedef struct LookupEntry
{
	LookupFingerprint print;
	int32 arm;
	int32 equality;
	Datum value; /* for a string, the address of its bytes */
} LookupEntry;

typedef struct LookupTable
{
	LookupOperand operand;

	/* Integers that lie close together index an array.  Its last element stands for all others. */
	int32 *dense;
	uint64 dense_first;
	uint64 dense_count; /* without that last element */

	/* Otherwise, open addressing.  A slot holds an index into entries[], or 0 if it is empty. */
	uint32 *slots;
	uint32 slot_mask;
	int slot_shift;
	LookupEntry *entries;
	uint32 longest; /* string key */

	struct LookupFunctions *functions;
} LookupTable;

/* Builds a table in the current memory context.  It points to the keys' values. */
extern LookupTable *lookup_table_build(const LookupKeys *keys);

/*
 * The arm for a value that is not NULL, or LOOKUP_NO_ARM.  May leave garbage
 * in the current memory context.
 */
extern int32 lookup_probe(const LookupTable *table, Datum value);

static inline uint64
lookup_mix(uint64 left, uint64 right)
{
	left *= UINT64CONST(0x9E3779B97F4A7C15);
	return (left ^ (left >> 32) ^ right) * UINT64CONST(0xD6E8FEB86659FD93);
}

static inline uint32
lookup_first_slot(const LookupTable *table, LookupFingerprint print)
{
	return (uint32) (lookup_mix(print.head + print.length, print.tail) >> table->slot_shift);
}

static inline bool
lookup_same_fingerprint(LookupFingerprint a, LookupFingerprint b)
{
	return ((a.head ^ b.head) | (a.tail ^ b.tail) | (a.length ^ b.length)) == 0;
}

/* What an operand or key of LOOKUP_INTEGER stands for.  An OID counts as signed. */
static inline int64
lookup_integer(Datum value, int16 typlen)
{
	switch (typlen)
	{
		case sizeof(int64):
			return DatumGetInt64(value);
		case sizeof(int32):
			return DatumGetInt32(value);
		case sizeof(int16):
			return DatumGetInt16(value);
		default:
			return (int8) DatumGetChar(value);
	}
}

/* For LOOKUP_INTEGER if table->dense is set.  It has no branch. */
static inline int32
lookup_probe_dense(const LookupTable *table, int64 value)
{
	uint64 index = (uint64) value - table->dense_first;

	return table->dense[Min(index, table->dense_count)];
}

/* For LOOKUP_INTEGER if it is not. */
static inline int32
lookup_probe_sparse(const LookupTable *table, int64 value)
{
	uint32 slot = lookup_first_slot(table, (LookupFingerprint){.head = value});

	for (; table->slots[slot] != 0; slot = (slot + 1) & table->slot_mask)
	{
		const LookupEntry *entry = &table->entries[table->slots[slot]];

		if (entry->print.head == (uint64) value)
			return entry->arm;
	}
	return LOOKUP_NO_ARM;
}

static inline uint64
lookup_load(const char *bytes, size_t size)
{
	uint64 word = 0;

	memcpy(&word, bytes, size);
	return word;
}

/* Two loads that may overlap cover a short string without reading past its end. */
static inline LookupFingerprint
lookup_string_fingerprint(const char *bytes, uint32 length)
{
	LookupFingerprint print = {.length = length};

	if (length >= 8)
	{
		print.head = lookup_load(bytes, 8);
		print.tail = lookup_load(bytes + length - 8, 8);
		for (uint32 i = 8; i + 8 < length; i += 8)
			print.head = lookup_mix(print.head, lookup_load(bytes + i, 8));
	}
	else if (length >= 4)
	{
		print.head = lookup_load(bytes, 4);
		print.tail = lookup_load(bytes + length - 4, 4);
	}
	else if (length > 0)
	{
		print.head = (uint8) bytes[0] << 8 | (uint8) bytes[length / 2];
		print.tail = (uint8) bytes[length - 1];
	}
	return print;
}

static inline uint32
lookup_unpadded_length(const char *bytes, uint32 length)
{
	while (length > 0 && bytes[length - 1] == ' ')
		length--;
	return length;
}

/* For LOOKUP_BYTES, and for LOOKUP_PADDED_BYTES after lookup_unpadded_length(). */
static pg_attribute_always_inline int32
lookup_probe_bytes(const LookupTable *table, const char *bytes, uint32 length)
{
	LookupFingerprint print;
	uint32 slot;

	if (length > LOOKUP_SHORT_STRING && length > table->longest)
		return LOOKUP_NO_ARM;

	print = lookup_string_fingerprint(bytes, length);
	slot = lookup_first_slot(table, print);
	for (; table->slots[slot] != 0; slot = (slot + 1) & table->slot_mask)
	{
		const LookupEntry *entry = &table->entries[table->slots[slot]];

		if (lookup_same_fingerprint(entry->print, print) &&
			(length <= LOOKUP_SHORT_STRING ||
			 memcmp(DatumGetPointer(entry->value), bytes, length) == 0))
			return entry->arm;
	}
	return LOOKUP_NO_ARM;
}

#endif /* CASEOPT_LOOKUP_TABLE_H */
