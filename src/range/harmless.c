/*
 * harmless.c
 *		Which expressions can be evaluated out of turn without raising an error.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "common/calendar.h"
#include "common/guarded.h"
#include "common/may_raise.h"
#include "range/harmless.h"
#include "range/runtime_bounds.h"

List *
expression_operands(Expr *expr)
{
	switch (nodeTag(expr))
	{
		case T_OpExpr:
		case T_DistinctExpr:
			return ((OpExpr *) expr)->args;
		case T_ScalarArrayOpExpr:
			return ((ScalarArrayOpExpr *) expr)->args;
		case T_FuncExpr:
			return ((FuncExpr *) expr)->args;
		case T_RelabelType:
			return list_make1(((RelabelType *) expr)->arg);
		case T_NullTest:
			return list_make1(((NullTest *) expr)->arg);
		case T_BooleanTest:
			return list_make1(((BooleanTest *) expr)->arg);
		default:
			return is_notclause(expr) ? ((BoolExpr *) expr)->args : NIL;
	}
}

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
static bool
is_working_clock(Node *expr)
{
	return expression_is_clock(expr) && (expression_operands((Expr *) expr) == NIL ||
										 guarded_call(evaluate, expr) == GUARDED_RETURNED);
}

/* A bound raises only what the filter that it stands beside would. */
static bool
is_bound_or_clock(Node *expr)
{
	return is_bound_call(expr) || is_working_clock(expr);
}

bool
expression_is_harmless(Expr *expr)
{
	return !expression_may_raise((Node *) expr, is_bound_or_clock);
}

bool
test_is_harmless_in_index(Expr *test)
{
	const OpExpr *op = (OpExpr *) test;
	const ScalarArrayOpExpr *any = (ScalarArrayOpExpr *) test;

	return IsA(test, NullTest) ||
		   (IsA(test, OpExpr) && operator_is_comparison(op->opno, op->inputcollid)) ||
		   (IsA(test, ScalarArrayOpExpr) && operator_is_comparison(any->opno, any->inputcollid)) ||
		   expression_is_harmless(test);
}
