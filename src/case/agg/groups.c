/*
 * groups.c
 *		The hash table that gives each row of a batch its group's number.
 *
 * Each key is first reduced, a column at a time, to a 64-bit code.  For
 * integers and short strings equal codes mean equal keys, so the probe touches
 * no value.  Only the rows with a code that is a mere hash compare theirs.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "case/agg/groups.h"
#include "case/vector/decimal_word.h"
#include "case/vector/key_class.h"
#include "case/vector/simd.h"
#include "case/vector/string_word.h"

/* Odd, so that multiplying by it loses nothing.  It spreads consecutive integers evenly. */
#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)

/* An arbitrary word.  A value with the same code is told from NULL by comparing. */
#define NULL_CODE INT64CONST(0x5BD1E9955BD1E995)

/* A table has this many slots for each group that it has room for, or more. */
#define SLOTS_PER_GROUP 2

/* A table with more slots than this does not stay in the cache of a CPU core. */
#define CACHED_SLOT_BITS 14

/* Values get this much whatever the limit, so that each pass gets on. */
#define MIN_VALUE_BYTES 8192

/* Marks a number that is a hash, and so bounds those of groups. */
#define MISSED ((uint32) 1 << 31)

#define RECENT_BITS 10
#define REPEAT_TRIALS 4
#define MIN_ROWS_FOR_REPEATS 32

typedef struct Key
{
	KeyClass key_class;
	Oid collation;
	FmgrInfo equal;
	FmgrInfo hash;
	const int64 *codes; /* "own_codes", or the values if those will do */
	int64 own_codes[BATCH_ROWS];
} Key;

typedef struct Slot
{
	uint64 hash;
	uint32 group_plus_one; /* 0 if the slot is empty */
} Slot;

/* One column of one group. */
typedef struct Cell
{
	int64 code;
	Datum value;
	bool isnull;
} Cell;

struct Groups
{
	GroupsSpec spec;
	int nkeys;
	Key *keys;
	MemoryContext context;

	uint32 count;
	uint32 capacity;
	Size room_for_values; /* at that capacity */
	bool full;
	Cell *cells;
	Slot *slots;
	int slot_bits;
	int repeat_trials; /* batches in which looking for repeats may yet fail */
};

Groups *
groups_create(const GroupsSpec *spec)
{
	Groups *groups = palloc0(sizeof(Groups));

	groups->spec = *spec;
	groups->nkeys = list_length(spec->operators);
	groups->keys = palloc0(groups->nkeys * sizeof(Key));
	groups->context = CurrentMemoryContext;

	for (int i = 0; i < groups->nkeys; i++)
	{
		Key *key = &groups->keys[i];
		Oid opno = list_nth_oid(spec->operators, i);
		Oid hash;

		if (!get_op_hash_functions(opno, &hash, NULL))
			elog(ERROR, "could not find hash function for hash operator %u", opno);
		fmgr_info(hash, &key->hash);
		fmgr_info(get_opcode(opno), &key->equal);
		key->collation = list_nth_oid(spec->collations, i);
		key->key_class = key_class_of(key->equal.fn_oid, key->collation);

		/* Only a value with a length word is read as a string. */
		if (key->key_class == KEY_BYTES && spec->columns[i].typlen != -1)
			key->key_class = KEY_OTHER;
		if (key->key_class != KEY_WORD)
			groups->repeat_trials = REPEAT_TRIALS;
	}
	return groups;
}

static inline uint64
mix_code(uint64 hash, int64 code)
{
	return ((hash ^ hash >> 32) + code) * HASH_MULTIPLIER;
}

static inline uint64
first_slot(uint64 hash, int slot_bits)
{
	return hash >> (64 - slot_bits);
}

static uint64
slots_for(uint64 capacity)
{
	return pg_nextpower2_64(capacity * SLOTS_PER_GROUP);
}

static Size
array_bytes(const Groups *groups, uint64 capacity)
{
	return capacity * (groups->spec.ncolumns * sizeof(Cell) + groups->spec.extra_per_group) +
		   slots_for(capacity) * sizeof(Slot);
}

static void
rehash(Groups *groups, uint64 nslots)
{
	Slot *old_slots = groups->slots;
	uint64 nold = old_slots != NULL ? UINT64CONST(1) << groups->slot_bits : 0;

	groups->slots = MemoryContextAllocExtended(groups->context, nslots * sizeof(Slot),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	groups->slot_bits = pg_leftmost_one_pos64(nslots);

	for (uint64 old = 0; old < nold; old++)
	{
		uint64 slot = first_slot(old_slots[old].hash, groups->slot_bits);

		CHECK_FOR_INTERRUPTS();
		if (old_slots[old].group_plus_one == 0)
			continue;
		while (groups->slots[slot].group_plus_one != 0)
			slot = (slot + 1) & (nslots - 1);
		groups->slots[slot] = old_slots[old];
	}
	if (old_slots != NULL)
		pfree(old_slots);
}

/*
 * Makes room for "wanted" groups, or as many as fit if their values are like
 * the others'.  With no others to go by, half of the memory is left for them.
 */
static void
grow(Groups *groups, uint64 wanted)
{
	const GroupsSpec *spec = &groups->spec;
	Size value_bytes =
		groups->count > 0 ? spec->values->mem_allocated / groups->count : array_bytes(groups, 1);
	uint64 least = groups->capacity + groups->capacity / 16 + 1;
	uint64 capacity = Max(wanted, 2 * (uint64) groups->capacity);
	Size cell_bytes;

	while (capacity > 1 && (capacity >= MISSED ||
							array_bytes(groups, capacity) + capacity * value_bytes > spec->limit))
	{
		capacity -= capacity / 8 + 1;
		if (capacity < least && groups->capacity > 0)
			return;
	}
	capacity = Max(capacity, 1);

	cell_bytes = capacity * spec->ncolumns * sizeof(Cell);
	groups->cells = groups->cells != NULL ? repalloc_huge(groups->cells, cell_bytes)
										  : MemoryContextAllocHuge(groups->context, cell_bytes);
	if (groups->capacity == 0 || slots_for(capacity) > slots_for(groups->capacity))
		rehash(groups, slots_for(capacity));
	groups->capacity = (uint32) capacity;
	groups->room_for_values =
		Max(spec->limit - Min(array_bytes(groups, capacity), spec->limit), MIN_VALUE_BYTES);
}

static pg_noinline int64
toasted_code(int64 value, bool padded)
{
	int64 code = string_code(string_bytes_detoasted(value, padded), WHOLE_STRING);

	discard_garbage();
	return code;
}

static inline int64
hash_of(Key *key, int64 value)
{
	return DatumGetUInt32(FunctionCall1Coll(&key->hash, key->collation, (Datum) value));
}

/* The code of a numeric that has no decimal is a boxed word, with a hash for its index. */
static inline int64
numeric_code(Key *key, int64 value)
{
	int64 word;

	if (unlikely(!decimal_parse((Datum) value, &word)) &&
		!decimal_parse(DirectFunctionCall1(numeric_trim_scale, (Datum) value), &word))
		return hash_of(key, value) << DECIMAL_SCALE_BITS | DECIMAL_BOXED;

	while (decimal_scale(word) > 0 && decimal_digits(word) % 10 == 0)
		decimal_make(decimal_digits(word) / 10, decimal_scale(word) - 1, &word);
	return word;
}

/* Sets the key's codes, and adds the rows whose code is not exact to "inexact". */
static void
compute_codes(Key *key, const Field *column, const Mask *rows, Mask *inexact)
{
	Mask nulls = *rows & column->nulls;
	Mask valued = *rows & ~column->nulls;
	const int64 *values = column->values;
	bool padded = key->key_class == KEY_PADDED;
	int64 *codes = key->own_codes;

	key->codes = codes;
	if (key->key_class == KEY_WORD && mask_is_empty(&nulls))
		key->codes = values;
	else if (key->key_class == KEY_WORD)
		memcpy(codes, values, sizeof(key->own_codes));
	else if (key->key_class == KEY_OTHER)
	{
		foreach_row(row, valued)
		{
			codes[row] = hash_of(key, values[row]);
			discard_garbage();
		}
		*inexact |= valued;
	}
	else if (key->key_class == KEY_NUMERIC)
	{
		foreach_row(row, valued)
		{
			codes[row] = numeric_code(key, values[row]);
			mask_add_if(inexact, row, decimal_is_boxed(codes[row]));
			discard_garbage();
		}
	}
	else
	{
		foreach_row(row, valued)
		{
			Bytes bytes;

			codes[row] = likely(string_bytes(values[row], padded, &bytes))
							 ? string_code(bytes, WHOLE_STRING)
							 : toasted_code(values[row], padded);
		}
		simd_compare(CMP_LT, vector_of(codes), scalar_of(&(int64){0}), &valued, inexact);
	}

	foreach_row(row, nulls)
	{
		codes[row] = NULL_CODE;
	}
	simd_compare(CMP_EQ, vector_of(key->codes), scalar_of(&(int64){NULL_CODE}), rows, inexact);
}

/* Given that the codes are equal. */
static pg_noinline bool
same_values(Groups *groups, const Cell *cells, size_t row)
{
	const Field *columns = groups->spec.columns;

	discard_garbage();
	for (int i = 0; i < groups->nkeys; i++)
	{
		Key *key = &groups->keys[i];
		int64 value = columns[i].values[row];
		Bytes a;
		Bytes b;

		if (cells[i].isnull != mask_has(&columns[i].nulls, row))
			return false;
		if (cells[i].isnull || key->key_class == KEY_WORD)
			continue;

		if ((key->key_class == KEY_BYTES || key->key_class == KEY_PADDED) &&
			string_bytes(value, key->key_class == KEY_PADDED, &a) &&
			string_bytes((int64) cells[i].value, key->key_class == KEY_PADDED, &b))
		{
			if (!same_bytes(a, b))
				return false;
		}
		else if (!DatumGetBool(
					 FunctionCall2Coll(&key->equal, key->collation, (Datum) value, cells[i].value)))
			return false;
	}
	return true;
}

/* Takes the empty slot at which the search for the row's keys has ended. */
static pg_noinline uint32
add_group(Groups *groups, Slot *slot, uint64 hash, size_t row)
{
	const GroupsSpec *spec = &groups->spec;
	Cell *cells = &groups->cells[(Size) groups->count * spec->ncolumns];
	MemoryContext caller;

	groups->full |= groups->count == groups->capacity ||
					(groups->count > 0 && spec->values->mem_allocated > groups->room_for_values);
	if (groups->full)
		return MISSED | (uint32) (hash ^ hash >> 32);

	caller = MemoryContextSwitchTo(spec->values);
	for (int i = 0; i < spec->ncolumns; i++)
	{
		const Field *column = &spec->columns[i];

		cells[i] = (Cell){.code = i < groups->nkeys ? groups->keys[i].codes[row] : 0,
						  .isnull = mask_has(&column->nulls, row)};
		if (!cells[i].isnull)
			cells[i].value =
				datumCopy((Datum) column->values[row], column->typbyval, column->typlen);
	}
	MemoryContextSwitchTo(caller);

	*slot = (Slot){hash, groups->count + 1};
	return groups->count++;
}

static pg_attribute_always_inline uint64
hash_of_row(const Key *keys, int nkeys, size_t row)
{
	uint64 hash = 0;

	for (int i = 0; i < nkeys; i++)
		hash = mix_code(hash, keys[i].codes[row]);
	return hash;
}

/* In a large table, most of a probe is waiting for memory, and the rows can wait together. */
static void
prefetch_slots(const Groups *groups, const Mask *rows)
{
	foreach_row(row, *rows)
	{
		uint64 hash = hash_of_row(groups->keys, groups->nkeys, row);

		__builtin_prefetch(&groups->slots[first_slot(hash, groups->slot_bits)], 0, 2);
	}
}

/* The hash and all codes but the first determine the first, so that one is not compared. */
static pg_attribute_always_inline void
probe_rows(Groups *groups, int nkeys, const Mask *rows, const Mask *inexact, uint32 *group_of)
{
	const Key *keys = groups->keys;
	Slot *slots = groups->slots;
	int slot_bits = groups->slot_bits;
	uint64 slot_mask = (UINT64CONST(1) << slot_bits) - 1;

	foreach_row(row, *rows)
	{
		uint64 hash = hash_of_row(keys, nkeys, row);

		for (uint64 index = first_slot(hash, slot_bits);; index = (index + 1) & slot_mask)
		{
			Slot *slot = &slots[index];
			const Cell *cells;
			bool same;

			if (unlikely(slot->group_plus_one == 0))
			{
				group_of[row] = add_group(groups, slot, hash, row);
				break;
			}

			cells = &groups->cells[(Size) (slot->group_plus_one - 1) * groups->spec.ncolumns];
			same = slot->hash == hash;
			for (int i = 1; i < nkeys; i++)
				same &= cells[i].code == keys[i].codes[row];
			if (likely(same) && (!mask_has(inexact, row) || same_values(groups, cells, row)))
			{
				group_of[row] = slot->group_plus_one - 1;
				break;
			}
		}
	}
}

static void
find_groups(Groups *groups, const Mask *rows, uint32 *group_of)
{
	Mask inexact = NO_ROWS;

	for (int i = 0; i < groups->nkeys; i++)
		compute_codes(&groups->keys[i], &groups->spec.columns[i], rows, &inexact);
	if (groups->slot_bits > CACHED_SLOT_BITS)
		prefetch_slots(groups, rows);
	if (groups->nkeys == 1)
		probe_rows(groups, 1, rows, &inexact, group_of);
	else if (groups->nkeys == 2)
		probe_rows(groups, 2, rows, &inexact, group_of);
	else
		probe_rows(groups, groups->nkeys, rows, &inexact, group_of);
}

/*
 * The labels of a CASE are the same few pointers over and over.  Only the
 * first row with each set of words is looked up, and the others follow it.
 */
static pg_attribute_always_inline void
find_groups_of_repeats(Groups *groups, int nkeys, const Mask *rows, uint32 *group_of)
{
	const Field *columns = groups->spec.columns;
	int16 recent[1 << RECENT_BITS];
	int16 leader_of[BATCH_ROWS];
	Mask leaders = NO_ROWS;
	Mask followers;

	for (int i = 0; i < nkeys; i++)
		leaders |= *rows & columns[i].nulls;
	followers = *rows & ~leaders;

	memset(recent, -1, sizeof(recent));
	foreach_row(row, followers)
	{
		uint64 hash = 0;
		int16 *leader;
		bool same;

		for (int i = 0; i < nkeys; i++)
			hash = mix_code(hash, columns[i].values[row]);
		leader = &recent[first_slot(hash, RECENT_BITS)];
		same = *leader >= 0;
		for (int i = 0; i < nkeys; i++)
			same = same && columns[i].values[*leader] == columns[i].values[row];
		if (unlikely(!same))
		{
			*leader = (int16) row;
			mask_add(&leaders, row);
		}
		leader_of[row] = *leader;
	}

	find_groups(groups, &leaders, group_of);
	foreach_row(row, followers)
	{
		group_of[row] = group_of[leader_of[row]];
	}
	if (mask_count(&leaders) * 2 > mask_count(rows))
		groups->repeat_trials--;
}

void
groups_assign(Groups *groups, Mask *rows, Mask *missed, uint32 *group_of)
{
	int nrows = mask_count(rows);

	*missed = NO_ROWS;
	if (nrows == 0)
		return;
	if (!groups->full && groups->count + nrows > groups->capacity)
		grow(groups, groups->count + nrows);

	if (groups->repeat_trials == 0 || nrows < MIN_ROWS_FOR_REPEATS)
		find_groups(groups, rows, group_of);
	else if (groups->nkeys == 1)
		find_groups_of_repeats(groups, 1, rows, group_of);
	else
		find_groups_of_repeats(groups, groups->nkeys, rows, group_of);

	if (!groups->full)
		return;
	foreach_row(row, *rows)
	{
		mask_add_if(missed, row, group_of[row] >= MISSED);
	}
	*rows &= ~*missed;
}

uint32
groups_count(const Groups *groups)
{
	return groups->count;
}

uint32
groups_capacity(const Groups *groups)
{
	return groups->capacity;
}

void
groups_fetch(const Groups *groups, uint32 group, Datum *values, bool *nulls)
{
	const Cell *cells = &groups->cells[(Size) group * groups->spec.ncolumns];

	for (int i = 0; i < groups->spec.ncolumns; i++)
	{
		values[i] = cells[i].value;
		nulls[i] = cells[i].isnull;
	}
}

void
groups_clear(Groups *groups)
{
	if (groups->count > 0)
		memset(groups->slots, 0, sizeof(Slot) << groups->slot_bits);
	groups->full = false;
	groups->count = 0;
}
