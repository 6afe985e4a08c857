/*
 * harmless.c
 *		Which expressions can be evaluated out of turn without raising an error.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "planner/bounds.h"
#include "planner/harmless.h"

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
operator_is_comparison(Oid opno, Oid collation)
{
	Oid left;
	Oid right;

	/* A container compares its elements, which can fail, and so can an unknown collation. */
	op_input_types(opno, &left, &right);
	if (left == RECORDOID || left == ANYARRAYOID ||
		(type_is_collatable(left) && !OidIsValid(collation)))
		return false;
	return op_strict(opno) && get_op_index_interpretation(opno) != NIL;
}

static bool
is_calendar_type(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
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

static bool
may_raise(Node *node, void *context)
{
	if (node == NULL)
		return false;

	switch (nodeTag(node))
	{
		case T_Param:
			/* The first use of any other kind can run a subquery. */
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_Var:
		case T_Const:
		case T_CaseTestExpr:
		case T_List:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_NullTest:
		case T_RelabelType:
			break;
		case T_OpExpr:
		case T_DistinctExpr:
			if (!operator_is_comparison(((OpExpr *) node)->opno, ((OpExpr *) node)->inputcollid))
				return !expression_is_clock(node);
			break;
		case T_ScalarArrayOpExpr:
			if (!operator_is_comparison(((ScalarArrayOpExpr *) node)->opno,
										((ScalarArrayOpExpr *) node)->inputcollid))
				return true;
			break;
		case T_FuncExpr:
			/* A bound raises only what the filter that it stands beside would. */
			if (is_bound_call(node))
				return false;
			if (!get_func_leakproof(((FuncExpr *) node)->funcid))
				return !expression_is_clock(node);
			break;
		default:
			return !expression_is_clock(node);
	}
	return expression_tree_walker(node, may_raise, context);
}

bool
expression_is_harmless(Expr *expr)
{
	return !may_raise((Node *) expr, NULL);
}
