/*
 * row_source.c
 *		Batches from any plan, a row at a time.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "case/exec/sources.h"
#include "common/compat.h"

/* Short values are packed into an arena, which costs less than palloc. */
#define ARENA_BYTES 16384

/* A batch ends early once its other values take this much. */
#define MAX_COPIED_BYTES 65536

typedef struct RowSource
{
	Source source;
	PlanState *child;
	int batch_rows;
	int last_column;
	bool exhausted;

	MemoryContext copies;
	Size arena_used;
	char arena[ARENA_BYTES];
} RowSource;

/* What the child returns lasts only until its next row. */
static inline int64
copy_value(RowSource *rows, const Column *column, Datum value)
{
	const char *bytes = DatumGetPointer(value);
	MemoryContext caller;

	if (column->typlen == -1 && VARATT_IS_SHORT(bytes) && !VARATT_IS_EXTERNAL(bytes) &&
		rows->arena_used + VARSIZE_SHORT(bytes) <= ARENA_BYTES)
	{
		char *copy = rows->arena + rows->arena_used;

		rows->arena_used += VARSIZE_SHORT(bytes);
		memcpy(copy, bytes, VARSIZE_SHORT(bytes));
		return (int64) PointerGetDatum(copy);
	}

	caller = MemoryContextSwitchTo(rows->copies);
	value = datumCopy(value, false, column->typlen);
	MemoryContextSwitchTo(caller);
	return (int64) value;
}

static void
append_row(RowSource *rows, TupleTableSlot *slot)
{
	int row = rows->source.nrows++;
	ListCell *lc;

	slot_getsomeattrs(slot, rows->last_column);
	foreach(lc, rows->source.columns)
	{
		Column *column = lfirst(lc);
		Datum value = slot->tts_values[column->index];

		if (slot->tts_isnull[column->index])
			mask_add(&column->nulls, row);
		else if (column->typbyval)
			column->values[row] = word_from_datum(value, column->typlen, true);
		else
			column->values[row] = copy_value(rows, column, value);
	}
}

static bool
next_batch(Source *source)
{
	RowSource *rows = (RowSource *) source;
	int batch_rows = source->peeking ? 1 : rows->batch_rows;
	ListCell *lc;

	MemoryContextReset(rows->copies);
	rows->arena_used = 0;
	foreach(lc, source->columns)
		((Column *) lfirst(lc))->nulls = NO_ROWS;

	source->nrows = 0;
	while (!rows->exhausted && source->nrows < batch_rows &&
		   rows->copies->mem_allocated <= MAX_COPIED_BYTES)
	{
		TupleTableSlot *slot = ExecProcNode(rows->child);

		if (TupIsNull(slot))
			rows->exhausted = true;
		else
			append_row(rows, slot);
	}

	source->live = ALL_ROWS;
	mask_keep_range(&source->live, 0, source->nrows);
	return source->nrows > 0;
}

Source *
row_source_open(PlanState *child, List *columns, int batch_rows)
{
	RowSource *rows = palloc0(sizeof(RowSource));
	ListCell *lc;

	rows->source = (Source){.next = next_batch, .columns = columns};
	rows->child = child;
	rows->batch_rows = batch_rows;
	rows->copies =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt rows", ALLOCSET_DEFAULT_SIZES);
	foreach(lc, columns)
	{
		Column *column = lfirst(lc);

		column->loaded = true;
		rows->last_column = Max(rows->last_column, column->index + 1);
	}
	return &rows->source;
}
