/*
 * call_arguments.c
 *		Showing C functions in a select list the typmods of their conditional arguments.
 *
 * A C function reads an argument's typmod with exprTypmod() on its fn_expr.
 * A RelabelType around the argument supplies it, and survives constant
 * folding.  It also changes what equal() sees, so keys are left alone.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "common/symbol.h"
#include "typmod/call_arguments.h"
#include "typmod/arms.h"
#include "typmod/cast.h"
#include "typmod/index_keys.h"
#include "typmod/unchecked_typmods.h"

typedef struct SelectList
{
	Scope scope;
	List *keys; /* of GROUP BY, ORDER BY, DISTINCT and windows */
} SelectList;

static void relabel_query(Query *query, Scope *outer);

static Query *
outermost_query(const Scope *scope)
{
	while (scope->outer != NULL)
		scope = scope->outer;
	return scope->query;
}

static Node *
relabel_argument(Node *argument, FuncExpr *call, SelectList *list)
{
	Arms arms;
	Fit fit;

	if (IsA(argument, NamedArgExpr))
	{
		NamedArgExpr *named = (NamedArgExpr *) argument;

		named->arg = (Expr *) relabel_argument((Node *) named->arg, call, list);
		return argument;
	}

	if (!arms_of_expression(&arms, &list->scope, argument) || arms.typmod < 0 ||
		call_is_in_key(call, &list->scope))
		return argument;

	/*
	 * Folding can merge the RelabelType into the key, which would then be
	 * computed a second time.
	 */
	if (list->keys != NIL && contain_volatile_functions(argument))
		return argument;

	fit = arms_fit(&arms, arms.typmod);
	if (fit == FIT_PADDED && has_unchecked_typmod(outermost_query(&list->scope), arms.type))
		fit = FIT_NONE;

	switch (fit)
	{
		case FIT_EXACT:
			return (Node *) relabel_expression(argument, arms.typmod);
		case FIT_PADDED:
			return cast_expression(argument, arms.type, arms.typmod);
		default:
			/* Folding to one arm must not reveal a typmod that the column would not have. */
			return (Node *) relabel_expression(argument, exprTypmod(argument));
	}
}

static bool
may_read_typmods(FuncExpr *call)
{
	return !is_cast_call(call) && function_symbol(call->funcid, "") != NULL &&
		   conditional_arms((Node *) call) == NIL;
}

static pg_attribute_hot bool
relabel_calls(Node *node, void *context)
{
	SelectList *list = context;

	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return false;
	if (list->keys != NIL && list_member(list->keys, node))
		return false;
	if (IsA(node, TargetEntry) && ((TargetEntry *) node)->ressortgroupref != 0)
		return false;
	if (IsA(node, Query))
	{
		relabel_query((Query *) node, &list->scope);
		return false;
	}

	if (IsA(node, FuncExpr) && may_read_typmods((FuncExpr *) node))
	{
		FuncExpr *call = (FuncExpr *) node;
		ListCell *lc;

		foreach(lc, call->args)
			lfirst(lc) = relabel_argument(lfirst(lc), call, list);
	}
	return expression_tree_walker(node, relabel_calls, context);
}

static bool
are_columns(List *exprs)
{
	ListCell *lc;

	foreach(lc, exprs)
	{
		if (!IsA(lfirst(lc), Var))
			return false;
	}
	return true;
}

static pg_attribute_hot void
relabel_query(Query *query, Scope *outer)
{
	SelectList list = {.scope = {query, outer}};
	ListCell *lc;

	check_stack_depth();

	if (query->commandType != CMD_SELECT)
		return;

	foreach(lc, query->targetList)
		if (lfirst_node(TargetEntry, lc)->ressortgroupref != 0)
			list.keys = lappend(list.keys, lfirst_node(TargetEntry, lc)->expr);

	/* A grouping set finds the keys that it sets to NULL by equal(), after folding. */
	if (query->groupingSets == NIL ||
		are_columns(get_sortgrouplist_exprs(query->groupClause, query->targetList)))
		relabel_calls((Node *) query->targetList, &list);

	foreach(lc, query->rtable)
	{
		RangeTblEntry *rte = lfirst(lc);

		if (rte->rtekind == RTE_SUBQUERY)
			relabel_query(rte->subquery, &list.scope);
	}
	foreach(lc, query->cteList)
		relabel_query(castNode(Query, lfirst_node(CommonTableExpr, lc)->ctequery), &list.scope);
}

pg_attribute_hot void
relabel_arguments(Query *query)
{
	relabel_query(query, NULL);
}
