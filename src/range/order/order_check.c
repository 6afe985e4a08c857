/*
 * order_check.c
 *		The OrderCheck node, which sorts the rows that an index has out of order.
 *
 * Mostly there are none, and it passes each row on as it comes.  But
 *
 *	- a cached plan may run in a zone whose date has gone back.  Then it sorts all;
 *	- a function that is only declared monotonic may return NULL anywhere.  Such
 *	  rows wait until the end;
 *	- a rule may doubt the order of some values.  From the first, it sorts the rest.
 */
#include "postgres.h"

#include "commands/explain.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/tuplesort.h"

#include "common/compat.h"
#include "range/order/order_check.h"
#include "range/order/relay.h"
#include "range/order/sort_key.h"

#define NO_COLUMN (-1)

/* The items of custom_private. */
enum
{
	PRIVATE_KEYS,	   /* for each: its position, operator, collation and NULLS FIRST, as OIDs */
	PRIVATE_ORDERINGS, /* those that follow settings */
	PRIVATE_NULLABLE,  /* the position of the first key, if its NULLs can come early */
	PRIVATE_DOUBTFUL   /* the position of that test, if there is one */
};

typedef struct OrderCheckState
{
	CustomScanState css;
	int nullable;
	int doubtful;
	bool checked;
	bool order_holds;

	Tuplesortstate *sort; /* NULL until a row is put off */
	TupleTableSlot *sorted_row;
	bool sorts_the_rest;
	bool child_is_done;
	int64 rows_sorted;
} OrderCheckState;

static void *
private_item(const CustomScanState *node, int item)
{
	return list_nth(((const CustomScan *) node->ss.ps.plan)->custom_private, item);
}

static void
order_check_begin(CustomScanState *node, EState *estate, int eflags)
{
	OrderCheckState *state = (OrderCheckState *) node;

	relay_begin(node, estate, eflags);
	state->nullable = intVal(private_item(node, PRIVATE_NULLABLE));
	state->doubtful = intVal(private_item(node, PRIVATE_DOUBTFUL));
	state->sorted_row = ExecInitExtraTupleSlot(estate, ExecGetResultType(outerPlanState(node)),
											   &TTSOpsMinimalTuple);
}

static bool
order_still_holds(const CustomScanState *node)
{
	ListCell *lc;

	foreach(lc, (List *) private_item(node, PRIVATE_ORDERINGS))
		if (relay_restore_ordering(lfirst(lc)) == NULL)
			return false;
	return true;
}

static Tuplesortstate *
begin_sort(const CustomScanState *node)
{
	List *keys = private_item(node, PRIVATE_KEYS);
	int count = list_length(keys);
	AttrNumber *columns = palloc(count * sizeof(AttrNumber));
	Oid *operators = palloc(count * sizeof(Oid));
	Oid *collations = palloc(count * sizeof(Oid));
	bool *nulls_first = palloc(count * sizeof(bool));
	Tuplesortstate *sort;

	for (int i = 0; i < count; i++)
	{
		const List *key = list_nth(keys, i);

		columns[i] = (AttrNumber) (linitial_oid(key) + 1);
		operators[i] = lsecond_oid(key);
		collations[i] = lthird_oid(key);
		nulls_first[i] = lfourth_oid(key) != 0;
	}
	sort = tuplesort_begin_heap(ExecGetResultType(outerPlanState(node)), count, columns, operators,
								collations, nulls_first, work_mem, NULL, TUPLESORT_NONE);
	pfree(columns);
	pfree(operators);
	pfree(collations);
	pfree(nulls_first);
	return sort;
}

static bool
must_wait(OrderCheckState *state, TupleTableSlot *row)
{
	slot_getallattrs(row);
	if (state->doubtful != NO_COLUMN && !row->tts_isnull[state->doubtful] &&
		DatumGetBool(row->tts_values[state->doubtful]))
		state->sorts_the_rest = true;
	return !state->order_holds || state->sorts_the_rest ||
		   (state->nullable != NO_COLUMN && row->tts_isnull[state->nullable]);
}

static TupleTableSlot *
order_check_next(CustomScanState *node)
{
	OrderCheckState *state = (OrderCheckState *) node;

	if (!state->checked)
		state->order_holds = order_still_holds(node);
	state->checked = true;

	while (!state->child_is_done)
	{
		TupleTableSlot *row = ExecProcNode(outerPlanState(node));

		if (TupIsNull(row))
		{
			state->child_is_done = true;
			if (state->sort != NULL)
				tuplesort_performsort(state->sort);
			break;
		}
		if (!must_wait(state, row))
			return relay_row(node, row);

		if (state->sort == NULL)
			state->sort = begin_sort(node);
		tuplesort_puttupleslot(state->sort, row);
		state->rows_sorted++;
	}

	if (state->sort == NULL ||
		!tuplesort_gettupleslot(state->sort, true, false, state->sorted_row, NULL))
		return NULL;
	return relay_row(node, state->sorted_row);
}

static void
forget_rows(OrderCheckState *state)
{
	ExecClearTuple(state->sorted_row);
	if (state->sort != NULL)
		tuplesort_end(state->sort);
	state->sort = NULL;
	state->sorts_the_rest = state->child_is_done = false;
}

static void
order_check_rescan(CustomScanState *node)
{
	forget_rows((OrderCheckState *) node);
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static void
order_check_end(CustomScanState *node)
{
	forget_rows((OrderCheckState *) node);
	ExecEndNode(outerPlanState(node));
}

static void
order_check_explain(CustomScanState *node, List *ancestors, ExplainState *es)
{
	if (es->analyze)
		ExplainPropertyInteger("Rows Out of Order", NULL, ((OrderCheckState *) node)->rows_sorted,
							   es);
}

static const CustomExecMethods exec_methods = {
	.CustomName = "OrderCheck",
	.BeginCustomScan = order_check_begin,
	.ExecCustomScan = order_check_next,
	.EndCustomScan = order_check_end,
	.ReScanCustomScan = order_check_rescan,
	.ExplainCustomScan = order_check_explain,
};

static Node *
order_check_state(CustomScan *scan)
{
	CustomScanState *node = palloc0(sizeof(OrderCheckState));

	NodeSetTag(node, T_CustomScanState);
	node->methods = &exec_methods;
	return (Node *) node;
}

const CustomScanMethods order_check_methods = {"OrderCheck", order_check_state};

static Plan *
order_check_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *tlist, List *clauses,
				 List *children)
{
	return &relay_plan(path, tlist, linitial(children), &order_check_methods)->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = "OrderCheck",
											   .PlanCustomPath = order_check_plan};

static List *
save_key(Path *child, const SortKey *key)
{
	Oid sortop =
		get_opfamily_member(key->opfamily, key->type, key->type,
							key->descending ? BTGreaterStrategyNumber : BTLessStrategyNumber);

	return list_make4_oid((Oid) relay_column(child, key->expression), sortop, key->collation,
						  (Oid) key->nulls_first);
}

Path *
order_check_path(Path *path, List *keys)
{
	const SortKey *first = linitial(keys);
	bool strays = first->ordering != NULL && first->ordering->strays_null;
	Expr *doubtful = first->ordering != NULL ? first->ordering->doubtful : NULL;
	List *orderings = NIL;
	List *saved_keys = NIL;
	int nullable_position;
	int doubtful_position;
	CustomPath *check;
	ListCell *lc;

	foreach(lc, keys)
		if (sort_key_needs_recheck(lfirst(lc)))
			orderings = lappend(orderings, relay_save_ordering(((SortKey *) lfirst(lc))->ordering));
	if (orderings == NIL && !strays && doubtful == NULL)
		return path;

	foreach(lc, keys)
		saved_keys = lappend(saved_keys, save_key(path, lfirst(lc)));
	nullable_position = strays ? relay_column(path, first->expression) : NO_COLUMN;
	doubtful_position = doubtful != NULL ? relay_column(path, doubtful) : NO_COLUMN;

	check = relay_path(path, &path_methods,
					   list_make4(saved_keys, orderings, makeInteger(nullable_position),
								  makeInteger(doubtful_position)));
	check->path.total_cost += cpu_operator_cost * path->rows;
	return &check->path;
}
