/*
 * lookup_table.h
 *		The table from a value to the first arm that has it as a key.
 *
 * The probes for integers and strings are inline and call nothing, for loops
 * over a batch.  Such a loop tests the keys' class once, outside, and calls the
 * probe for it.  lookup_probe() serves every class, a value at a time.
 */
#ifndef CASEOPT_LOOKUP_TABLE_H
#define CASEOPT_LOOKUP_TABLE_H

#include "fmgr.h"

#include "case/lookup/lookup_keys.h"
#include "case/vector/string_word.h"

#define LOOKUP_NO_ARM (-1)

typedef struct LookupEntry
{
	Fingerprint print; /* for other keys than strings, the word or the hash is its head */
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

/* The same for one of the table's own keys.  A KEY_OTHER must have the operand's type. */
extern int32 lookup_probe_key(const LookupTable *table, const LookupKeys *keys, int index);

static inline uint32
lookup_first_slot(const LookupTable *table, Fingerprint print)
{
	return (uint32) (fingerprint_hash(print) >> table->slot_shift);
}

/* For KEY_WORD if table->dense is set.  It has no branch. */
static inline int32
lookup_probe_dense(const LookupTable *table, int64 value)
{
	uint64 index = (uint64) value - table->dense_first;

	return table->dense[Min(index, table->dense_count)];
}

/* For KEY_WORD if it is not. */
static inline int32
lookup_probe_sparse(const LookupTable *table, int64 value)
{
	uint32 slot = lookup_first_slot(table, (Fingerprint){.head = value});

	for (; table->slots[slot] != 0; slot = (slot + 1) & table->slot_mask)
	{
		const LookupEntry *entry = &table->entries[table->slots[slot]];

		if (entry->print.head == (uint64) value)
			return entry->arm;
	}
	return LOOKUP_NO_ARM;
}

/* For KEY_BYTES, and for KEY_PADDED without the padding. */
static pg_attribute_always_inline int32
lookup_probe_bytes(const LookupTable *table, Bytes bytes)
{
	Fingerprint print;
	uint32 slot;

	if (bytes.length > FINGERPRINT_EXACT_BYTES && bytes.length > table->longest)
		return LOOKUP_NO_ARM;

	print = string_fingerprint(bytes, WHOLE_STRING);
	slot = lookup_first_slot(table, print);
	for (; table->slots[slot] != 0; slot = (slot + 1) & table->slot_mask)
	{
		const LookupEntry *entry = &table->entries[table->slots[slot]];

		if (same_fingerprint(entry->print, print) &&
			(bytes.length <= FINGERPRINT_EXACT_BYTES ||
			 memcmp(DatumGetPointer(entry->value), bytes.data, bytes.length) == 0))
			return entry->arm;
	}
	return LOOKUP_NO_ARM;
}

#endif /* CASEOPT_LOOKUP_TABLE_H */
