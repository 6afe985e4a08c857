/*
 * harmless.c
 *		Which expressions can be evaluated out of turn without raising an error.
 */
#include "postgres.h"

#include "common/clock.h"
#include "common/may_raise.h"
#include "range/harmless.h"
#include "range/runtime_bounds.h"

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
