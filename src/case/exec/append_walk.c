/*
 * append_walk.c
 *		Having an Append say which child is next, instead of reading it.
 *
 * One CaseAgg serves all partitions, and reads the pages of each itself.  Which
 * of them to read is still for the Append to decide, since it prunes them and
 * shares them out among parallel workers.  It has no function for that alone.
 * So it is run over a stand-in for its children, which returns one row for
 * each, and the child that it took that row from is the next.
 *
 * This depends on ExecAppend() in nodeAppend.c, which asks
 * appendplans[as_whichplan] for a row and only tests whether it is empty.
 * sql/case_agg.sql reads pruned, rescanned and parallel Appends.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "case/exec/append_walk.h"

struct AppendWalk
{
	PlanState stand_in;
	bool returned_row;
	TupleTableSlot row; /* the Append only tests whether it is empty */

	AppendState *append;
	PlanState *stand_ins[FLEXIBLE_ARRAY_MEMBER];
};

static TupleTableSlot *
one_row_each(PlanState *stand_in)
{
	AppendWalk *walk = (AppendWalk *) stand_in;

	walk->returned_row = !walk->returned_row;
	return walk->returned_row ? &walk->row : NULL;
}

AppendWalk *
append_walk_start(AppendState *append)
{
	AppendWalk *walk =
		palloc0(offsetof(AppendWalk, stand_ins) + append->as_nplans * sizeof(PlanState *));

	Assert(append->as_nasyncplans == 0);
	walk->stand_in.ExecProcNode = one_row_each;
	walk->append = append;
	for (int i = 0; i < append->as_nplans; i++)
		walk->stand_ins[i] = &walk->stand_in;
	return walk;
}

PlanState *
append_walk_next(AppendWalk *walk)
{
	AppendState *append = walk->append;
	PlanState **children = append->appendplans;
	TupleTableSlot *row;

	/* This bypasses EXPLAIN ANALYZE, which should not count the stand-in's rows. */
	append->appendplans = walk->stand_ins;
	row = append->ps.ExecProcNodeReal(&append->ps);
	append->appendplans = children;
	return TupIsNull(row) ? NULL : children[append->as_whichplan];
}
