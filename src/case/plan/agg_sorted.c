/*
 * agg_sorted.c
 *		Putting CaseAgg below the Sort of a GroupAggregate.
 *
 * For GROUP BY CASE WHEN price < 10 THEN 'low' ..., the planner expects a
 * group for each price, and sorts because so many would not fit a hash table.
 * Knowing that there are few, CaseAgg hashes them and only its states are sorted.
 *
 * But the rows are then aggregated in the order of the scan and not in that of
 * the Sort, so nothing may depend on the order.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "utils/lsyscache.h"

#include "case/agg/aggregates.h"
#include "case/plan/agg_input.h"
#include "case/target_list.h"

/* Moves the aggregation's child to below the Sort, if there is one. */
void
look_below_sort(const Agg *agg, Aggregation *aggregation)
{
	Plan *plan = outerPlan(agg);
	GatherMerge *gather = NULL;

	if (IsA(plan, GatherMerge) && agg->aggsplit == AGGSPLIT_SIMPLE &&
		is_pass_through(plan->targetlist, outerPlan(plan)->targetlist))
	{
		gather = (GatherMerge *) plan;
		plan = outerPlan(plan);
	}
	if (IsA(plan, Sort))
	{
		aggregation->child = outerPlan(plan);
		aggregation->sort = (Sort *) plan;
		aggregation->gather = gather;
	}
}

static bool
is_not_parallel_safe(Oid function, void *context)
{
	return func_parallel(function) != PROPARALLEL_SAFE;
}

/* The planner sends workers only the parameters that it knows them to need. */
static bool
needs_leader(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return (IsA(node, Param) && ((Param *) node)->paramkind != PARAM_EXTERN) ||
		   check_functions_in_node(node, is_not_parallel_safe, NULL) ||
		   expression_tree_walker(node, needs_leader, context);
}

/* Where CaseAgg, with the target list that it gets, returns a column of its child; or 0. */
static AttrNumber
position_in_states(const Agg *agg, const Aggregation *aggregation, AttrNumber column)
{
	ListCell *lc;

	if (agg->aggsplit == AGGSPLIT_SIMPLE)
		return key_position(aggregation, column);
	foreach(lc, agg->plan.targetlist)
	{
		TargetEntry *entry = lfirst(lc);

		if (IsA(entry->expr, Var) && ((Var *) entry->expr)->varattno == column)
			return entry->resno;
	}
	return 0;
}

/* Of equal values, min and max return the last; those of one typmod are all alike. */
static bool
depends_on_order(const Aggref *aggref)
{
	const AggregateKind *kind = aggregate_kind(aggref);
	Node *argument = (Node *) aggregate_argument(aggref);

	if (expression_may_raise(argument) || expression_may_raise((Node *) aggref->aggfilter))
		return true;
	if (kind == &numeric_extreme_kind)
		return exprTypmod(argument) < 0;
	return (kind->flags & AGG_ADDS_FLOATS) || kind == &float_extreme_kind ||
		   kind == &other_extreme_kind;
}

const char *
sorted_obstacle(const Agg *agg, const Aggregation *aggregation)
{
	const char *order_matters = "the aggregation is sorted, and its result could depend on that";
	const Sort *sort = aggregation->sort;
	ListCell *lc;

	if (sort == NULL || !enable_hashagg || aggregation->groups >= (double) agg->numGroups)
		return "the aggregation is sorted, not hashed";

	if (aggregation->gather != NULL && needs_leader((Node *) aggregation->aggrefs, NULL))
		return "the aggregation is sorted, and parallel workers cannot compute its arguments";

	if (aggregation->ncolumns > agg->numCols)
		return order_matters;
	for (int i = 0; i < agg->numCols; i++)
		if (!groups_key_is_exact(agg->grpOperators[i], agg->grpCollations[i]))
			return order_matters;
	for (int i = 0; i < sort->numCols; i++)
		if (position_in_states(agg, aggregation, sort->sortColIdx[i]) == 0)
			return order_matters;
	foreach(lc, aggregation->aggrefs)
		if (depends_on_order(lfirst(lc)))
			return order_matters;
	return NULL;
}

/* Returns the new positions of the columns that the node orders by. */
static AttrNumber *
put_above(const Agg *agg, const Aggregation *aggregation, Plan *plan, Plan *child,
		  const AttrNumber *columns, int ncolumns)
{
	AttrNumber *positions = palloc(ncolumns * sizeof(AttrNumber));

	for (int i = 0; i < ncolumns; i++)
		positions[i] = position_in_states(agg, aggregation, columns[i]);

	plan->lefttree = child;
	plan->targetlist = pass_through(child->targetlist, OUTER_VAR);
	plan->plan_rows = child->plan_rows;
	plan->allParam = bms_union(plan->allParam, agg->plan.allParam);
	plan->extParam = bms_union(plan->extParam, agg->plan.allParam);
	return positions;
}

/* Returns the Aggregate's child, which now sorts what "states" returns. */
Plan *
sort_states(const Agg *agg, const Aggregation *aggregation, Plan *states)
{
	Sort *sort = aggregation->sort;
	GatherMerge *gather = aggregation->gather;

	sort->sortColIdx =
		put_above(agg, aggregation, &sort->plan, states, sort->sortColIdx, sort->numCols);
	if (gather != NULL)
		gather->sortColIdx = put_above(agg, aggregation, &gather->plan, &sort->plan,
									   gather->sortColIdx, gather->numCols);
	return outerPlan(agg);
}
