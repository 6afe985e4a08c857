/*
 * join_table.c
 *		The rows of a Hash Join's table as columns, with an index that is probed by the batch.
 *
 * The stock table is read once.  After that a probe takes no tuple apart: it
 * finds the number of an entry, and each column is an array by that number.
 *
 * The index is an array of chains.  Where the key is one integer or date whose
 * values lie close together, as a dimension's do, the key itself is the place
 * in that array.  Otherwise the upper bits of its hash are.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/nodeHash.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "case/join/core_join.h"
#include "case/join/join_keys.h"
#include "case/join/join_table.h"
#include "case/vector/string_word.h"

/* Most chains are empty, so that a branch on a miss is predicted. */
#define CHAINS_PER_ENTRY 4

/*
 * With the key as the place, there can be this many for each entry, or any
 * number that is cached.
 */
#define PLACES_PER_ENTRY 16
#define CACHED_PLACES (1 << 18)

#define RECENT_STRING_BITS 8

/* A key or a column of the inner side. */
typedef struct EntryColumn
{
	AttrNumber attno; /* in the Hash node's rows, or 0 if it is computed */
	ExprState *state; /* in that case */
	int16 typlen;
	bool typbyval;
	int64 *values;
	bool *nulls; /* NULL if there is none */

	/* While equal strings are being given the same address; see share_string(). */
	int64 *recent;
	int credit;
} EntryColumn;

struct JoinTable
{
	MemoryContext memory;
	uint32 nentries;
	List *columns;
	List *key_columns;
	JoinKeys *keys;
	const int64 **key_values;

	uint32 *heads;
	uint32 *next;
	bool has_duplicates;

	/* A key that is its own place is less than "span" above "lowest".  Other keys have hashes. */
	uint64 lowest;
	uint64 span;
	uint64 *hashes;
	int shift;

	/* The batch that was last probed, if there are hashes. */
	const int64 *const *probe_keys;
	uint64 probe_hashes[BATCH_ROWS];
	Mask inexact;
};

static EntryColumn *
find_column(const JoinTable *table, AttrNumber attno)
{
	ListCell *lc;

	foreach(lc, table->columns)
		if (((EntryColumn *) lfirst(lc))->attno == attno)
			return lfirst(lc);
	return NULL;
}

static EntryColumn *
add_column(JoinTable *table, Expr *expr)
{
	EntryColumn *column;

	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	if (IsA(expr, Var) && (column = find_column(table, ((Var *) expr)->varattno)) != NULL)
		return column;

	column = palloc0(sizeof(EntryColumn));
	if (IsA(expr, Var))
		column->attno = ((Var *) expr)->varattno;
	else
		column->state = ExecInitExpr(expr, NULL);
	get_typlenbyval(exprType((Node *) expr), &column->typlen, &column->typbyval);
	table->columns = lappend(table->columns, column);
	return column;
}

static bool
add_inner_columns(Node *node, void *table)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) && (int) ((Var *) node)->varno == INNER_VAR)
		add_column(table, (Expr *) node);
	return expression_tree_walker(node, add_inner_columns, table);
}

static bool
has_room(const JoinTable *table, double bytes)
{
	return join_table_bytes(table) + bytes <= get_hash_memory_limit();
}

static void *
allocate_array(Size count, Size size)
{
	return palloc_extended(count * size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

/*
 * A dimension's labels repeat.  With one address for each, they stay in the
 * cache, and the table of groups sees that they are equal without reading them.
 */
static int64
share_string(EntryColumn *column, int64 value)
{
	const char *pointer = DatumGetPointer((Datum) value);
	int64 *recent;
	Bytes bytes;

	if (!VARATT_IS_SHORT(pointer) || VARATT_IS_EXTERNAL(pointer))
		return value;
	bytes = (Bytes){pointer, VARSIZE_SHORT(pointer)};
	recent = &column->recent[fingerprint_hash(string_fingerprint(bytes, WHOLE_STRING)) >>
							 (64 - RECENT_STRING_BITS)];
	pointer = DatumGetPointer((Datum) *recent);

	if (pointer != NULL && same_bytes(bytes, (Bytes){pointer, VARSIZE_SHORT(pointer)}))
		column->credit++;
	else
	{
		column->credit--;
		*recent = value;
	}
	return *recent;
}

/* The join has computed the keys of this row before, so they do not raise. */
static void
store_value(JoinTable *table, EntryColumn *column, uint32 entry, ExprContext *econtext)
{
	Datum value;
	bool isnull;

	if (column->state == NULL)
		value = slot_getattr(econtext->ecxt_innertuple, column->attno, &isnull);
	else
	{
		value = ExecEvalExprSwitchContext(column->state, econtext, &isnull);
		if (!isnull)
			value = datumCopy(value, column->typbyval, column->typlen);
		ResetExprContext(econtext);
	}

	if (isnull)
	{
		if (column->nulls == NULL)
			column->nulls = allocate_array(table->nentries + 1, sizeof(bool));
		column->nulls[entry] = true;
	}
	else if (column->credit > 0)
		column->values[entry] = share_string(column, (int64) value);
	else
		column->values[entry] = word_from_datum(value, column->typlen, column->typbyval);
}

/* Returns false if there is no room. */
static bool
read_entries(JoinTable *table, HashJoinState *join)
{
	ExprContext *econtext = join->js.ps.ps_ExprContext;
	CoreJoinCursor cursor = {0};
	AttrNumber last_attno = 0;
	ListCell *lc;

	foreach(lc, table->columns)
	{
		EntryColumn *column = lfirst(lc);

		column->values = allocate_array(table->nentries + 1, sizeof(int64));
		last_attno = Max(last_attno, column->attno);
		if (column->typlen == -1)
		{
			column->recent = allocate_array(1 << RECENT_STRING_BITS, sizeof(int64));
			column->credit = 1 << RECENT_STRING_BITS;
		}
	}

	for (uint32 entry = 1; entry <= table->nentries; entry++)
	{
		CHECK_FOR_INTERRUPTS();
		if ((econtext->ecxt_innertuple = core_join_next_row(join, &cursor)) == NULL)
			elog(ERROR, "hash table has fewer rows than it has counted");
		slot_getsomeattrs(econtext->ecxt_innertuple, last_attno);
		foreach(lc, table->columns)
			store_value(table, lfirst(lc), entry, econtext);
		if (table->memory->mem_allocated > get_hash_memory_limit())
			return false;
	}
	Assert(core_join_next_row(join, &cursor) == NULL);
	return true;
}

/* Only a join that returns unmatched inner rows has kept those with a NULL key. */
static inline bool
has_keys(const JoinTable *table, uint32 entry)
{
	ListCell *lc;

	foreach(lc, table->key_columns)
	{
		const EntryColumn *key = lfirst(lc);

		if (key->nulls != NULL && key->nulls[entry])
			return false;
	}
	return true;
}

/* An entry goes to the front of its chain, so the last one is put in first. */
static inline void
link_entry(JoinTable *table, uint64 chain, uint32 entry)
{
	table->next[entry] = table->heads[chain];
	table->heads[chain] = entry;
}

/* Returns false if the keys are too far apart. */
static bool
index_by_value(JoinTable *table, double probes)
{
	const int64 *keys = table->key_values[0];
	int64 lowest = PG_INT64_MAX;
	int64 highest = PG_INT64_MIN;
	double places;

	for (uint32 entry = 1; entry <= table->nentries; entry++)
	{
		if (!has_keys(table, entry))
			continue;
		lowest = Min(lowest, keys[entry]);
		highest = Max(highest, keys[entry]);
	}
	places = lowest <= highest ? (double) ((uint64) highest - (uint64) lowest) + 2 : 1;
	if (places > Max((double) table->nentries * PLACES_PER_ENTRY, Min(probes, CACHED_PLACES)) ||
		!has_room(table, places * sizeof(uint32)))
		return false;

	table->lowest = lowest;
	table->span = (uint64) places - 1;
	table->heads = allocate_array(table->span + 1, sizeof(uint32));
	for (uint32 entry = table->nentries; entry > 0; entry--)
	{
		if (!has_keys(table, entry))
			continue;
		link_entry(table, keys[entry] - table->lowest, entry);
		table->has_duplicates |= table->next[entry] != 0;
	}
	return true;
}

static void
hash_entries(JoinTable *table)
{
	const int64 **keys = palloc(table->keys->count * sizeof(int64 *));

	for (uint32 first = 1; first <= table->nentries; first += BATCH_ROWS)
	{
		int count = (int) Min(table->nentries + 1 - first, BATCH_ROWS);
		Mask rows = NO_ROWS;

		CHECK_FOR_INTERRUPTS();
		for (int row = 0; row < count; row++)
			mask_add_if(&rows, row, has_keys(table, first + row));
		for (int i = 0; i < table->keys->count; i++)
			keys[i] = &table->key_values[i][first];
		join_keys_hash(table->keys, SIDE_INNER, keys, &rows, table->probe_hashes, &table->inexact);
		memcpy(&table->hashes[first], table->probe_hashes, count * sizeof(uint64));
	}
}

/* The first entry of a chain, from this one on, that has this hash. */
static inline uint32
find_hash(const JoinTable *table, uint32 entry, uint64 hash)
{
	while (entry != 0 && table->hashes[entry] != hash)
		entry = table->next[entry];
	return entry;
}

/* Returns false if there is no room even for long chains. */
static bool
index_by_hash(JoinTable *table)
{
	uint64 nchains = pg_nextpower2_64((uint64) (table->nentries + 1) * CHAINS_PER_ENTRY);

	while (!has_room(table, (table->nentries + 1.0) * sizeof(uint64) + nchains * sizeof(uint32)))
		if ((nchains /= 2) < Max(table->nentries / 2, 2))
			return false;

	table->hashes = allocate_array(table->nentries + 1, sizeof(uint64));
	table->heads = allocate_array(nchains, sizeof(uint32));
	table->shift = 64 - pg_leftmost_one_pos64(nchains);
	hash_entries(table);
	for (uint32 entry = table->nentries; entry > 0; entry--)
	{
		uint64 hash = table->hashes[entry];

		if (!has_keys(table, entry))
			continue;
		link_entry(table, hash >> table->shift, entry);
		if (!table->has_duplicates)
			table->has_duplicates = find_hash(table, table->next[entry], hash) != 0;
	}
	return true;
}

static bool
fill_table(JoinTable *table, HashJoinState *join, double probes)
{
	HashJoin *plan = (HashJoin *) join->js.ps.plan;
	double rows = core_join_count_rows(join);
	ListCell *lc;

	foreach(lc, plan->hashclauses)
		table->key_columns =
			lappend(table->key_columns, add_column(table, lsecond(lfirst_node(OpExpr, lc)->args)));
	add_inner_columns(
		(Node *) list_make3(plan->join.plan.targetlist, plan->join.plan.qual, plan->join.joinqual),
		table);
	if (rows >= PG_INT32_MAX ||
		!has_room(table, rows * (list_length(table->columns) * sizeof(int64) + sizeof(uint32))))
		return false;

	table->nentries = (uint32) rows;
	table->next = allocate_array(table->nentries + 1, sizeof(uint32));
	if (!read_entries(table, join))
		return false;

	table->keys = join_keys_create(plan->hashclauses);
	table->key_values = palloc(table->keys->count * sizeof(int64 *));
	foreach(lc, table->key_columns)
		table->key_values[foreach_current_index(lc)] = ((EntryColumn *) lfirst(lc))->values;
	return (join_keys_are_one_word(table->keys) && index_by_value(table, probes)) ||
		   index_by_hash(table);
}

JoinTable *
join_table_create(HashJoinState *join, double probes)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt join table", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	JoinTable *table = palloc0(sizeof(JoinTable));
	bool filled;

	table->memory = memory;
	filled = fill_table(table, join, probes);
	MemoryContextSwitchTo(caller);
	if (filled)
		return table;
	join_table_free(table);
	return NULL;
}

void
join_table_free(JoinTable *table)
{
	MemoryContextDelete(table->memory);
}

Size
join_table_bytes(const JoinTable *table)
{
	return MemoryContextMemAllocated(table->memory, true);
}

bool
join_table_has_duplicates(const JoinTable *table)
{
	return table->has_duplicates;
}

/* The place after the last is empty, and takes every key that is out of range. */
static void
find_by_value(const JoinTable *table, const int64 *keys, const Mask *rows, uint32 *entries)
{
	const uint32 *heads = table->heads;
	uint64 lowest = table->lowest;
	uint64 span = table->span;

	foreach_row(row, *rows)
	{
		entries[row] = heads[Min(keys[row] - lowest, span)];
	}
}

/* The first entry of a chain, from this one on, that matches a row of the last batch. */
static inline uint32
find_match(JoinTable *table, size_t row, uint32 entry)
{
	while ((entry = find_hash(table, entry, table->probe_hashes[row])) != 0 &&
		   mask_has(&table->inexact, row) &&
		   !join_keys_equal(table->keys, table->probe_keys, row, table->key_values, entry))
		entry = table->next[entry];
	return entry;
}

/* The first loop has no branch, so that its cache misses overlap. */
static void
find_by_hash(JoinTable *table, const int64 *const *keys, const Mask *rows, uint32 *entries)
{
	table->probe_keys = keys;
	join_keys_hash(table->keys, SIDE_OUTER, keys, rows, table->probe_hashes, &table->inexact);
	foreach_row(row, *rows)
	{
		entries[row] = table->heads[table->probe_hashes[row] >> table->shift];
		__builtin_prefetch(&table->hashes[entries[row]]);
	}
	foreach_row(row, *rows)
	{
		entries[row] = find_match(table, row, entries[row]);
	}
}

static void
find_matched(const uint32 *entries, const Mask *rows, Mask *matched)
{
	for (int word = 0; word < MASK_WORDS; word++)
	{
		uint64 bits = 0;

		for (uint64 left = (*rows)[word]; left != 0; left &= left - 1)
			bits |= entries[word * WORD_ROWS + __builtin_ctzll(left)] != 0 ? left & -left : 0;
		(*matched)[word] = bits;
	}
}

void
join_table_find(JoinTable *table, const int64 *const *keys, const Mask *rows, uint32 *entries,
				Mask *found)
{
	memset(entries, 0, BATCH_ROWS * sizeof(uint32));
	if (table->hashes == NULL)
		find_by_value(table, keys[0], rows, entries);
	else
		find_by_hash(table, keys, rows, entries);
	find_matched(entries, rows, found);
}

uint32
join_table_find_next(JoinTable *table, size_t row, uint32 entry)
{
	return table->hashes == NULL ? table->next[entry] : find_match(table, row, table->next[entry]);
}

void
join_table_load(const JoinTable *table, AttrNumber attno, const uint32 *entries, const Mask *rows,
				Column *column)
{
	const EntryColumn *from = find_column(table, attno);
	const int64 *values = from->values;

	foreach_row(row, *rows)
	{
		column->values[row] = values[entries[row]];
	}

	column->nulls = NO_ROWS;
	if (from->nulls == NULL)
		return;
	foreach_row(row, *rows)
	{
		mask_add_if(&column->nulls, row, from->nulls[entries[row]]);
	}
}

Datum
join_table_value(const JoinTable *table, AttrNumber attno, uint32 entry, bool *isnull)
{
	const EntryColumn *from = find_column(table, attno);

	*isnull = entry == 0 || (from->nulls != NULL && from->nulls[entry]);
	return (Datum) from->values[entry];
}
