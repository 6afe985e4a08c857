/*
 * keyset.c
 *		The bound on its first key that the filter for a page of rows implies.
 *
 *		(f(a), id) > (x, y)					f(a) >= x
 *		a < x OR (a = x AND id < y)			a <= x
 *		a < $1 OR (a = $2 AND id < $3)		a <= GREATEST($1, $2)
 *
 * PostgreSQL starts an ordered index scan at neither form, so each page reads
 * all those before it.  The last is how a driver sends one value twice.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/expr_build.h"
#include "range/derive/keyset.h"

/* There is an arm for each key, and a test in it for each key so far. */
#define MAX_KEYS INDEX_MAX_KEYS

/* key OP value, whichever way round it was written. */
typedef struct KeyTest
{
	Expr *key;
	Expr *value;
	int strategy;
	Oid family;
	Oid types[2];
	Oid collation;
} KeyTest;

static OpExpr *
inclusive_test(const KeyTest *test)
{
	int16 strategy = test->strategy < BTEqualStrategyNumber ? BTLessEqualStrategyNumber
															: BTGreaterEqualStrategyNumber;
	Oid opno = get_opfamily_member(test->family, test->types[0], test->types[1], strategy);
	OpExpr *result;

	if (!OidIsValid(opno))
		return NULL;
	result = (OpExpr *) make_opclause(opno, BOOLOID, false, test->key, test->value, InvalidOid,
									  test->collation);
	set_opfuncid(result);
	return result;
}

Expr *
keyset_bound_of_row(const RowCompareExpr *row)
{
	KeyTest test = {.key = linitial(row->largs),
					.value = linitial(row->rargs),
					.family = linitial_oid(row->opfamilies),
					.collation = linitial_oid(row->inputcollids)};

	get_op_opfamily_properties(linitial_oid(row->opnos), test.family, false, &test.strategy,
							   &test.types[0], &test.types[1]);
	return (Expr *) inclusive_test(&test);
}

static Oid
default_family(const Expr *expr)
{
	return lookup_type_cache(getBaseType(exprType((const Node *) expr)), TYPECACHE_BTREE_OPFAMILY)
		->btree_opf;
}

static bool
read_test(PlannerInfo *root, Index relid, Expr *clause, KeyTest *test)
{
	const OpExpr *op = (const OpExpr *) clause;
	bool commuted;
	Oid opno;

	if (!IsA(clause, OpExpr) || list_length(op->args) != 2)
		return false;
	commuted = bms_is_member((int) relid, pull_varnos(root, lsecond(op->args)));
	test->key = commuted ? lsecond(op->args) : linitial(op->args);
	test->value = commuted ? linitial(op->args) : lsecond(op->args);
	if (commuted == bms_is_member((int) relid, pull_varnos(root, linitial(op->args))) ||
		contain_subplans((Node *) clause))
		return false;

	opno = commuted ? get_commutator(op->opno) : op->opno;
	test->family = default_family(test->key);
	test->collation = op->inputcollid;
	if (!op_in_opfamily(opno, test->family))
		return false;
	get_op_opfamily_properties(opno, test->family, false, &test->strategy, &test->types[0],
							   &test->types[1]);
	return true;
}

/* Does the test keep the key on the same side as "bound" does, of a value that can be merged? */
static bool
agrees(const KeyTest *test, const KeyTest *bound)
{
	if (!equal(test->key, bound->key) || test->collation != bound->collation ||
		test->types[0] != bound->types[0] || test->types[1] != bound->types[1] ||
		(test->strategy - BTEqualStrategyNumber) * (bound->strategy - BTEqualStrategyNumber) < 0)
		return false;
	return equal(test->value, bound->value) ||
		   (IsA(under_relabel((Node *) test->value), Param) &&
			IsA(under_relabel((Node *) bound->value), Param) &&
			exprType((Node *) test->value) == exprType((Node *) bound->value) &&
			test->types[0] == test->types[1]);
}

/* GREATEST and LEAST pass over NULL, with which an arm is true for no row. */
static Expr *
outermost_value(const KeyTest *bound, List *values)
{
	MinMaxExpr *outermost;

	if (list_length(values) == 1)
		return linitial(values);
	outermost = makeNode(MinMaxExpr);
	outermost->minmaxtype = exprType(linitial(values));
	outermost->minmaxcollid = outermost->inputcollid = bound->collation;
	outermost->op = bound->strategy < BTEqualStrategyNumber ? IS_GREATEST : IS_LEAST;
	outermost->args = values;
	outermost->location = -1;
	return (Expr *) outermost;
}

static Expr *
value_in_arm(PlannerInfo *root, Index relid, Expr *arm, const KeyTest *bound)
{
	List *tests = make_ands_implicit(arm);
	KeyTest test;
	ListCell *lc;

	foreach(lc, list_length(tests) <= MAX_KEYS ? tests : NIL)
		if (read_test(root, relid, lfirst(lc), &test) && agrees(&test, bound))
			return test.value;
	return NULL;
}

OpExpr *
keyset_bound_of_or(PlannerInfo *root, Index relid, const BoolExpr *clause)
{
	List *values = NIL;
	KeyTest bound;
	ListCell *lc;

	if (list_length(clause->args) > MAX_KEYS)
		return NULL;

	/* The first key is the one that has an arm to itself. */
	foreach(lc, clause->args)
		if (read_test(root, relid, lfirst(lc), &bound) && bound.strategy != BTEqualStrategyNumber)
			break;
	if (lc == NULL)
		return NULL;

	foreach(lc, clause->args)
	{
		Expr *value = value_in_arm(root, relid, lfirst(lc), &bound);

		if (value == NULL)
			return NULL;
		values = list_append_unique(values, value);
	}
	bound.value = outermost_value(&bound, values);
	return inclusive_test(&bound);
}
