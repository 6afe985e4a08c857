/*
 * condition.c
 *		Boolean algebra on filter conditions.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "planner/bounds.h"
#include "planner/condition.h"

/* Simplifying compares every part with every other. */
#define MAX_SIMPLIFIED_PARTS 64

bool
condition_is_true(const Expr *condition)
{
	return IsA(condition, Const) && !((const Const *) condition)->constisnull &&
		   DatumGetBool(((const Const *) condition)->constvalue);
}

bool
condition_is_false(const Expr *condition)
{
	return IsA(condition, Const) && !condition_is_true(condition);
}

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

static Expr *
connect_conditions(BoolExprType connective, List *conditions)
{
	bool decisive = connective == OR_EXPR;
	List *parts = NIL;
	ListCell *lc;

	foreach(lc, conditions)
	{
		Expr *condition = lfirst(lc);

		if (IsA(condition, Const))
		{
			if (condition_is_true(condition) == decisive)
				return (Expr *) makeBoolConst(decisive, false);
		}
		else if (IsA(condition, BoolExpr) && ((BoolExpr *) condition)->boolop == connective)
			parts = list_concat(parts, ((BoolExpr *) condition)->args);
		else
			parts = lappend(parts, condition);
	}

	if (parts == NIL)
		return (Expr *) makeBoolConst(!decisive, false);
	return list_length(parts) == 1 ? linitial(parts) : makeBoolExpr(connective, parts, -1);
}

Expr *
condition_and(List *conditions)
{
	return connect_conditions(AND_EXPR, conditions);
}

Expr *
condition_or(List *conditions)
{
	return connect_conditions(OR_EXPR, conditions);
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

/* A constant, or the likes of now() - interval '1 day': it cannot be NULL, and does not raise. */
static bool
is_clock_arithmetic(Node *node)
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
		if (!is_clock_arithmetic(lfirst(lc)))
			return false;
		takes_a_time |= is_calendar_type(exprType(lfirst(lc)));
	}
	return function < FirstGenbkiObjectId && takes_a_time && is_calendar_type(exprType(node));
}

static Expr *
make_is_null(Expr *arg)
{
	NullTest *test = makeNode(NullTest);

	test->arg = arg;
	test->nulltesttype = IS_NULL;
	test->location = -1;
	return (Expr *) test;
}

static Expr *
comparison_not_true(OpExpr *comparison)
{
	List *ways = list_make1(negate_clause((Node *) comparison));
	ListCell *lc;

	foreach(lc, comparison->args)
		if (!is_clock_arithmetic(lfirst(lc)))
			ways = lappend(ways, make_is_null(lfirst(lc)));
	return condition_or(ways);
}

static bool
is_list_without_nulls(const ScalarArrayOpExpr *test)
{
	const Const *array = lsecond(test->args);
	const ArrayType *values;

	if (!IsA(array, Const) || array->constisnull)
		return false;
	values = DatumGetArrayTypeP(array->constvalue);
	return ARR_NDIM(values) > 0 && !ARR_HASNULL(values);
}

/* "condition IS NOT TRUE", in a form that an index can serve where there is one. */
Expr *
condition_not_true(Expr *condition)
{
	BooleanTest *test;

	check_stack_depth();

	if (IsA(condition, Const))
		return (Expr *) makeBoolConst(!condition_is_true(condition), false);

	if (is_andclause(condition) || is_orclause(condition))
	{
		List *parts = NIL;
		ListCell *lc;

		foreach(lc, ((BoolExpr *) condition)->args)
			parts = lappend(parts, condition_not_true(lfirst(lc)));
		return is_andclause(condition) ? condition_or(parts) : condition_and(parts);
	}

	/* These are never NULL. */
	if (IsA(condition, NullTest) || IsA(condition, BooleanTest))
		return (Expr *) negate_clause((Node *) condition);

	if (IsA(condition, OpExpr))
	{
		OpExpr *op = (OpExpr *) condition;

		if (operator_is_comparison(op->opno, op->inputcollid))
			return comparison_not_true(op);
	}

	if (IsA(condition, ScalarArrayOpExpr))
	{
		ScalarArrayOpExpr *op = (ScalarArrayOpExpr *) condition;

		if (operator_is_comparison(op->opno, op->inputcollid) && is_list_without_nulls(op))
			return condition_or(
				list_make2(negate_clause((Node *) op), make_is_null(linitial(op->args))));
	}

	test = makeNode(BooleanTest);
	test->arg = condition;
	test->booltesttype = IS_NOT_TRUE;
	test->location = -1;
	return (Expr *) test;
}

static List *
elements_of(Expr *array, int limit)
{
	const Const *constant = (Const *) array;
	List *elements = NIL;
	ArrayType *values;
	ArrayIterator iterator;
	Const *element;

	if (IsA(array, ArrayExpr))
		return ((ArrayExpr *) array)->multidims ? NIL : ((ArrayExpr *) array)->elements;
	if (!IsA(array, Const) || constant->constisnull)
		return NIL;

	values = DatumGetArrayTypeP(constant->constvalue);
	iterator = array_create_iterator(values, 0, NULL);
	element = makeNullConst(ARR_ELEMTYPE(values), -1, constant->constcollid);
	while (list_length(elements) <= limit &&
		   array_iterate(iterator, &element->constvalue, &element->constisnull))
		elements = lappend(elements, copyObject(element));
	return elements;
}

Expr *
condition_split_list(Expr *condition, int limit)
{
	const ScalarArrayOpExpr *list = (ScalarArrayOpExpr *) condition;
	List *elements;
	List *tests = NIL;
	ListCell *lc;

	if (!IsA(condition, ScalarArrayOpExpr) || !list->useOr)
		return NULL;
	elements = elements_of(lsecond(list->args), limit);
	if (elements == NIL || list_length(elements) > limit)
		return NULL;

	foreach(lc, elements)
		tests = lappend(tests, make_opclause(list->opno, BOOLOID, false, linitial(list->args),
											 lfirst(lc), InvalidOid, list->inputcollid));
	return condition_or(tests);
}

/* "known" holds conditions that are true wherever the value of this one matters. */
static Expr *
simplify_given(Expr *condition, List *known)
{
	List *parts;
	ListCell *lc;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();

	if (predicate_implied_by(list_make1(condition), known, false))
		return (Expr *) makeBoolConst(true, false);
	if (predicate_refuted_by(list_make1(condition), known, true))
		return (Expr *) makeBoolConst(false, false);
	if (!is_andclause(condition) && !is_orclause(condition))
		return condition;

	parts = list_copy(((BoolExpr *) condition)->args);
	if (list_length(parts) + list_length(known) > MAX_SIMPLIFIED_PARTS)
		return condition;

	/* One part at a time, so that two that imply each other do not both go. */
	foreach(lc, parts)
	{
		List *given = known;

		if (is_andclause(condition))
			given = list_concat(list_delete_nth_cell(list_copy(parts), foreach_current_index(lc)),
								known);
		lfirst(lc) = simplify_given(lfirst(lc), given);
	}
	return connect_conditions(((BoolExpr *) condition)->boolop, parts);
}

Expr *
condition_simplify(Expr *condition)
{
	/* The first round leaves bare tests where ORs were, and those prove more. */
	return simplify_given(simplify_given(condition, NIL), NIL);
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
				return !is_clock_arithmetic(node);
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
				return !is_clock_arithmetic(node);
			break;
		default:
			return !is_clock_arithmetic(node);
	}
	return expression_tree_walker(node, may_raise, context);
}

bool
expression_is_harmless(Expr *expr)
{
	return !may_raise((Node *) expr, NULL);
}

Expr *
condition_weaken(Expr *condition, bool (*keep)(Expr *test))
{
	List *parts = NIL;
	ListCell *lc;

	check_stack_depth();

	if (!is_andclause(condition) && !is_orclause(condition))
		return keep(condition) ? condition : (Expr *) makeBoolConst(true, false);

	foreach(lc, ((BoolExpr *) condition)->args)
		parts = lappend(parts, condition_weaken(lfirst(lc), keep));
	return connect_conditions(((BoolExpr *) condition)->boolop, parts);
}
