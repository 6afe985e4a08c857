/*
 * order_readers.c
 *		What the nodes of a finished plan make of the order of their input.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "case/plan/judge_agg.h"
#include "case/plan/order_readers.h"
#include "case/plan/row_order.h"
#include "common/plan_tree.h"

/* Lists the aggregates that serve as window functions, as Aggrefs. */
static bool
find_window_aggregates(Node *node, void *context)
{
	const WindowFunc *call = (const WindowFunc *) node;
	List **aggrefs = context;
	Aggref *aggref;
	ListCell *lc;

	if (node == NULL || !IsA(node, WindowFunc))
		return expression_tree_walker(node, find_window_aggregates, context);
	if (!call->winagg)
		return false;

	aggref = makeNode(Aggref);
	aggref->aggfnoid = call->winfnoid;
	aggref->aggtranstype = call->wintype;
	aggref->inputcollid = call->inputcollid;
	foreach(lc, call->args)
		aggref->args = lappend(aggref->args, makeTargetEntry(lfirst(lc), 0, NULL, false));
	*aggrefs = lappend(*aggrefs, aggref);
	return false;
}

static OrderEffect
order_effect(const Plan *plan)
{
	List *aggrefs = NIL;

	if (IsA(plan, Agg))
		aggrefs =
			collect_aggrefs(collect_aggrefs(NIL, (Node *) plan->targetlist), (Node *) plan->qual);
	else if (IsA(plan, WindowAgg))
		find_window_aggregates((Node *) plan->targetlist, (void *) &aggrefs);
	return aggregates_order_effect(aggrefs);
}

bool
shows_order(const Plan *plan)
{
	if (IsA(plan, Agg))
		return ((const Agg *) plan)->aggstrategy != AGG_PLAIN ||
			   order_effect(plan) != ORDER_IS_FREE;
	return IsA(plan, Limit) || IsA(plan, WindowAgg) || IsA(plan, Unique) || IsA(plan, Group) ||
		   IsA(plan, SetOp) || IsA(plan, ModifyTable);
}

bool
aggregates_in_order(const Plan *plan)
{
	return order_effect(plan) == ORDER_DECIDES_VALUES;
}

bool
sorts_all_groups(const Plan *plan)
{
	const Sort *sort = (const Sort *) plan;
	const Agg *agg = (const Agg *) outerPlan(plan);
	Bitmapset *sorted = NULL;

	if (!IsA(plan, Sort) || !IsA(agg, Agg) || agg->groupingSets != NIL)
		return false;

	for (int i = 0; i < sort->numCols; i++)
	{
		Expr *key = list_nth_node(TargetEntry, agg->plan.targetlist, sort->sortColIdx[i] - 1)->expr;

		if (IsA(key, Var))
			sorted = bms_add_member(sorted, ((Var *) key)->varattno);
	}
	for (int i = 0; i < agg->numCols; i++)
		if (!bms_is_member(agg->grpColIdx[i], sorted))
			return false;
	return true;
}

typedef struct CteSearch
{
	int scans; /* of CTEs, so far */
	bool found;
} CteSearch;

static void
search_ctes(Plan **link, void *context)
{
	CteSearch *search = context;
	int before = search->scans;

	search->scans += IsA(*link, CteScan) || IsA(*link, WorkTableScan);
	plan_visit_children(*link, search_ctes, search);
	search->found = search->found || (search->scans > before && aggregates_in_order(*link));
}

bool
aggregates_cte_in_order(PlannedStmt *stmt)
{
	CteSearch search = {0};

	if (stmt->subplans != NIL)
		plan_visit_roots(stmt, search_ctes, &search);
	return search.found;
}
