/*
 * fast_path.c
 *		Telling at a glance that a query has nothing for caseopt.
 *
 * A wrong "no" costs only time, so this knows just the commonest shapes.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_operator.h"
#include "nodes/nodeFuncs.h"

#include "common/compat.h"
#include "common/decision.h"
#include "common/expr_build.h"
#include "fast_path.h"

/* For a single row, no lookup is quicker than trying this many arms. */
#define MAX_PLAIN_ARMS 32

/* Someone else's operator may be a SQL function, which the planner inlines. */
static inline bool
is_plain_test(const Node *node)
{
	const OpExpr *op = (const OpExpr *) node;

	return IsA(node, OpExpr) && op->opno < FirstGenbkiObjectId && op->opno != OID_TEXT_ICLIKE_OP &&
		   is_bare_value(linitial(op->args)) && is_bare_value(llast(op->args));
}

static inline bool
is_plain_filter(const Node *quals)
{
	ListCell *lc;

	if (quals == NULL || !is_andclause(quals))
		return quals == NULL || is_plain_test(quals);

	foreach(lc, ((const BoolExpr *) quals)->args)
		if (!is_plain_test(lfirst(lc)))
			return false;
	return true;
}

/* The planner puts the expression of a virtual column in its place. */
static inline bool
is_plain_table(const RangeTblEntry *rte)
{
	return rte->rtekind == RTE_RELATION && rte->securityQuals == NIL &&
		   !table_has_virtual_columns(rte->relid);
}

/* An index has a bare column in this order, if NULL is at its usual end. */
static bool
is_plain_sort_key(const Query *query, SortGroupClause *key)
{
	Oid opfamily;
	Oid type;
	bool descending;

	return is_bare_value(get_sortgroupclause_expr(key, query->targetList)) &&
		   read_sort_operator(key->sortop, &opfamily, &type, &descending) &&
		   descending == key->nulls_first;
}

/* In an argument, or in a FILTER that can become the query's own. */
static bool
aggregates_a_function(Node *node, void *context)
{
	if (node == NULL || is_bare_value(node))
		return false;
	if (IsA(node, Aggref))
	{
		const Aggref *aggref = (const Aggref *) node;

		return !is_plain_filter((Node *) aggref->aggfilter) ||
			   (aggref->args != NIL &&
				!is_bare_value((Node *) linitial_node(TargetEntry, aggref->args)->expr));
	}
	return expression_tree_walker(node, aggregates_a_function, context);
}

/* Could an index serve its order, groups or aggregates in a way that the planner does not see? */
static inline bool
may_gain_from_order(const Query *query)
{
	ListCell *lc;

	if (query->distinctClause != NIL || query->groupClause != NIL || query->hasWindowFuncs ||
		(query->hasAggs && aggregates_a_function((Node *) query->targetList, NULL)))
		return true;
	foreach(lc, query->sortClause)
		if (!is_plain_sort_key(query, lfirst(lc)))
			return true;
	return false;
}

/* Is there more to it than built-in functions of columns and constants, as in balance + 5? */
static pg_attribute_hot bool
may_hold_conditional(Node *node, void *context)
{
	if (node == NULL || is_bare_value(node) || IsA(node, SQLValueFunction))
		return false;
	if ((IsA(node, OpExpr) && ((OpExpr *) node)->opno < FirstGenbkiObjectId) ||
		(IsA(node, FuncExpr) && ((FuncExpr *) node)->funcid < FirstGenbkiObjectId))
		return expression_tree_walker(node, may_hold_conditional, context);
	return true;
}

static inline bool
is_plain_list(List *entries)
{
	ListCell *lc;

	foreach(lc, entries)
		if (may_hold_conditional((Node *) lfirst_node(TargetEntry, lc)->expr, NULL))
			return false;
	return true;
}

pg_attribute_hot Plainness
query_plainness(const Query *query)
{
	if (query->hasSubLinks || query->cteList != NIL || query->havingQual != NULL ||
		query->jointree == NULL || !is_plain_filter(query->jointree->quals) ||
		list_length(query->rtable) != 1 || !is_plain_table(linitial(query->rtable)) ||
		may_gain_from_order(query))
		return NOT_PLAIN;

	return is_plain_list(query->targetList) && is_plain_list(query->returningList) &&
				   query->withCheckOptions == NIL
			   ? PLAIN_QUERY
			   : PLAIN_FILTERS;
}

pg_attribute_hot bool
plan_is_plain(const PlannedStmt *stmt)
{
	const Plan *plan = stmt->planTree;
	ListCell *lc;

	if (!(IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan)) || plan->plan_rows > 1 ||
		plan->qual != NIL || stmt->subplans != NIL)
		return false;

	foreach(lc, plan->targetlist)
	{
		const Expr *column = lfirst_node(TargetEntry, lc)->expr;

		if (IsA(column, CaseExpr)
				? list_length(((const CaseExpr *) column)->args) > MAX_PLAIN_ARMS
				: !is_bare_value((const Node *) column) && !IsA(column, CoalesceExpr))
			return false;
	}
	return true;
}

void
explain_plain_plan(PlannedStmt *stmt)
{
	ListCell *lc;

	foreach(lc, stmt->planTree->targetlist)
	{
		Node *column = (Node *) lfirst_node(TargetEntry, lc)->expr;

		if (!is_bare_value(column))
			decide_case(stmt, stmt->planTree, column, VERDICT(REASON_SINGLE_ROW));
	}
}
