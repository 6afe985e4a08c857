/*
 * place_nodes.c
 *		Walking a finished plan, to put CaseScan and CaseAgg into it.
 *
 * Only a finished plan says for certain what a node would read, who reads it,
 * and in which order expressions are evaluated.  agg_paths.c has seen to it
 * that the planner chose an aggregation's shape by what CaseAgg costs.
 */
#include "postgres.h"

#include "jit/jit.h"
#include "nodes/parsenodes.h"
#include "utils/memutils.h"

#include "case/plan/edit_plan.h"
#include "case/plan/judge_agg.h"
#include "case/plan/order_readers.h"
#include "case/plan/place_nodes.h"
#include "common/decision.h"
#include "common/plan_tree.h"

void
case_nodes_init(void)
{
	RegisterCustomScanMethods(&case_scan_methods);
	RegisterCustomScanMethods(&case_agg_methods);
	RegisterCustomScanMethods(&case_probe_methods);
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

	below.is_read_to_end = false;
	if (IsA(plan, Sort) || IsA(plan, Hash) || IsA(plan, Agg))
	{
		below.fraction_read = 1;

		/* A sorted Aggregate returns each group as soon as it has read it. */
		if (!IsA(plan, Agg) || ((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
			((const Agg *) plan)->aggstrategy == AGG_HASHED)
		{
			below.reader = READER_EXECUTOR;
			below.is_read_to_end = true;
		}
	}
	else if (is_case_node(plan))
		below.paged = add_paged_inputs(NULL, (const CustomScan *) plan);
	else if (plan_is_extension(plan))
		below.obstacle = REASON_BELOW_EXTENSION;
	else if (IsA(plan, Limit))
		below.fraction_read *= Max(fraction_under_limit(plan), 0);
	else if (IsA(plan, Gather))
		below.in_parallel = !((const Gather *) plan)->single_copy;
	else if (IsA(plan, GatherMerge))
		below.in_parallel = true;

	if (IsA(plan, Agg) || IsA(plan, Group) || IsA(plan, Unique) || IsA(plan, Limit))
		below.feeds_aggregation = !IsA(plan, Limit);
	if (outerPlan(plan) != NULL && !IsA(outerPlan(plan), SeqScan))
	{
		below.order_shows = place->order_shows || shows_order(plan);
		below.order_is_aggregated =
			place->order_is_aggregated ? !sorts_all_groups(plan) : aggregates_in_order(plan);
	}
	return below;
}

static void
visit(Plan **link, void *context)
{
	const Place *place = context;
	Place below = place_below(place, *link);
	Plan *original = *link;

	if (!IsA(original, SeqScan))
		report_others(place, original);

	if (IsA(original, SeqScan))
		place_case_scan(place, link);
	else if (IsA(original, Agg))
		place_case_agg(place, link);
	else if (IsA(original, HashJoin) && place->feeds_aggregation)
		place_join_scan(&below, (HashJoin *) original);

	if (IsA(*link, SeqScan))
		report_others(place, original);
	else if (*link != original)
		below.paged = add_paged_inputs(NULL, (CustomScan *) *link);
	if (is_case_agg(*link) || is_case_probe(*link))
		place_batch_joins(&below, (CustomScan *) *link);
	plan_visit_children(*link, visit, &below);
}

/* What takes a subplan's rows is not in sight, and a volatile function can number any rows. */
static void
visit_root(Plan **link, void *context)
{
	Place place = *(const Place *) context;
	bool is_subplan = link != &place.statement->stmt->planTree;

	place.order_shows = is_subplan || statement_may_be_volatile(place.statement->survey);
	place.order_is_aggregated = is_subplan && place.statement->aggregates_subplan_in_order;
	visit(link, &place);
}

static Reason
statement_obstacle(const PlannedStmt *stmt)
{
	if (!NODES_ARE_SUPPORTED)
		return REASON_NOT_64_BITS;
	if (writes_or_locks(stmt->commandType, stmt->hasModifyingCTE, stmt->rowMarks))
		return REASON_WRITES_OR_LOCKS;
	return REASON_NONE;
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
case_nodes_insert(PlannedStmt *stmt, int cursor_options, StatementSurvey *survey)
{
	Statement statement = {.stmt = stmt, .survey = survey, .last_node_id = -1};
	Place top = {.statement = &statement,
				 .obstacle = statement_obstacle(stmt),
				 .fraction_read = 1,
				 .reader = reader_of(cursor_options)};
	Cost cost = stmt->planTree->total_cost;

	if (top.obstacle != REASON_NONE && !decisions_wanted())
		return;

	statement.aggregates_subplan_in_order = aggregates_subplan_in_order(stmt);
	plan_visit_roots(stmt, visit_root, &top);
	Assert(case_node_ids_are_unique(stmt));
	if (statement.trials != NULL)
		MemoryContextDelete(statement.trials);
	if (statement.cost_taken_over > 0)
		reconsider_jit(stmt, cost - statement.cost_taken_over);
}
