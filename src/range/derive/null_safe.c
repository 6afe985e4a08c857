/*
 * null_safe.c
 *		The test for an index that IS NOT DISTINCT FROM implies.
 *
 *		c.id IS NOT DISTINCT FROM o.customer		c.id = o.customer OR c.id IS NULL
 *
 * PostgreSQL can neither hash such a join nor use an index for it.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "common/expr_build.h"
#include "range/derive/index_use.h"
#include "range/derive/null_safe.h"

static Expr *
equality_on(PlannerInfo *root, Index relid, const DistinctExpr *test, Node *key, Node *value)
{
	const Var *column = (const Var *) under_relabel(key);
	Expr *equality;

	if (!IsA(column, Var) || (Index) column->varno != relid || contain_subplans(value) ||
		bms_is_member((int) relid, pull_varnos(root, value)) ||
		!index_could_use(root, column, INDEX_ORDERED))
		return NULL;

	equality = make_opclause(test->opno, test->opresulttype, false, linitial(test->args),
							 lsecond(test->args), InvalidOid, test->inputcollid);
	set_opfuncid((OpExpr *) equality);
	if (IsA(value, Const) && !((Const *) value)->constisnull)
		return equality;
	return make_orclause(list_make2(equality, make_null_test((Expr *) key, IS_NULL)));
}

Expr *
null_safe_equality(PlannerInfo *root, Index relid, Expr *clause)
{
	const DistinctExpr *test =
		is_notclause(clause) ? (DistinctExpr *) get_notclausearg(clause) : NULL;
	Expr *equality;

	if (test == NULL || !IsA(test, DistinctExpr))
		return NULL;
	equality = equality_on(root, relid, test, linitial(test->args), lsecond(test->args));
	return equality != NULL
			   ? equality
			   : equality_on(root, relid, test, lsecond(test->args), linitial(test->args));
}
