/*
 * expression_use.c
 *		Whether a table's indexes or statistics need a filter as it was written.
 *
 * Constraints, partition keys and equivalence classes need no protection:
 * the planner has consulted them before any filter is replaced.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"

#include "common/expr_build.h"
#include "range/condition.h"
#include "range/place/expression_use.h"

static bool
is_computed(Node *node)
{
	if (IsA(node, FuncExpr) || IsA(node, CaseExpr) || IsA(node, CoalesceExpr) ||
		IsA(node, NullIfExpr) || IsA(node, CoerceViaIO))
		return true;
	return IsA(node, OpExpr) && ((OpExpr *) node)->opresulttype != BOOLOID;
}

/* Does the filter contain one of the outermost calls in the definition? */
static bool
shares_call(Node *definition, void *filter)
{
	if (definition == NULL)
		return false;
	if (is_computed(definition))
		return expression_contains(filter, definition);
	return expression_tree_walker(definition, shares_call, filter);
}

static bool
is_searchable(Oid opno, List *args, IndexOptInfo *index)
{
	return op_in_opfamily(opno, index->opfamily[0]) &&
		   (match_index_to_operand(linitial(args), 0, index) ||
			match_index_to_operand(llast(args), 0, index));
}

static bool
index_serves(IndexOptInfo *index, Node *filter)
{
	ListCell *lc;

	if (index->indexkeys[0] != 0 || (index->indpred != NIL && !index->predOK))
		return false;

	foreach(lc, make_ands_implicit((Expr *) filter))
	{
		const OpExpr *op = lfirst(lc);
		const ScalarArrayOpExpr *any = lfirst(lc);

		if (!(IsA(op, OpExpr) && is_searchable(op->opno, op->args, index)) &&
			!(IsA(any, ScalarArrayOpExpr) && any->useOr &&
			  is_searchable(any->opno, any->args, index)))
			return false;
	}
	return true;
}

ExpressionUse
expression_use(const RelOptInfo *rel, Node *filter)
{
	ExpressionUse use = NOT_USED;
	ListCell *lc;

	foreach(lc, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(lc);

		if (index_serves(index, filter))
			return USED_AS_INDEX_KEY;
		if (shares_call((Node *) index->indexprs, filter) ||
			shares_call((Node *) index->indpred, filter))
			use = USED_BY_INDEX;
	}

	foreach(lc, rel->statlist)
		if (shares_call((Node *) lfirst_node(StatisticExtInfo, lc)->exprs, filter))
			return USED_BY_STATISTICS;
	return use;
}
