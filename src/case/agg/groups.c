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
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "case/agg/groups.h"
#include "case/kernels/decimal.h"
#include "case/kernels/simd.h"
#include "case/kernels/strings.h"

/* Odd, so that multiplying by it loses nothing.  It spreads consecutive integers evenly. */
#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)

/* An arbitrary word.  A value with the same code is told from NULL by comparing. */
#define NULL_CODE INT64CONST(0x5BD1E9955BD1E995)

/* A table has this many slots for each group that it has room for, or more. */
#define SLOTS_PER_GROUP 2

#define RECENT_BITS 10
#define REPEAT_TRIALS 4

typedef enum KeyKind
{
	KEY_WORD,	 /* equal if the words are */
	KEY_STRING,	 /* equal if the bytes are */
	KEY_PADDED,	 /* likewise, but for trailing blanks */
	KEY_NUMERIC, /* equal if the decimals are, without trailing zeros */
	KEY_OTHER	 /* hashed and compared by its type's functions */
} KeyKind;

typedef struct Key
{
	KeyKind kind;
	Oid collation;
	FmgrInfo equal;
	FmgrInfo hash;
	int64 codes[BATCH_ROWS];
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
	TupleDesc desc;
	int ncolumns;
	int nkeys;
	Key *keys;
	MemoryContext context;
	MemoryContext values;

	uint32 count;
	Cell *cells;
	Slot *slots;
	int slot_bits;
	bool slots_used;
	int repeat_trials; /* batches in which looking for repeats may yet fail */
};

static KeyKind
key_kind(Oid equal, Oid collation)
{
	switch (equal)
	{
		case F_BOOLEQ:
		case F_CHAREQ:
		case F_INT2EQ:
		case F_INT4EQ:
		case F_INT8EQ:
		case F_OIDEQ:
		case F_ENUM_EQ:
		case F_DATE_EQ:
		case F_TIME_EQ:
		case F_TIMESTAMP_EQ:
		case F_TIMESTAMPTZ_EQ:
			return KEY_WORD;
		case F_NUMERIC_EQ:
			return KEY_NUMERIC;
		case F_TEXTEQ:
			return collation_is_bytewise(collation) ? KEY_STRING : KEY_OTHER;
		case F_BPCHAREQ:
			return collation_is_bytewise(collation) ? KEY_PADDED : KEY_OTHER;
		default:
			return KEY_OTHER;
	}
}

bool
groups_key_is_exact(Oid opno, Oid collation)
{
	KeyKind kind = key_kind(get_opcode(opno), collation);

	return (kind == KEY_WORD || kind == KEY_STRING) && op_hashjoinable(opno, InvalidOid);
}

Groups *
groups_create(TupleDesc desc, int ncolumns, List *operators, List *collations, MemoryContext values)
{
	Groups *groups = palloc0(sizeof(Groups));

	groups->desc = desc;
	groups->ncolumns = ncolumns;
	groups->nkeys = list_length(operators);
	groups->keys = palloc0(groups->nkeys * sizeof(Key));
	groups->context = CurrentMemoryContext;
	groups->values = values;

	for (int i = 0; i < groups->nkeys; i++)
	{
		Key *key = &groups->keys[i];
		Oid opno = list_nth_oid(operators, i);
		Oid hash;

		if (!get_op_hash_functions(opno, &hash, NULL))
			elog(ERROR, "could not find hash function for hash operator %u", opno);
		fmgr_info(hash, &key->hash);
		fmgr_info(get_opcode(opno), &key->equal);
		key->collation = list_nth_oid(collations, i);
		key->kind = key_kind(key->equal.fn_oid, key->collation);
		if (key->kind != KEY_WORD)
			groups->repeat_trials = REPEAT_TRIALS;
	}
	return groups;
}

/* The number of slots is rounded up to a power of two. */
Size
groups_bytes_per_group(int ncolumns)
{
	return ncolumns * sizeof(Cell) + 2 * SLOTS_PER_GROUP * sizeof(Slot);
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

void
groups_reserve(Groups *groups, uint32 capacity)
{
	Slot *old_slots = groups->slots;
	uint64 nold = old_slots != NULL ? UINT64CONST(1) << groups->slot_bits : 0;
	uint64 nslots = pg_nextpower2_64((uint64) capacity * SLOTS_PER_GROUP);
	Size cell_bytes = (Size) capacity * groups->ncolumns * sizeof(Cell);

	groups->cells = groups->cells != NULL ? repalloc_huge(groups->cells, cell_bytes)
										  : MemoryContextAllocHuge(groups->context, cell_bytes);
	groups->slots = MemoryContextAllocExtended(groups->context, nslots * sizeof(Slot),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	groups->slot_bits = pg_leftmost_one_pos64(nslots);

	for (uint64 old = 0; old < nold; old++)
	{
		uint64 slot = first_slot(old_slots[old].hash, groups->slot_bits);

		if (old_slots[old].group_plus_one == 0)
			continue;
		while (groups->slots[slot].group_plus_one != 0)
			slot = (slot + 1) & (nslots - 1);
		groups->slots[slot] = old_slots[old];
	}
	if (old_slots != NULL)
		pfree(old_slots);
}

static pg_noinline int64
toasted_code(int64 value, bool padded)
{
	struct varlena *plain = PG_DETOAST_DATUM_PACKED((Datum) value);
	Bytes bytes = {0};
	int64 code;

	string_bytes((int64) PointerGetDatum(plain), padded, &bytes);
	code = string_code(bytes, PG_UINT32_MAX);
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
compute_codes(Key *key, const Input *input, const Mask *rows, Mask *inexact)
{
	Mask nulls = *rows & input->nulls;
	Mask valued = *rows & ~input->nulls;
	const int64 *values = input->values;
	bool padded = key->kind == KEY_PADDED;
	int64 *codes = key->codes;

	if (key->kind == KEY_WORD)
		memcpy(codes, values, sizeof(key->codes));
	else if (key->kind == KEY_OTHER)
	{
		foreach_row(row, valued)
		{
			codes[row] = hash_of(key, values[row]);
			discard_garbage();
		}
		*inexact |= valued;
	}
	else if (key->kind == KEY_NUMERIC)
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
							 ? string_code(bytes, PG_UINT32_MAX)
							 : toasted_code(values[row], padded);
		}
		simd_compare(CMP_LT, vector_of(codes), scalar_of(&(int64){0}), &valued, inexact);
	}

	foreach_row(row, nulls)
	{
		codes[row] = NULL_CODE;
	}
	simd_compare(CMP_EQ, vector_of(codes), scalar_of(&(int64){NULL_CODE}), rows, inexact);
}

/* Given that the codes are equal. */
static pg_noinline bool
same_values(Groups *groups, const Cell *cells, const Input *inputs, size_t row)
{
	discard_garbage();
	for (int i = 0; i < groups->nkeys; i++)
	{
		Key *key = &groups->keys[i];
		int64 value = inputs[i].values[row];
		Bytes a;
		Bytes b;

		if (cells[i].isnull != mask_has(&inputs[i].nulls, row))
			return false;
		if (cells[i].isnull || key->kind == KEY_WORD)
			continue;

		if ((key->kind == KEY_STRING || key->kind == KEY_PADDED) &&
			string_bytes(value, key->kind == KEY_PADDED, &a) &&
			string_bytes((int64) cells[i].value, key->kind == KEY_PADDED, &b))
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

static pg_noinline uint32
add_group(Groups *groups, const Input *inputs, size_t row)
{
	MemoryContext caller = MemoryContextSwitchTo(groups->values);
	Cell *cells = &groups->cells[(Size) groups->count * groups->ncolumns];

	for (int i = 0; i < groups->ncolumns; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(groups->desc, i);

		cells[i] = (Cell){.code = i < groups->nkeys ? groups->keys[i].codes[row] : 0,
						  .isnull = mask_has(&inputs[i].nulls, row)};
		if (!cells[i].isnull)
			cells[i].value =
				datumCopy((Datum) inputs[i].values[row], attribute->attbyval, attribute->attlen);
	}
	MemoryContextSwitchTo(caller);
	return groups->count++;
}

/* The hash and all codes but the first determine the first, so that one is not compared. */
static pg_attribute_always_inline void
probe_rows(Groups *groups, int nkeys, const Input *inputs, const Mask *rows, const Mask *inexact,
		   uint32 *group_of)
{
	const Key *keys = groups->keys;
	Slot *slots = groups->slots;
	int slot_bits = groups->slot_bits;
	uint64 slot_mask = (UINT64CONST(1) << slot_bits) - 1;

	foreach_row(row, *rows)
	{
		uint64 hash = 0;
		Slot *slot;

		for (int i = 0; i < nkeys; i++)
			hash = mix_code(hash, keys[i].codes[row]);

		for (uint64 index = first_slot(hash, slot_bits);; index = (index + 1) & slot_mask)
		{
			const Cell *cells;
			bool same;

			slot = &slots[index];
			if (unlikely(slot->group_plus_one == 0))
			{
				*slot = (Slot){hash, add_group(groups, inputs, row) + 1};
				break;
			}

			cells = &groups->cells[(Size) (slot->group_plus_one - 1) * groups->ncolumns];
			same = slot->hash == hash;
			for (int i = 1; i < nkeys; i++)
				same &= cells[i].code == keys[i].codes[row];
			if (likely(same) &&
				(!mask_has(inexact, row) || same_values(groups, cells, inputs, row)))
				break;
		}
		group_of[row] = slot->group_plus_one - 1;
	}
}

static void
find_groups(Groups *groups, const Input *inputs, const Mask *rows, uint32 *group_of)
{
	Mask inexact = NO_ROWS;

	groups->slots_used = true;
	for (int i = 0; i < groups->nkeys; i++)
		compute_codes(&groups->keys[i], &inputs[i], rows, &inexact);
	if (groups->nkeys == 1)
		probe_rows(groups, 1, inputs, rows, &inexact, group_of);
	else if (groups->nkeys == 2)
		probe_rows(groups, 2, inputs, rows, &inexact, group_of);
	else
		probe_rows(groups, groups->nkeys, inputs, rows, &inexact, group_of);
}

/*
 * The labels of a CASE are the same few pointers over and over.  Only the
 * first row with each set of words is looked up, and the others follow it.
 */
static pg_attribute_always_inline void
find_groups_of_repeats(Groups *groups, int nkeys, const Input *inputs, const Mask *rows,
					   uint32 *group_of)
{
	int16 recent[1 << RECENT_BITS];
	int16 leader_of[BATCH_ROWS];
	Mask leaders = NO_ROWS;
	Mask followers;

	for (int i = 0; i < nkeys; i++)
		leaders |= *rows & inputs[i].nulls;
	followers = *rows & ~leaders;

	memset(recent, -1, sizeof(recent));
	foreach_row(row, followers)
	{
		uint64 hash = 0;
		int16 *leader;
		bool same;

		for (int i = 0; i < nkeys; i++)
			hash = mix_code(hash, inputs[i].values[row]);
		leader = &recent[first_slot(hash, RECENT_BITS)];
		same = *leader >= 0;
		for (int i = 0; i < nkeys; i++)
			same = same && inputs[i].values[*leader] == inputs[i].values[row];
		if (unlikely(!same))
		{
			*leader = (int16) row;
			mask_add(&leaders, row);
		}
		leader_of[row] = *leader;
	}

	find_groups(groups, inputs, &leaders, group_of);
	foreach_row(row, followers)
	{
		group_of[row] = group_of[leader_of[row]];
	}
	if (mask_count(&leaders) * 2 > mask_count(rows))
		groups->repeat_trials--;
}

uint32
groups_assign(Groups *groups, const Input *inputs, const Mask *rows, bool merge, uint32 *group_of)
{
	if (!merge)
	{
		foreach_row(row, *rows)
		{
			group_of[row] = add_group(groups, inputs, row);
		}
	}
	else if (groups->repeat_trials == 0)
		find_groups(groups, inputs, rows, group_of);
	else if (groups->nkeys == 1)
		find_groups_of_repeats(groups, 1, inputs, rows, group_of);
	else
		find_groups_of_repeats(groups, groups->nkeys, inputs, rows, group_of);
	return groups->count;
}

void
groups_fetch(const Groups *groups, uint32 group, Datum *values, bool *nulls)
{
	const Cell *cells = &groups->cells[(Size) group * groups->ncolumns];

	for (int i = 0; i < groups->ncolumns; i++)
	{
		values[i] = cells[i].value;
		nulls[i] = cells[i].isnull;
	}
}

void
groups_clear(Groups *groups)
{
	if (groups->slots_used)
		memset(groups->slots, 0, sizeof(Slot) << groups->slot_bits);
	groups->slots_used = false;
	groups->count = 0;
}
