/*
 * core_join.h
 *		Borrowing the table that a stock Hash Join has built.
 */
#ifndef CASEOPT_CORE_JOIN_H
#define CASEOPT_CORE_JOIN_H

#include "nodes/execnodes.h"

#include "common/compat.h"

/* Before it builds its table, a join may ask for a row just to see whether there is one. */
static inline bool
core_join_is_built(const HashJoinState *join)
{
	return join->hj_HashTable != NULL;
}

/* Does the join return something for an outer row without a match?  For an inner row? */
static inline bool
join_type_keeps_outer(JoinType type)
{
	return type == JOIN_ANTI || type == JOIN_LEFT || type == JOIN_FULL;
}

static inline bool
core_join_keeps_outer(const HashJoinState *join)
{
	return join_type_keeps_outer(join->js.jointype);
}

static inline bool
core_join_keeps_inner(const HashJoinState *join)
{
	return join_is_right_anti(join->js.jointype) || join->js.jointype == JOIN_RIGHT ||
		   join->js.jointype == JOIN_FULL;
}

/* Does it go on to an outer row's later keys when one is NULL? */
static inline bool
core_join_hashes_nulls(const HashJoinState *join)
{
	return core_join_keeps_outer(join) && !JOIN_SETS_NULL_KEYS_ASIDE;
}

/* These two need the table built.  Is all of it in memory, and how many rows has it? */
extern bool core_join_is_in_memory(const HashJoinState *join);
extern double core_join_count_rows(const HashJoinState *join);

typedef struct CoreJoinCursor
{
	int next_bucket;
	struct HashJoinTupleData *tuple;
} CoreJoinCursor;

/*
 * Returns the next row of a table in memory, or NULL; the cursor starts as
 * zeros.  Rows with equal keys come in the order in which the join would match
 * them.  The values last as long as the table does.
 */
extern TupleTableSlot *core_join_next_row(HashJoinState *join, CoreJoinCursor *cursor);

/* Takes a flag for each row, from 1 and in that order, and marks those that have it as matched. */
extern void core_join_mark_matched(HashJoinState *join, const bool *matched);

/* Tells the join of a row that has probed its table, which a rescan takes into account. */
static inline void
core_join_note_probe(HashJoinState *join)
{
	join->hj_OuterNotEmpty = true;
}

typedef struct CoreJoinPause
{
	int state;
	TupleTableSlot *null_outer;
	NullKeyedRows null_keyed;
} CoreJoinPause;

/*
 * For the join's outer child, just before it says that it has no more rows.
 * The join then returns at once, and keeps its table.
 */
extern CoreJoinPause core_join_suspend(HashJoinState *join);

/* Must follow as soon as the join has returned.  If it is run again, it asks for a row again. */
extern void core_join_restore(HashJoinState *join, CoreJoinPause pause);

#endif /* CASEOPT_CORE_JOIN_H */
