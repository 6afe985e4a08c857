/*
 * condition.c
 *		Boolean algebra on filter conditions.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "common/clock.h"
#include "common/expr_build.h"
#include "common/may_raise.h"
#include "range/budget.h"
#include "range/condition.h"

/* Simplifying compares every part with every other. */
#define MAX_SIMPLIFIED_PARTS 64

/* Trying a proof from this many nodes costs one of the budget's units. */
#define NODES_PER_PROOF 16

bool
condition_is_true(const Expr *condition)
{
	return IsA(condition, Const) && !((const Const *) condition)->constisnull &&
		   DatumGetBool(((const Const *) condition)->constvalue);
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

static Expr *
comparison_not_true(OpExpr *comparison)
{
	List *ways = list_make1(negate_clause((Node *) comparison));
	ListCell *lc;

	foreach(lc, comparison->args)
		if (!expression_is_clock(lfirst(lc)))
			ways = lappend(ways, make_null_test(lfirst(lc), IS_NULL));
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
			return condition_or(list_make2(negate_clause((Node *) op),
										   make_null_test(linitial(op->args), IS_NULL)));
	}

	return make_is_not_true(condition);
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

	if (!budget_spend(BUDGET_DERIVING,
					  budget_measure(BUDGET_DERIVING, (Node *) condition) *
						  (1 + budget_measure(BUDGET_DERIVING, (Node *) known) / NODES_PER_PROOF)))
		return condition;

	/* The provers leave it to their caller to see that what they prove is immutable. */
	if (!contain_mutable_functions((Node *) condition))
	{
		if (predicate_implied_by(list_make1(condition), known, false))
			return (Expr *) makeBoolConst(true, false);
		if (predicate_refuted_by(list_make1(condition), known, true))
			return (Expr *) makeBoolConst(false, false);
	}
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

bool
condition_all(Expr *condition, ConditionTest accept)
{
	ListCell *lc;

	check_stack_depth();

	if (!is_andclause(condition) && !is_orclause(condition))
		return accept(condition);

	foreach(lc, ((BoolExpr *) condition)->args)
		if (!condition_all(lfirst(lc), accept))
			return false;
	return true;
}

Expr *
condition_weaken(Expr *condition, ConditionTest keep)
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

bool
has_immutable_operator(Expr *test)
{
	if (IsA(test, OpExpr))
		return op_volatile(((OpExpr *) test)->opno) == PROVOLATILE_IMMUTABLE;
	if (IsA(test, ScalarArrayOpExpr))
		return op_volatile(((ScalarArrayOpExpr *) test)->opno) == PROVOLATILE_IMMUTABLE;
	return true;
}

bool
condition_may_shed_params(Expr *condition)
{
	List *operands = expression_operands(condition);
	ListCell *lc;

	foreach(lc, operands)
		if (uses_executor_param(lfirst(lc), NULL) &&
			(IsA(lfirst(lc), ArrayExpr) || contain_var_clause(lfirst(lc))))
			return true;
	return operands == NIL && uses_executor_param((Node *) condition, NULL);
}
