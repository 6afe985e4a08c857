/*
 * nodes.c
 *		Walking a finished plan, to put CaseScan and CaseAgg into it.
 *
 * The planner's own hooks for adding paths never see partial aggregation, and
 * a finished plan has the advantage that nothing else about it changes.
 */
#include "postgres.h"

#include "jit/jit.h"
#include "nodes/parsenodes.h"

#include "case/nodes.h"
#include "case/plan/placement.h"
#include "inspect/decision.h"
#include "plan_tree.h"

void
case_nodes_init(void)
{
	RegisterCustomScanMethods(&case_scan_methods);
	RegisterCustomScanMethods(&case_agg_methods);
}

/* The planner has scaled a Limit's cost by the part of its input that it expects to read. */
static double
fraction_under_limit(const Plan *limit)
{
	const Plan *child = outerPlan(limit);
	Cost run_cost = child->total_cost - child->startup_cost;

	return run_cost > 0 ? Min((limit->total_cost - child->startup_cost) / run_cost, 1) : 1;
}

static Place
place_below(const Place *place, const Plan *plan)
{
	Place below = *place;

	if (IsA(plan, Sort) || IsA(plan, Hash) || IsA(plan, Agg))
	{
		below.fraction_read = 1;
		below.reader = READER_EXECUTOR;
	}
	else if (IsA(plan, Limit))
		below.fraction_read *= Max(fraction_under_limit(plan), 0);
	else if (IsA(plan, Gather))
		below.in_parallel = !((const Gather *) plan)->single_copy;
	else if (IsA(plan, GatherMerge))
		below.in_parallel = true;

	/* An aggregation without a CASE keeps its plan, down to the scan that computes its keys. */
	below.needs_case =
		IsA(plan, Agg) || (place->needs_case && (IsA(plan, Sort) || IsA(plan, Append)));
	return below;
}

static void
visit(Plan **link, void *context)
{
	const Place *place = context;
	Place below = place_below(place, *link);

	if (IsA(*link, SeqScan))
		place_case_scan(place, link);
	else if (IsA(*link, Agg))
		place_case_agg(place, link);
	else if (IsA(*link, HashJoin) && place->feeds_case_agg)
		place_probing_scan(&below, (HashJoin *) *link);

	if (!IsA(*link, HashJoin))
		below.feeds_case_agg =
			IsA(*link, CustomScan) && ((CustomScan *) *link)->methods == &case_agg_methods;

	report_others(place, *link);
	plan_visit_children(*link, visit, &below);
}

/* Rechecking a row that another transaction has changed goes through the scan, not its pages. */
static const char *
statement_obstacle(const PlannedStmt *stmt)
{
	if (SIZEOF_DATUM < sizeof(int64))
		return "the server is not a 64-bit build";
	if ((stmt->commandType != CMD_SELECT && stmt->commandType != CMD_INSERT) ||
		stmt->hasModifyingCTE || stmt->rowMarks != NIL)
		return "the statement changes or locks rows";
	return NULL;
}

/* Unless told otherwise, a cursor lets its reader go backward if the stock plan can. */
static Reader
reader_of(int cursor_options)
{
	if (cursor_options & CURSOR_OPT_NO_SCROLL)
		return READER_CURSOR;
	if ((cursor_options & (CURSOR_OPT_SCROLL | CURSOR_OPT_FAST_PLAN)) != 0 ||
		(cursor_options & CURSOR_OPT_PARALLEL_OK) == 0)
		return READER_SCROLLING;
	return READER_EXECUTOR;
}

/* The planner decided on JIT compilation by a cost that included the work of the new nodes. */
static void
reconsider_jit(PlannedStmt *stmt, Cost cost)
{
	if (cost <= jit_above_cost)
		stmt->jitFlags = PGJIT_NONE;
	if (cost <= jit_optimize_above_cost)
		stmt->jitFlags &= ~PGJIT_OPT3;
	if (cost <= jit_inline_above_cost)
		stmt->jitFlags &= ~PGJIT_INLINE;
}

void
case_nodes_insert(PlannedStmt *stmt, int cursor_options)
{
	Statement statement = {.stmt = stmt, .obstacle = statement_obstacle(stmt), .last_node_id = -1};
	Place top = {.statement = &statement, .fraction_read = 1, .reader = reader_of(cursor_options)};
	Cost cost = stmt->planTree->total_cost;

	if (statement.obstacle != NULL && !decisions_wanted())
		return;

	plan_visit_roots(stmt, visit, &top);
	if (statement.cost_taken_over > 0)
		reconsider_jit(stmt, cost - statement.cost_taken_over);
}
