/*
 * lookup_table.c
 *		The table from a value to the first arm that has it as a key.
 *
 * Keys go in in the order of the CASE and none is ever removed, so a probe
 * meets equal keys in that order too.  Keys therefore need no comparing with
 * each other, for which keys of two types might have no operator.
 *
 * The table is built when a plan runs and not when it is made: the hash of a
 * row value, for one, changes with ALTER TYPE while the plan stays valid.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"

#include "case/lookup/lookup_table.h"
#include "case/vector/column.h"
#include "common/compat.h"

/* An array may have this many elements for each key, and this many in any case. */
#define DENSE_ELEMENTS_PER_KEY 8
#define DENSE_ELEMENTS 4096

/* A collision costs a mispredicted branch, so a table that fits in the cache is kept emptier. */
#define SMALL_TABLE_KEYS 8192
#define SLOTS_PER_KEY(count) ((count) <= SMALL_TABLE_KEYS ? 8 : 2)

typedef struct EqualityFunctions
{
	FmgrInfo equal;
	FmgrInfo key_hash;
	bool key_first;
} EqualityFunctions;

typedef struct LookupFunctions
{
	FmgrInfo operand_hash;
	EqualityFunctions equalities[FLEXIBLE_ARRAY_MEMBER];
} LookupFunctions;

static void *
allocate_array(Size count, Size size)
{
	return palloc_extended(count * size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

static int64
integer_key(const LookupKeys *keys, int index)
{
	const LookupKey *key = &keys->items[index];

	return word_from_datum(key->value, keys->equalities[key->equality].key_typlen, true);
}

static bool
build_dense(LookupTable *table, const LookupKeys *keys)
{
	int64 min = PG_INT64_MAX;
	int64 max = PG_INT64_MIN;
	uint64 span;

	for (int i = 0; i < keys->count; i++)
	{
		min = Min(min, integer_key(keys, i));
		max = Max(max, integer_key(keys, i));
	}
	span = (uint64) max - (uint64) min;
	if (span >= Max((uint64) keys->count * DENSE_ELEMENTS_PER_KEY, DENSE_ELEMENTS))
		return false;

	table->dense_first = min;
	table->dense_count = span + 1;
	table->dense = allocate_array(table->dense_count + 1, sizeof(int32));
	for (uint64 i = 0; i <= table->dense_count; i++)
		table->dense[i] = LOOKUP_NO_ARM;
	for (int i = keys->count - 1; i >= 0; i--)
		table->dense[(uint64) integer_key(keys, i) - table->dense_first] = keys->items[i].arm;
	return true;
}

static LookupFunctions *
load_functions(const LookupKeys *keys)
{
	LookupFunctions *functions = palloc(offsetof(LookupFunctions, equalities) +
										keys->nequalities * sizeof(EqualityFunctions));

	fmgr_info(keys->operand.hash_function, &functions->operand_hash);
	for (int i = 0; i < keys->nequalities; i++)
	{
		fmgr_info(keys->equalities[i].function, &functions->equalities[i].equal);
		fmgr_info(keys->equalities[i].key_hash_function, &functions->equalities[i].key_hash);
		functions->equalities[i].key_first = keys->equalities[i].key_first;
	}
	return functions;
}

static Fingerprint
hash_fingerprint(const LookupTable *table, FmgrInfo *hash, Datum value)
{
	return (Fingerprint){
		.head = DatumGetUInt32(FunctionCall1Coll(hash, table->operand.collation, value))};
}

/* The bytes of a string that count in a comparison. */
static inline Bytes
compared_bytes(const LookupTable *table, Datum value)
{
	Bytes bytes = {DatumGetPointer(value), table->operand.typlen};

	if (table->operand.typlen > 0)
		return bytes;
	return string_bytes_detoasted((int64) value, table->operand.key_class == KEY_PADDED);
}

static LookupEntry
make_entry(const LookupTable *table, const LookupKeys *keys, int index)
{
	const LookupKey *key = &keys->items[index];
	LookupEntry entry = {.arm = key->arm, .equality = key->equality, .value = key->value};

	if (table->operand.key_class == KEY_WORD)
		entry.print.head = integer_key(keys, index);
	else if (table->operand.key_class == KEY_OTHER)
		entry.print = hash_fingerprint(table, &table->functions->equalities[key->equality].key_hash,
									   key->value);
	else
	{
		Bytes bytes = compared_bytes(table, key->value);

		entry.print = string_fingerprint(bytes, WHOLE_STRING);
		entry.value = PointerGetDatum(bytes.data);
	}
	return entry;
}

/* Is one key a plain repetition of the other?  Many of those would make a long chain. */
static bool
repeats(const LookupKeys *keys, const LookupEntry *a, const LookupEntry *b)
{
	const LookupEquality *equality = &keys->equalities[a->equality];

	if (!same_fingerprint(a->print, b->print))
		return false;
	if (keys->operand.key_class == KEY_WORD)
		return true;
	if (keys->operand.key_class == KEY_OTHER)
		return a->equality == b->equality &&
			   datumIsEqual(a->value, b->value, equality->key_typbyval, equality->key_typlen);
	return memcmp(DatumGetPointer(a->value), DatumGetPointer(b->value), a->print.length) == 0;
}

static void
build_slots(LookupTable *table, const LookupKeys *keys)
{
	int bits = pg_ceil_log2_64((uint64) Max(keys->count, 1) * SLOTS_PER_KEY(keys->count));
	uint32 nentries = 0;

	table->slot_shift = 64 - bits;
	table->slot_mask = (UINT64CONST(1) << bits) - 1;
	table->slots = allocate_array((Size) table->slot_mask + 1, sizeof(uint32));
	table->entries = allocate_array(keys->count + 1, sizeof(LookupEntry));

	for (int i = 0; i < keys->count; i++)
	{
		LookupEntry entry = make_entry(table, keys, i);
		uint32 slot = lookup_first_slot(table, entry.print);

		CHECK_FOR_INTERRUPTS();
		while (table->slots[slot] != 0 &&
			   !repeats(keys, &table->entries[table->slots[slot]], &entry))
			slot = (slot + 1) & table->slot_mask;
		if (table->slots[slot] != 0)
			continue;

		table->slots[slot] = ++nentries;
		table->entries[nentries] = entry;
		table->longest = Max(table->longest, entry.print.length);
	}
}

LookupTable *
lookup_table_build(const LookupKeys *keys)
{
	LookupTable *table = palloc0(sizeof(LookupTable));

	table->operand = keys->operand;
	if (keys->operand.key_class == KEY_OTHER)
		table->functions = load_functions(keys);
	if (keys->operand.key_class != KEY_WORD || !build_dense(table, keys))
		build_slots(table, keys);
	return table;
}

static bool
equals_key(const LookupTable *table, const LookupEntry *entry, Datum value)
{
	EqualityFunctions *equality = &table->functions->equalities[entry->equality];
	LOCAL_FCINFO(fcinfo, 2);
	Datum result;

	InitFunctionCallInfoData(*fcinfo, &equality->equal, 2, table->operand.collation, NULL, NULL);
	fcinfo->args[equality->key_first ? 0 : 1] = (NullableDatum){entry->value, false};
	fcinfo->args[equality->key_first ? 1 : 0] = (NullableDatum){value, false};
	result = FunctionCallInvoke(fcinfo);
	return !fcinfo->isnull && DatumGetBool(result);
}

static pg_noinline int32
probe_with_functions(const LookupTable *table, Datum value)
{
	Fingerprint print;
	uint32 slot;

	/* The value is read more than once, so no function may change it in place. */
	value = MakeExpandedObjectReadOnly(value, false, table->operand.typlen);
	print = hash_fingerprint(table, &table->functions->operand_hash, value);
	slot = lookup_first_slot(table, print);
	for (; table->slots[slot] != 0; slot = (slot + 1) & table->slot_mask)
	{
		const LookupEntry *entry = &table->entries[table->slots[slot]];

		if (entry->print.head == print.head && equals_key(table, entry, value))
			return entry->arm;
	}
	return LOOKUP_NO_ARM;
}

static pg_noinline int32
probe_string(const LookupTable *table, Datum value)
{
	/* Like texteq(), fetch no value that its length already rules out. */
	if (table->operand.key_class == KEY_BYTES && table->operand.typlen == -1 &&
		(VARATT_IS_EXTERNAL(DatumGetPointer(value)) ||
		 VARATT_IS_COMPRESSED(DatumGetPointer(value))) &&
		toast_raw_datum_size(value) - VARHDRSZ > table->longest)
		return LOOKUP_NO_ARM;

	return lookup_probe_bytes(table, compared_bytes(table, value));
}

int32
lookup_probe(const LookupTable *table, Datum value)
{
	if (table->dense != NULL)
		return lookup_probe_dense(table, word_from_datum(value, table->operand.typlen, true));
	if (table->operand.key_class == KEY_WORD)
		return lookup_probe_sparse(table, word_from_datum(value, table->operand.typlen, true));
	if (table->operand.key_class == KEY_OTHER)
		return probe_with_functions(table, value);
	return probe_string(table, value);
}

int32
lookup_probe_key(const LookupTable *table, const LookupKeys *keys, int index)
{
	if (table->operand.key_class != KEY_WORD)
		return lookup_probe(table, keys->items[index].value);
	if (table->dense != NULL)
		return lookup_probe_dense(table, integer_key(keys, index));
	return lookup_probe_sparse(table, integer_key(keys, index));
}
