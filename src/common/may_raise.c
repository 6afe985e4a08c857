/*
 * may_raise.c
 *		Whether an expression can raise an error.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "common/function_traits.h"
#include "common/may_raise.h"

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

static const Const *
last_value(List *args)
{
	const Const *last = args != NIL ? llast(args) : NULL;

	return last != NULL && IsA(last, Const) && !last->constisnull ? last : NULL;
}

static bool
operator_may_raise(Oid opno, Oid collation, const Const *right)
{
	return function_may_raise(get_opcode(opno), collation, right) &&
		   !operator_is_comparison(opno, collation);
}

/* Could the node raise even if its arguments do not? */
static bool
node_may_raise(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;
	const OpExpr *op = (const OpExpr *) node;
	const ScalarArrayOpExpr *any = (const ScalarArrayOpExpr *) node;

	switch (nodeTag(node))
	{
		case T_Var:
		case T_Const:
		case T_CaseTestExpr:
		case T_List:
		case T_TargetEntry:
		case T_RelabelType:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_NullTest:
		case T_CaseExpr:
		case T_CoalesceExpr:
			return false;
		case T_Param:
			/* The first use of any other kind can run a subquery. */
			return ((const Param *) node)->paramkind != PARAM_EXTERN;
		case T_ArrayExpr:
			return ((const ArrayExpr *) node)->multidims;
		case T_FuncExpr:
			return function_may_raise(call->funcid, call->inputcollid, last_value(call->args));
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
			return operator_may_raise(op->opno, op->inputcollid, last_value(op->args));
		case T_ScalarArrayOpExpr:
			return operator_may_raise(any->opno, any->inputcollid, NULL);
		default:
			return true;
	}
}

static bool
may_raise(Node *node, void *trusted)
{
	if (node == NULL)
		return false;
	if (node_may_raise(node))
		return *(Trust *) trusted == NULL || !(*(Trust *) trusted)(node);
	return expression_tree_walker(node, may_raise, trusted);
}

bool
expression_may_raise(Node *expr, Trust trusted)
{
	return may_raise(expr, (void *) &trusted);
}
