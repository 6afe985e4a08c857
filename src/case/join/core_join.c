/*
 * core_join.c
 *		Borrowing the table that a stock Hash Join has built.
 *
 * The join builds its table as ever, alone or with the other workers, and
 * decides whether it fits in memory.  It is suspended while batches probe that
 * table, and then runs to its end.  This is the only file that knows the inside
 * of a HashJoinTable.
 *
 * The walk over the buckets follows ExecScanHashBucket() and its parallel twin
 * in nodeHash.c.  The sums of floats in sql/case_join.sql depend on its order.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "executor/hashjoin.h"
#include "miscadmin.h"

#include "case/join/core_join.h"

/* The rows lie in the order in which they came, which is not that of the buckets. */
#define PREFETCH_BUCKETS 16

/* Only a table with several batches has skew buckets. */
bool
core_join_is_in_memory(const HashJoinState *join)
{
	return join->hj_HashTable->nbatch == 1;
}

double
core_join_count_rows(const HashJoinState *join)
{
	return join->hj_HashTable->totalTuples;
}

static inline HashJoinTuple
first_in_bucket(HashJoinTable table, int bucket)
{
	if (table->parallel_state == NULL)
		return table->buckets.unshared[bucket];
	return dsa_get_address(table->area, dsa_pointer_atomic_read(&table->buckets.shared[bucket]));
}

static inline HashJoinTuple
next_in_bucket(HashJoinTable table, HashJoinTuple tuple)
{
	if (table->parallel_state == NULL)
		return tuple->next.unshared;
	return dsa_get_address(table->area, tuple->next.shared);
}

static inline HashJoinTuple
next_tuple(HashJoinTable table, CoreJoinCursor *cursor)
{
	HashJoinTuple tuple = cursor->tuple != NULL ? next_in_bucket(table, cursor->tuple) : NULL;

	while (tuple == NULL && cursor->next_bucket < table->nbuckets)
	{
		if (cursor->next_bucket + PREFETCH_BUCKETS < table->nbuckets)
			__builtin_prefetch(first_in_bucket(table, cursor->next_bucket + PREFETCH_BUCKETS));
		tuple = first_in_bucket(table, cursor->next_bucket++);
	}
	return cursor->tuple = tuple;
}

TupleTableSlot *
core_join_next_row(HashJoinState *join, CoreJoinCursor *cursor)
{
	HashJoinTuple tuple = next_tuple(join->hj_HashTable, cursor);

	if (tuple == NULL)
		return NULL;
	return ExecStoreMinimalTuple(HJTUPLE_MINTUPLE(tuple), join->hj_HashTupleSlot, false);
}

void
core_join_mark_matched(HashJoinState *join, const bool *matched)
{
	CoreJoinCursor cursor = {0};

	while (next_tuple(join->hj_HashTable, &cursor) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (*++matched)
			HeapTupleHeaderSetMatch(HJTUPLE_MINTUPLE(cursor.tuple));
	}
}

/*
 * At the end of its outer rows, ExecHashJoinImpl() in nodeHashjoin.c goes on
 * to the unmatched inner ones if it has a slot for them, to any that it has set
 * aside, and then to the next batch.  On the way it would detach from a shared
 * table, which the last process to do so frees, and a worker that starts later
 * would do nothing.  But it detaches only from a current batch, and attaches
 * only to one not yet done.
 */
CoreJoinPause
core_join_suspend(HashJoinState *join)
{
	HashJoinTable table = join->hj_HashTable;
	CoreJoinPause pause = {.state = join->hj_JoinState, .null_outer = join->hj_NullOuterTupleSlot};

	Assert(table->nbatch == 1 && table->curbatch == 0);
	join->hj_NullOuterTupleSlot = NULL;
	swap_null_keyed_rows(join, &pause.null_keyed);
	if (table->parallel_state != NULL)
	{
		table->curbatch = -1;
		table->batches[0].done = true;
	}
	return pause;
}

void
core_join_restore(HashJoinState *join, CoreJoinPause pause)
{
	HashJoinTable table = join->hj_HashTable;

	join->hj_JoinState = pause.state;
	join->hj_NullOuterTupleSlot = pause.null_outer;
	swap_null_keyed_rows(join, &pause.null_keyed);
	if (table->parallel_state != NULL)
	{
		table->curbatch = 0;
		table->batches[0].done = false;
	}
}
