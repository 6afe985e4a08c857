/*
 * clock.c
 *		Built-in arithmetic on the current time.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "common/calendar.h"
#include "common/clock.h"
#include "common/expr_build.h"
#include "common/guarded.h"

bool
expression_is_clock(Node *node)
{
	Oid function;
	bool takes_a_time = false;
	ListCell *lc;

	check_stack_depth();

	if (IsA(node, Const))
		return !((Const *) node)->constisnull;
	if (IsA(node, SQLValueFunction))
		return is_calendar_type(exprType(node));
	if (!IsA(node, FuncExpr) && !IsA(node, OpExpr))
		return false;

	function =
		IsA(node, FuncExpr) ? ((FuncExpr *) node)->funcid : get_opcode(((OpExpr *) node)->opno);
	if (function == F_NOW || function == F_TRANSACTION_TIMESTAMP ||
		function == F_STATEMENT_TIMESTAMP)
		return true;

	foreach(lc, expression_operands((Expr *) node))
	{
		if (!expression_is_clock(lfirst(lc)))
			return false;
		takes_a_time |= is_calendar_type(exprType(lfirst(lc)));
	}
	return function < FirstGenbkiObjectId && takes_a_time && is_calendar_type(exprType(node));
}

static void
evaluate(void *expr)
{
	(void) evaluate_expr(expr, exprType(expr), exprTypmod(expr), exprCollation(expr));
}

/* What fails in such a call is its zone, its unit or its size, whatever the time. */
bool
is_working_clock(Node *expr)
{
	return expression_is_clock(expr) && (expression_operands((Expr *) expr) == NIL ||
										 guarded_call(evaluate, expr) == GUARDED_RETURNED);
}
