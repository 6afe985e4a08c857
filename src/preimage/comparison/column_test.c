/*
 * column_test.c
 *		Writes a set as a condition on a column.
 *
 * The operators come from the btree family of the column's own type, so that
 * indexes, partition pruning and statistics all understand them.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "preimage/comparison/call_chain.h"

/* text ^@ text, for which the catalog headers have no symbol. */
#define STARTS_WITH_OPERATOR 3877

/* An interval of text that needs more prefix tests is written with two bounds. */
#define MAX_PREFIXES 100

typedef struct Column
{
	const ValueOrder *order;
	TypeCacheEntry *type;
	Expr *expr; /* the Var, as the type that the operators take */

	/* For text: the column's own collation wherever that compares bytes, and else "C". */
	Oid equality_collation;
	Oid order_collation;
} Column;

static Column
describe_column(Var *var)
{
	Column column = {.order = order_of_type(var->vartype), .expr = (Expr *) var};
	Oid operand_type;

	column.type = lookup_type_cache(column.order->type, TYPECACHE_BTREE_OPFAMILY);
	operand_type =
		IsPolymorphicType(column.type->btree_opintype) || column.type->btree_opintype == RECORDOID
			? column.order->type
			: column.type->btree_opintype;
	if (var->vartype != operand_type)
		column.expr = (Expr *) makeRelabelType(column.expr, operand_type, -1, var->varcollid,
											   COERCE_IMPLICIT_CAST);

	if (column.order->kind == ORDER_TEXT)
	{
		Oid own = OidIsValid(var->varcollid) ? var->varcollid : C_COLLATION_OID;

		column.equality_collation = get_collation_isdeterministic(own) ? own : C_COLLATION_OID;
		column.order_collation = lc_collate_is_c(own) ? own : C_COLLATION_OID;
	}
	return column;
}

static Oid
family_operator(const Column *column, Oid family, StrategyNumber strategy)
{
	Oid type = column->type->btree_opintype;
	Oid opno = get_opfamily_member(family, type, type, (int16) strategy);

	if (!OidIsValid(opno))
		elog(ERROR, "missing operator %d(%u,%u) in opfamily %u", strategy, type, type, family);
	return opno;
}

static Expr *
apply_operator(const Column *column, Oid opno, Expr *other, Oid collation)
{
	Expr *test =
		make_opclause(opno, BOOLOID, false, copyObject(column->expr), other, InvalidOid, collation);

	set_opfuncid((OpExpr *) test);
	return test;
}

/* A constant shows its collation, as one in a query would, only if the column has another. */
static Oid
constant_collation(const Column *column, Oid collation)
{
	return OidIsValid(collation) && collation == exprCollation((Node *) column->expr)
			   ? DEFAULT_COLLATION_OID
			   : collation;
}

static Expr *
make_constant(const Column *column, Datum value, Oid collation)
{
	const TypeCacheEntry *type = column->type;

	value = type->typlen == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(value))
							   : datumCopy(value, type->typbyval, type->typlen);
	return (Expr *) makeConst(exprType((Node *) column->expr), -1,
							  constant_collation(column, collation), type->typlen, value, false,
							  type->typbyval);
}

static Expr *
compare_with(const Column *column, StrategyNumber strategy, Datum value)
{
	Oid collation =
		strategy == BTEqualStrategyNumber ? column->equality_collation : column->order_collation;

	return apply_operator(column, family_operator(column, column->type->btree_opf, strategy),
						  make_constant(column, value, collation), collation);
}

/*
 * The cut before a discrete value is also the cut after the previous one.  Is
 * that the better one to show: x > 2.5, rather than x >= 2.5000000000000004?
 */
static bool
previous_reads_better(const ValueOrder *order, int64 ordinal)
{
	if (order->kind == ORDER_FLOAT)
		return ordinal % 2 != 0;
	if (ordinal != order->max && (ordinal < order->min_valid || ordinal > order->max_valid))
		return true;
	return order->kind == ORDER_TIMESTAMP && (ordinal - 1) % 10 == 0;
}

static Expr *
bound_test(const Column *column, PreimageCut cut, bool upper)
{
	const ValueOrder *order = column->order;
	StrategyNumber strategy;

	if (order_is_discrete(order) && previous_reads_better(order, order_ordinal(order, cut.value)))
		cut = preimage_after(order_value(order, order_ordinal(order, cut.value) - 1));

	if (upper)
		strategy = cut.side == PREIMAGE_BEFORE ? BTLessStrategyNumber : BTLessEqualStrategyNumber;
	else
		strategy =
			cut.side == PREIMAGE_BEFORE ? BTGreaterEqualStrategyNumber : BTGreaterStrategyNumber;
	return compare_with(column, strategy, cut.value);
}

/* Moves a cut that lies between an infinity and the valid dates or timestamps to that infinity. */
static PreimageCut
valid_cut(const ValueOrder *order, PreimageCut cut)
{
	int64 previous;

	if (!preimage_has_value(cut))
		return cut;
	previous = order_ordinal(order, cut.value) - 1;
	if (previous + 1 < order->min_valid)
		return preimage_after(order_value(order, order->min));
	return previous > order->max_valid ? preimage_before(order_value(order, order->max)) : cut;
}

static const IntervalSet *
with_valid_cuts(const IntervalSet *set)
{
	IntervalSet *result;

	if (!order_is_time(set->order))
		return set;
	result = set_empty(set->order);
	for (int i = 0; i < set->count; i++)
		set_add(result, valid_cut(set->order, set->intervals[i].from),
				valid_cut(set->order, set->intervals[i].to));
	set_normalize(result);
	result->has_null = set->has_null;
	return result;
}

/* Returns the tests, of which a row has to pass one. */
static List *
point_tests(const Column *column, Datum *points, int count)
{
	const TypeCacheEntry *type = column->type;
	Oid element_type = exprType((Node *) column->expr);
	Oid array_type = count > 1 ? get_array_type(element_type) : InvalidOid;
	ScalarArrayOpExpr *any;
	ArrayType *array;
	List *tests = NIL;

	if (!OidIsValid(array_type))
	{
		for (int i = 0; i < count; i++)
			tests = lappend(tests, compare_with(column, BTEqualStrategyNumber, points[i]));
		return tests;
	}

	array =
		construct_array(points, count, element_type, type->typlen, type->typbyval, type->typalign);
	any = makeNode(ScalarArrayOpExpr);
	any->opno = family_operator(column, type->btree_opf, BTEqualStrategyNumber);
	any->opfuncid = get_opcode(any->opno);
	any->useOr = true;
	any->inputcollid = column->equality_collation;
	any->args = list_make2(copyObject(column->expr),
						   makeConst(array_type, -1, constant_collation(column, any->inputcollid),
									 -1, PointerGetDatum(array), false, false));
	any->location = -1;
	return list_make1(any);
}

static bool
is_valid_text(PreimageCut cut)
{
	const text *value = preimage_has_value(cut) ? DatumGetTextPP(cut.value) : NULL;

	return value == NULL || pg_verifymbstr(VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value), true);
}

static Expr *
prefix_test(const Column *column, Datum prefix)
{
	Oid collation = column->equality_collation;
	StringInfoData pattern;

	if (STARTS_WITH_USES_BTREE)
		return apply_operator(column, STARTS_WITH_OPERATOR,
							  make_constant(column, prefix, collation), collation);

	initStringInfo(&pattern);
	for (const char *c = TextDatumGetCString(prefix); *c != '\0'; c++)
	{
		if (*c == '%' || *c == '_' || *c == '\\')
			appendStringInfoChar(&pattern, '\\');
		appendStringInfoChar(&pattern, *c);
	}
	appendStringInfoChar(&pattern, '%');
	return apply_operator(column, OID_TEXT_LIKE_OP,
						  make_constant(column, CStringGetTextDatum(pattern.data), collation),
						  collation);
}

/*
 * An interval of text as the prefixes that make it up, or NIL.  The planner
 * takes a prefix test to "C" and to pattern indexes alike, whereas a pair of
 * bounds suits only one of the two.
 */
static List *
prefix_tests(const Column *column, PreimageInterval interval)
{
	List *prefixes = NIL;
	List *tests = NIL;
	PreimageCut cut = interval.from;
	ListCell *cell;

	while (order_compare_cuts(column->order, cut, interval.to) != 0)
	{
		if (cut.side != PREIMAGE_BEFORE || !is_valid_text(cut) ||
			list_length(prefixes) == MAX_PREFIXES)
			return NIL;
		prefixes = lappend(prefixes, DatumGetPointer(cut.value));
		cut = order_after_prefix(DatumGetTextPP(cut.value));
	}
	foreach(cell, prefixes)
		tests = lappend(tests, prefix_test(column, PointerGetDatum(lfirst(cell))));
	return tests;
}

/* Returns the tests, of which a row has to pass one, or NIL if there is no way to write them. */
static List *
interval_tests(const Column *column, PreimageInterval interval)
{
	List *bounds = NIL;

	if (column->order->kind == ORDER_TEXT)
	{
		List *tests = prefix_tests(column, interval);

		if (tests != NIL || !is_valid_text(interval.from) || !is_valid_text(interval.to))
			return tests;
	}
	if (preimage_has_value(interval.from))
		bounds = lappend(bounds, bound_test(column, interval.from, false));
	if (preimage_has_value(interval.to))
		bounds = lappend(bounds, bound_test(column, interval.to, true));
	return list_make1(make_ands_explicit(bounds));
}

Expr *
column_test(Var *var, const IntervalSet *set)
{
	Column column = describe_column(var);
	Datum *points = palloc(set->count * sizeof(Datum));
	int npoints = 0;
	List *arms = NIL;

	Assert(set_is_normal(set));
	set = with_valid_cuts(set);
	if (set->count == 1 && set->intervals[0].from.side == PREIMAGE_FIRST &&
		set->intervals[0].to.side == PREIMAGE_LAST)
		return set->has_null ? (Expr *) makeBoolConst(true, false)
							 : make_null_test((Expr *) copyObject(var), IS_NOT_NULL);

	for (int i = 0; i < set->count; i++)
	{
		List *tests;

		if (interval_is_point(set->order, set->intervals[i], &points[npoints]))
		{
			npoints++;
			continue;
		}
		tests = interval_tests(&column, set->intervals[i]);
		if (tests == NIL)
			return NULL;
		arms = list_concat(arms, tests);
	}
	arms = list_concat(arms, point_tests(&column, points, npoints));
	if (set->has_null)
		arms = lappend(arms, make_null_test((Expr *) copyObject(var), IS_NULL));

	if (arms == NIL)
		return (Expr *) makeBoolConst(false, false);
	return list_length(arms) == 1 ? linitial(arms) : make_orclause(arms);
}

Oid
comparison_bound_type(const Var *column)
{
	return order_of_type(column->vartype)->type;
}

Expr *
comparison_bound_test(Var *var, bool upper, Expr *bound)
{
	Column column = describe_column(var);
	StrategyNumber strategy = upper ? BTLessEqualStrategyNumber : BTGreaterEqualStrategyNumber;
	Oid opno = family_operator(&column, column.type->btree_opf, strategy);

	return apply_operator(&column, opno, bound, column.order_collation);
}
