/*
 * index_skip.c
 *		The IndexSkip node, which jumps from one value of a key to the next.
 *
 * Its child is a stock index scan with one more condition, planned as "column
 * IS NOT NULL".  After each row the node turns that into "column > value", or
 * into the end of the value's bucket, and starts the child again.  Once it
 * becomes "column IS NULL".  So visibility, locks and filters stay the child's.
 *
 * A jump costs as much as stepping over dozens of rows.  Once there are more
 * values than planned, the node steps, and jumps only when a stride shows that
 * the value is a long one.  The nodes above remove the duplicates.
 */
#include "postgres.h"

#include "access/skey.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "range/order/index_skip.h"
#include "range/order/relay.h"

#define STRIDE 64

/* Jumps that are made on trust: this many, and twice the estimate. */
#define SPARE_JUMPS 16

/* Each long value in a row doubles the jumps until the next stride, up to this. */
#define MAX_STREAK 256

/* custom_private is a list of these integers, and then the saved ordering or NIL. */
enum
{
	PRIVATE_SCAN_KEY,	  /* the position of the condition among the child's */
	PRIVATE_INDEX_COLUMN, /* from 0 */
	PRIVATE_VALUE,		  /* the position of that column in the child's rows */
	PRIVATE_RESULT,		  /* and of the key, which may be the same */
	PRIVATE_DESCENDS,
	PRIVATE_NULLS_FIRST,
	PRIVATE_TRUSTED_JUMPS,
	PRIVATE_COUNT
};

typedef enum Phase
{
	BEFORE_START,
	LEADING_NULLS,
	VALUES,
	TRAILING_NULLS,
	FINISHED
} Phase;

typedef struct IndexSkipState
{
	CustomScanState css;
	int private[PRIVATE_COUNT];
	Relation index;
	ScanKey condition;
	FmgrInfo operators[2]; /* for the values after a bound, without it and with it */

	bool prepared;
	bool can_jump;
	const Ordering *ordering; /* NULL if the key is the column */

	Phase phase;
	bool stepping;
	int steps_left;
	int jumps_left;
	int streak;
	NullableDatum sample; /* the key where the last jump or stride began */
	MemoryContext sample_memory;
	MemoryContext bound_memory;
	int64 jumps;
} IndexSkipState;

static void
index_skip_begin(CustomScanState *node, EState *estate, int eflags)
{
	IndexSkipState *state = (IndexSkipState *) node;
	List *private = linitial(((CustomScan *) node->ss.ps.plan)->custom_private);

	relay_begin(node, estate, eflags);
	for (int i = 0; i < PRIVATE_COUNT; i++)
		state->private[i] = list_nth_int(private, i);
	state->sample_memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt skip sample", ALLOCSET_SMALL_SIZES);
	state->bound_memory =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt skip bound", ALLOCSET_DEFAULT_SIZES);
}

static StrategyNumber
strategy_onwards(const IndexSkipState *state, bool inclusive)
{
	if (state->private[PRIVATE_DESCENDS])
		return inclusive ? BTLessEqualStrategyNumber : BTLessStrategyNumber;
	return inclusive ? BTGreaterEqualStrategyNumber : BTGreaterStrategyNumber;
}

/* At the first row: under EXPLAIN the child opens no index, and settings may change until then. */
static void
prepare(IndexSkipState *state)
{
	PlanState *child = outerPlanState(state);
	List *saved = lsecond(((CustomScan *) state->css.ss.ps.plan)->custom_private);
	int column = state->private[PRIVATE_INDEX_COLUMN];

	if (IsA(child, IndexScanState))
	{
		state->index = ((IndexScanState *) child)->iss_RelationDesc;
		state->condition = ((IndexScanState *) child)->iss_ScanKeys;
	}
	else
	{
		state->index = castNode(IndexOnlyScanState, child)->ioss_RelationDesc;
		state->condition = castNode(IndexOnlyScanState, child)->ioss_ScanKeys;
	}
	state->condition += state->private[PRIVATE_SCAN_KEY];

	for (int inclusive = 0; inclusive < 2; inclusive++)
	{
		Oid type = state->index->rd_opcintype[column];
		Oid opno = get_opfamily_member(state->index->rd_opfamily[column], type, type,
									   (int16) strategy_onwards(state, inclusive));

		fmgr_info(get_opcode(opno), &state->operators[inclusive]);
	}

	state->ordering = saved != NIL ? relay_restore_ordering(saved) : NULL;
	state->can_jump = saved == NIL || state->ordering != NULL;
	state->prepared = true;
}

static void
begin_next_phase(IndexSkipState *state)
{
	Phase unneeded = state->private[PRIVATE_NULLS_FIRST] ? TRAILING_NULLS : LEADING_NULLS;

	if (++state->phase == unneeded)
		state->phase++;
	if (state->phase == FINISHED)
		return;

	state->stepping = false;
	state->steps_left = 0;
	state->jumps_left = state->private[PRIVATE_TRUSTED_JUMPS];
	state->streak = 1;
	state->sample.isnull = true;
	ScanKeyEntryInitialize(
		state->condition, SK_ISNULL | (state->phase == VALUES ? SK_SEARCHNOTNULL : SK_SEARCHNULL),
		state->condition->sk_attno, InvalidStrategy, InvalidOid, InvalidOid, InvalidOid, (Datum) 0);
	ExecReScan(outerPlanState(state));
}

/* A column of the last row, copied into the current memory context. */
static Datum
copy_column(const IndexSkipState *state, int item)
{
	const TupleTableSlot *row = state->css.ss.ss_ScanTupleSlot;
	int position = state->private[item];
	Form_pg_attribute attribute = TupleDescAttr(row->tts_tupleDescriptor, position);

	if (attribute->attlen == -1)
		return PointerGetDatum(PG_DETOAST_DATUM_COPY(row->tts_values[position]));
	return datumCopy(row->tts_values[position], attribute->attbyval, attribute->attlen);
}

/* Is the last row's key the one sampled before?  A wrong answer costs only time. */
static bool
sample_repeats(IndexSkipState *state)
{
	const TupleTableSlot *row = state->css.ss.ss_ScanTupleSlot;
	int position = state->private[PRIVATE_RESULT];
	Form_pg_attribute attribute = TupleDescAttr(row->tts_tupleDescriptor, position);
	bool repeats =
		!state->sample.isnull && datum_image_eq(state->sample.value, row->tts_values[position],
												attribute->attbyval, attribute->attlen);
	MemoryContext caller;

	MemoryContextReset(state->sample_memory);
	caller = MemoryContextSwitchTo(state->sample_memory);
	state->sample = (NullableDatum){copy_column(state, PRIVATE_RESULT), false};
	MemoryContextSwitchTo(caller);
	return repeats;
}

static bool
should_jump(IndexSkipState *state)
{
	bool repeats;

	if (!state->can_jump ||
		state->css.ss.ss_ScanTupleSlot->tts_isnull[state->private[PRIVATE_RESULT]])
		return false;
	if (state->steps_left > 0)
	{
		state->steps_left--;
		return false;
	}

	/* After a jump the key repeats only if the rules could not tell where its bucket ends. */
	repeats = sample_repeats(state);
	if (state->stepping && repeats)
	{
		state->jumps_left = state->streak;
		state->streak = Min(2 * state->streak, MAX_STREAK);
	}
	else if (state->stepping || repeats || state->jumps_left == 0)
	{
		if (state->stepping)
			state->streak = 1;
		state->stepping = true;
		state->steps_left = STRIDE - 1;
		return false;
	}
	state->stepping = false;
	state->jumps_left--;
	return true;
}

/* Returns false if no other value can follow. */
static bool
jump(IndexSkipState *state)
{
	bool upwards = !state->private[PRIVATE_DESCENDS];
	int column = state->private[PRIVATE_INDEX_COLUMN];
	MemoryContext caller;
	PreimageCut end;
	bool inclusive;

	MemoryContextReset(state->bound_memory);
	caller = MemoryContextSwitchTo(state->bound_memory);
	end = (PreimageCut){copy_column(state, PRIVATE_VALUE),
						upwards ? PREIMAGE_AFTER : PREIMAGE_BEFORE};
	if (state->ordering != NULL)
		end = ordering_end_of_bucket(state->ordering, end.value, copy_column(state, PRIVATE_RESULT),
									 upwards);
	MemoryContextSwitchTo(caller);
	if (!preimage_has_value(end))
		return false;

	inclusive = (end.side == PREIMAGE_BEFORE) == upwards;
	ScanKeyEntryInitializeWithInfo(
		state->condition, 0, state->condition->sk_attno, strategy_onwards(state, inclusive),
		state->index->rd_opcintype[column], state->index->rd_indcollation[column],
		&state->operators[inclusive], end.value);

	/* What the operator caches must not pile up with each jump. */
	state->condition->sk_func.fn_mcxt = state->bound_memory;
	ExecReScan(outerPlanState(state));
	state->jumps++;
	return true;
}

static TupleTableSlot *
index_skip_next(CustomScanState *node)
{
	IndexSkipState *state = (IndexSkipState *) node;

	if (!state->prepared)
		prepare(state);
	if (state->phase == FINISHED)
		return NULL;

	if (state->phase != VALUES || (should_jump(state) && !jump(state)))
		begin_next_phase(state);
	while (state->phase != FINISHED)
	{
		TupleTableSlot *row = ExecProcNode(outerPlanState(node));

		if (!TupIsNull(row))
			return relay_row(node, row);
		begin_next_phase(state);
	}
	return NULL;
}

/* Each phase starts the child again. */
static void
index_skip_rescan(CustomScanState *node)
{
	((IndexSkipState *) node)->phase = BEFORE_START;
}

static void
index_skip_end(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

static void
index_skip_explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	if (es->analyze)
		ExplainPropertyInteger("Jumps", NULL, ((IndexSkipState *) node)->jumps, es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = "IndexSkip",
	.BeginCustomScan = index_skip_begin,
	.ExecCustomScan = index_skip_next,
	.EndCustomScan = index_skip_end,
	.ReScanCustomScan = index_skip_rescan,
	.ExplainCustomScan = index_skip_explain,
};

static Node *
index_skip_state(CustomScan *scan)
{
	CustomScanState *node = palloc0(sizeof(IndexSkipState));

	NodeSetTag(node, T_CustomScanState);
	node->methods = &exec_methods;
	return (Node *) node;
}

const CustomScanMethods index_skip_methods = {"IndexSkip", index_skip_state};

static List *
with_condition(List *conditions, int position, Expr *column)
{
	return list_insert_nth(list_copy(conditions), position, make_null_test(column, IS_NOT_NULL));
}

/* The condition is added this late so that the planner drops no filter as implied by it. */
static Plan *
index_skip_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
				List *children)
{
	CustomScan *skip = relay_plan(path, tlist, linitial(children), &index_skip_methods);
	List *private = linitial(path->custom_private);
	int position = list_nth_int(private, PRIVATE_SCAN_KEY);
	int column = list_nth_int(private, PRIVATE_INDEX_COLUMN);
	TargetEntry *entry =
		list_nth(linitial_node(IndexPath, path->custom_paths)->indexinfo->indextlist, column);
	Expr *key = (Expr *) makeVarFromTargetEntry(INDEX_VAR, entry);

	if (IsA(outerPlan(skip), IndexScan))
	{
		IndexScan *scan = (IndexScan *) outerPlan(skip);

		scan->indexqual = with_condition(scan->indexqual, position, key);
		scan->indexqualorig =
			with_condition(scan->indexqualorig, position, copyObject(entry->expr));
	}
	else
	{
		IndexOnlyScan *scan = castNode(IndexOnlyScan, outerPlan(skip));

		scan->indexqual = with_condition(scan->indexqual, position, key);
	}
	return &skip->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "IndexSkip",
											   .PlanCustomPath = index_skip_plan};

Path *
index_skip_path(const IndexWalk *walk, IndexPath *scan, List *keys, double values)
{
	const SortKey *key = linitial(keys);
	int private[PRIVATE_COUNT] = {
		[PRIVATE_INDEX_COLUMN] = walk->column,
		[PRIVATE_DESCENDS] = walk_descends(walk, walk->column),
		[PRIVATE_NULLS_FIRST] = walk_has_nulls_first(walk, walk->column),
		[PRIVATE_TRUSTED_JUMPS] = SPARE_JUMPS + (int) Min(2 * values, PG_INT32_MAX / 2),
	};
	List *ordering = key->ordering != NULL ? relay_save_ordering(key->ordering) : NIL;
	List *integers = NIL;
	ListCell *lc;

	foreach(lc, walk->clauses)
		if (lfirst_node(IndexClause, lc)->indexcol < walk->column)
	private[PRIVATE_SCAN_KEY] += list_length(lfirst_node(IndexClause, lc)->indexquals);
	private[PRIVATE_VALUE] = relay_column(&scan->path, walk_column(walk, walk->column));
	private[PRIVATE_RESULT] = relay_column(&scan->path, key->expression);

	/* An OrderCheck above needs the other keys too. */
	foreach(lc, keys)
		relay_column(&scan->path, ((SortKey *) lfirst(lc))->expression);

	for (int i = 0; i < PRIVATE_COUNT; i++)
		integers = lappend_int(integers, private[i]);
	return &relay_path(&scan->path, &path_methods, list_make2(integers, ordering))->path;
}
