/*
 * plain_query.c
 *		Telling at a glance that a query has nothing for caseopt.
 *
 * A wrong "no" costs only time, so this knows just the commonest shapes.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"

#include "compat.h"
#include "plain_query.h"

/* For a single row, no lookup is quicker than trying this many arms. */
#define MAX_PLAIN_ARMS 32

static inline bool
is_plain_value(const Node *node)
{
	if (IsA(node, RelabelType))
		node = (const Node *) ((const RelabelType *) node)->arg;
	return IsA(node, Var) || IsA(node, Const) || IsA(node, Param);
}

/* Someone else's operator may be a SQL function, which the planner inlines. */
static inline bool
is_plain_test(const Node *node)
{
	const OpExpr *op = (const OpExpr *) node;

	return IsA(node, OpExpr) && op->opno < FirstGenbkiObjectId &&
		   is_plain_value(linitial(op->args)) && is_plain_value(llast(op->args));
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

pg_attribute_hot Plainness
query_plainness(const Query *query)
{
	ListCell *lc;

	if (query->hasSubLinks || query->cteList != NIL || query->havingQual != NULL ||
		query->jointree == NULL || !is_plain_filter(query->jointree->quals) ||
		list_length(query->rtable) != 1 || !is_plain_table(linitial(query->rtable)))
		return NOT_PLAIN;

	foreach(lc, query->targetList)
		if (!is_plain_value((const Node *) lfirst_node(TargetEntry, lc)->expr))
			return PLAIN_FILTERS;
	return query->commandType == CMD_SELECT ? PLAIN_QUERY : PLAIN_FILTERS;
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
				: !is_plain_value((const Node *) column) && !IsA(column, CoalesceExpr))
			return false;
	}
	return true;
}
