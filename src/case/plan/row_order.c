/*
 * row_order.c
 *		Whether the order in which an aggregation gets its rows can show.
 *
 * It shows in a sum of floats, and wherever one of several equal values stands
 * for all: 1.0 and 1.00, 0 and -0, or 'a' and 'a ' in a bpchar.
 */
#include "postgres.h"

#include <math.h>

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "case/agg/aggregates.h"
#include "case/plan/place.h"
#include "case/plan/row_order.h"
#include "case/vector/key_class.h"
#include "common/calendar.h"
#include "common/expr_build.h"

/* The scale of a numeric whose values differ in that. */
#define ANY_SCALE (-1)

static Oid
function_of(const Node *expr, List **args)
{
	*args = NIL;
	if (IsA(expr, FuncExpr))
	{
		*args = ((const FuncExpr *) expr)->args;
		return ((const FuncExpr *) expr)->funcid;
	}
	if (!IsA(expr, OpExpr))
		return InvalidOid;
	*args = ((const OpExpr *) expr)->args;
	return get_opcode(((const OpExpr *) expr)->opno);
}

static const Const *
as_value(const Node *expr)
{
	return IsA(expr, Const) && !((const Const *) expr)->constisnull ? (const Const *) expr : NULL;
}

static bool
is_whole_field(const Node *name)
{
	int field = as_value(name) != NULL ? unit_code(as_value(name)->constvalue, true) : -1;
	Grid grid;

	return field == DTK_MINUTE || years_in_field(field) > 0 || grid_of_periodic_field(field, &grid);
}

static int scale_of(Node *expr);

/* A NULL has any scale that the others have. */
static int
common_scale(List *exprs)
{
	int scale = 0;
	bool found = false;
	ListCell *lc;

	foreach(lc, exprs)
	{
		int own;

		if (IsA(lfirst(lc), Const) && as_value(lfirst(lc)) == NULL)
			continue;
		own = scale_of(lfirst(lc));
		if (found && own != scale)
			return ANY_SCALE;
		scale = own;
		found = true;
	}
	return scale;
}

/* With how many decimals each value of a numeric prints. */
static int
scale_of(Node *expr)
{
	int32 typmod = exprTypmod(expr);
	List *args;
	Oid function = function_of(expr, &args);
	int left;
	int right;

	check_stack_depth();
	if (typmod >= VARHDRSZ)
		return (typmod - VARHDRSZ) & 0x400 ? 0 : (typmod - VARHDRSZ) & 0x3FF;
	if (as_value(expr) != NULL)
	{
		const char *text =
			DatumGetCString(DirectFunctionCall1(numeric_out, as_value(expr)->constvalue));

		return strchr(text, '.') != NULL ? (int) strlen(strchr(text, '.') + 1) : 0;
	}
	if (IsA(expr, CaseExpr))
		return common_scale(case_results((CaseExpr *) expr));
	if (IsA(expr, CoalesceExpr))
		return common_scale(((CoalesceExpr *) expr)->args);

	switch (function)
	{
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
		case F_FLOOR_NUMERIC:
		case F_CEIL_NUMERIC:
		case F_CEILING_NUMERIC:
			return 0;
		case F_ROUND_NUMERIC_INT4:
		case F_TRUNC_NUMERIC_INT4:
			if (as_value(lsecond(args)) == NULL)
				return ANY_SCALE;
			return Max(Min(DatumGetInt32(as_value(lsecond(args))->constvalue), PG_INT16_MAX), 0);
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
			return is_whole_field(linitial(args)) ? 0 : ANY_SCALE;
		case F_NUMERIC_ADD:
		case F_NUMERIC_SUB:
		case F_NUMERIC_MUL:
			left = scale_of(linitial(args));
			right = scale_of(lsecond(args));
			if (left == ANY_SCALE || right == ANY_SCALE)
				return ANY_SCALE;
			return function == F_NUMERIC_MUL ? left + right : Max(left, right);
		default:
			return ANY_SCALE;
	}
}

/* Takes a double precision.  A quotient that underflows raises. */
static bool
lacks_negative_zero(Node *expr)
{
	List *args;

	check_stack_depth();
	switch (function_of(expr, &args))
	{
		case F_FLOAT8_INT2:
		case F_FLOAT8_INT4:
		case F_FLOAT8_INT8:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return true;
		case F_FLOOR_FLOAT8:
		case F_FLOAT8PL:
		case F_FLOAT8MI:
			return lacks_negative_zero(linitial(args));
		case F_FLOAT8MUL:
		case F_FLOAT8DIV:
			return as_value(lsecond(args)) != NULL &&
				   DatumGetFloat8(as_value(lsecond(args))->constvalue) > 0 &&
				   isfinite(DatumGetFloat8(as_value(lsecond(args))->constvalue)) &&
				   lacks_negative_zero(linitial(args));
		default:
			return false;
	}
}

bool
equal_values_are_same(List *exprs)
{
	Node *first = linitial(exprs);
	Oid type = exprType(first);
	Oid equality = lookup_type_cache(type, TYPECACHE_EQ_OPR)->eq_opr;
	KeyClass key_class =
		OidIsValid(equality) ? key_class_of(get_opcode(equality), exprCollation(first)) : KEY_OTHER;
	ListCell *lc;

	if (key_class == KEY_WORD || key_class == KEY_BYTES)
		return true;
	if (key_class == KEY_NUMERIC)
		return type == NUMERICOID && common_scale(exprs) != ANY_SCALE;

	foreach(lc, exprs)
		if (key_class == KEY_PADDED
				? exprTypmod(first) < 0 || exprTypmod(lfirst(lc)) != exprTypmod(first)
				: !lacks_negative_zero(lfirst(lc)))
			return false;
	return true;
}

/* Those without a kernel that are known to compute exactly.  They can all be combined. */
static bool
transition_is_exact(Oid function)
{
	switch (function)
	{
		case F_INT2_ACCUM:
		case F_INT4_ACCUM:
		case F_INT8_ACCUM:
		case F_NUMERIC_ACCUM:
		case F_INT2AND:
		case F_INT4AND:
		case F_INT8AND:
		case F_INT2OR:
		case F_INT4OR:
		case F_INT8OR:
			return true;
		default:
			return false;
	}
}

bool
aggregate_depends_on_order(const Aggref *aggref)
{
	const AggregateKind *kind = aggregate_kind(aggref);

	/* A user's aggregate may share a transition function, but not the way to combine. */
	if (aggref->aggfnoid >= FirstGenbkiObjectId)
		return true;
	if (!aggregate_has_kernel(aggref))
		return !transition_is_exact(aggregate_functions(aggref).transition);
	if (kind->flags & AGG_ADDS_FLOATS)
		return true;
	if (kind == &count_kind || (aggref->aggdistinct == NIL && !(kind->flags & AGG_CHOOSES)))
		return false;
	return !equal_values_are_same(list_make1(aggregate_argument(aggref)));
}

OrderEffect
aggregates_order_effect(List *aggrefs)
{
	OrderEffect effect = ORDER_IS_FREE;
	ListCell *lc;

	foreach(lc, aggrefs)
	{
		Aggref *aggref = lfirst(lc);

		if (aggregate_depends_on_order(aggref) || contain_volatile_functions((Node *) aggref))
			return ORDER_DECIDES_VALUES;

		/* Sorted groups come out one by one, and a setting can change between two of them. */
		if (expression_may_fail((Node *) aggref->args) ||
			expression_may_fail((Node *) aggref->aggfilter) ||
			contain_mutable_functions((Node *) aggref))
			effect = ORDER_DECIDES_ERRORS;
	}
	return effect;
}
