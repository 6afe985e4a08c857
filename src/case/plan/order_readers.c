/*
 * order_readers.c
 *		Which readers of a row set make a value of its order.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "case/plan/judge_agg.h"
#include "case/plan/order_readers.h"
#include "case/plan/row_order.h"
#include "common/function_traits.h"
#include "common/plan_tree.h"

/* For an aggregate that serves as a window function. */
static Aggref *
as_aggref(const WindowFunc *call)
{
	Aggref *aggref = makeNode(Aggref);
	ListCell *lc;

	aggref->aggfnoid = call->winfnoid;
	aggref->aggtype = call->wintype;
	aggref->inputcollid = call->inputcollid;
	foreach(lc, call->args)
		aggref->args = lappend(aggref->args, makeTargetEntry(lfirst(lc), 0, NULL, false));
	return aggref;
}

static bool
find_window_aggregates(Node *node, void *context)
{
	List **aggrefs = context;

	if (node == NULL || !IsA(node, WindowFunc))
		return expression_tree_walker(node, find_window_aggregates, context);
	if (((WindowFunc *) node)->winagg)
		*aggrefs = lappend(*aggrefs, as_aggref((WindowFunc *) node));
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

/* Does the Sort tell apart any two groups that differ in this key? */
static bool
sorts_by_key(const Sort *sort, const Agg *agg, int key)
{
	for (int i = 0; i < sort->numCols; i++)
	{
		Expr *expr =
			list_nth_node(TargetEntry, agg->plan.targetlist, sort->sortColIdx[i] - 1)->expr;

		if (IsA(expr, Var) && ((Var *) expr)->varattno == agg->grpColIdx[key] &&
			get_equality_op_for_ordering_op(sort->sortOperators[i], NULL) ==
				agg->grpOperators[key] &&
			(sort->collations[i] == agg->grpCollations[key] ||
			 !collation_is_nondeterministic(sort->collations[i])))
			return true;
	}
	return false;
}

bool
sorts_all_groups(const Plan *plan)
{
	const Agg *agg = (const Agg *) outerPlan(plan);

	if (!IsA(plan, Sort) || !IsA(agg, Agg) || agg->groupingSets != NIL)
		return false;
	for (int i = 0; i < agg->numCols; i++)
		if (!sorts_by_key((const Sort *) plan, agg, i))
			return false;
	return true;
}

static bool
has_array_subplan(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return (IsA(node, SubPlan) && ((SubPlan *) node)->subLinkType == ARRAY_SUBLINK) ||
		   expression_tree_walker(node, has_array_subplan, context);
}

static bool
builds_array(Plan *plan)
{
	PlanExpressions fields;

	plan_expressions(plan, &fields);
	for (int i = 0; i < fields.count; i++)
		if (has_array_subplan(*fields.items[i].field, NULL))
			return true;
	return has_array_subplan((Node *) plan->initPlan, NULL);
}

typedef struct SubplanSearch
{
	int cte_scans; /* so far */
	bool found;
} SubplanSearch;

static void
search_subplan_readers(Plan **link, void *context)
{
	SubplanSearch *search = context;
	int before = search->cte_scans;

	search->cte_scans += IsA(*link, CteScan) || IsA(*link, WorkTableScan);
	plan_visit_children(*link, search_subplan_readers, search);
	search->found = search->found || builds_array(*link) ||
					(search->cte_scans > before && aggregates_in_order(*link));
}

bool
aggregates_subplan_in_order(PlannedStmt *stmt)
{
	SubplanSearch search = {0};

	if (stmt->subplans != NIL)
		plan_visit_roots(stmt, search_subplan_readers, &search);
	return search.found;
}

static bool
is_ordered_aggregate(Node *node)
{
	if (IsA(node, WindowFunc) && ((WindowFunc *) node)->winagg)
		node = (Node *) as_aggref((WindowFunc *) node);
	if (IsA(node, Aggref))
		return aggregate_depends_on_order((Aggref *) node);
	return IsA(node, SubLink) && ((SubLink *) node)->subLinkType == ARRAY_SUBLINK;
}

/* The context says whether to look into subqueries. */
static bool
has_ordered_aggregate(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return *(bool *) context &&
			   query_tree_walker((Query *) node, has_ordered_aggregate, context, 0);
	return is_ordered_aggregate(node) ||
		   expression_tree_walker(node, has_ordered_aggregate, context);
}

static bool
orders_by_all(const Query *query, List *keys)
{
	ListCell *lc;

	foreach(lc, keys)
		if (get_sortgroupref_clause_noerr(lfirst_node(SortGroupClause, lc)->tleSortGroupRef,
										  query->sortClause) == NULL)
			return false;
	return true;
}

bool
outer_query_aggregates_in_order(const PlannerInfo *root, List *keys)
{
	if (orders_by_all(root->parse, keys))
		return false;

	while ((root = root->parent_root) != NULL)
	{
		/* Any subquery may read a CTE. */
		bool in_cte = list_length(root->cte_plan_ids) < list_length(root->parse->cteList);

		if (query_tree_walker(root->parse, has_ordered_aggregate, &in_cte, 0))
			return true;
	}
	return false;
}
