/*
 * estimates.c
 *		How many rows a CaseAgg would get, and how many groups it would make.
 *
 * The planner supposes that an expression has as many values as the columns
 * in it.  For a CASE that picks one of a few labels that is far too many, and
 * would keep the node from the queries that it helps most.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

#include "case/kernels/kernels.h"
#include "case/plan/agg_input.h"

double
rows_to_aggregate(const Place *place, const Plan *child)
{
	double rows = 0;
	ListCell *lc;

	/* However few rows a join keeps, the scan that probes it gains; see place_probing_scan(). */
	if (IsA(child, HashJoin) && IsA(outerPlan(child), SeqScan))
		return Max(child->plan_rows, rows_examined(place, outerPlan(child)));
	if (!IsA(child, Append))
		return rows_examined(place, child);
	foreach(lc, ((const Append *) child)->appendplans)
		rows += rows_examined(place, lfirst(lc));
	return rows;
}

static double count_values(const Place *place, Plan *owner, Expr *expr);

/* ANALYZE gives a plain number only where that does not grow with the table. */
static double
count_column_values(const Place *place, Plan *owner, const Var *var)
{
	int varno = (int) var->varno;
	Plan *child = varno == OUTER_VAR ? outerPlan(owner) : innerPlan(owner);
	RangeTblEntry *entry;
	HeapTuple tuple;
	double count;

	if (IS_SPECIAL_VARNO(var->varno))
	{
		if (varno == INDEX_VAR || child == NULL)
			return INFINITY;
		return count_values(place, child,
							list_nth_node(TargetEntry, child->targetlist, var->varattno - 1)->expr);
	}

	entry = rt_fetch(varno, place->statement->stmt->rtable);
	tuple = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(entry->relid),
							Int16GetDatum(var->varattno), BoolGetDatum(false));
	if (!HeapTupleIsValid(tuple))
		return INFINITY;
	count = ((Form_pg_statistic) GETSTRUCT(tuple))->stadistinct;
	ReleaseSysCache(tuple);
	return count > 0 ? count : INFINITY;
}

static double
count_remainders(const OpExpr *expr)
{
	const FunctionKernel *kernel = function_kernel(expr->opfuncid);
	const Const *divisor = llast(expr->args);

	if (kernel == NULL || kernel->build != build_integer_modulo || !IsA(divisor, Const))
		return INFINITY;
	return 2 * fabs((double) word_from_datum(divisor->constvalue, divisor->constlen, true));
}

/* The most values that an expression of the plan node has, or infinity. */
static double
count_values(const Place *place, Plan *owner, Expr *expr)
{
	double count;
	ListCell *lc;

	check_stack_depth();
	if (exprType((Node *) expr) == BOOLOID)
		return 3;

	switch (nodeTag(expr))
	{
		case T_Const:
			return 1;
		case T_Var:
			return count_column_values(place, owner, (Var *) expr);
		case T_RelabelType:
			return count_values(place, owner, ((RelabelType *) expr)->arg);
		case T_FuncExpr:
			return date_function_periods((FuncExpr *) expr);
		case T_OpExpr:
			return count_remainders((OpExpr *) expr);
		case T_CaseExpr:
			count = count_values(place, owner, ((CaseExpr *) expr)->defresult);
			foreach(lc, ((CaseExpr *) expr)->args)
				count += count_values(place, owner, lfirst_node(CaseWhen, lc)->result);
			return count;
		default:
			return INFINITY;
	}
}

double
estimate_groups(const Place *place, const Agg *agg, Plan *owner, List *keys)
{
	double groups = 1;
	ListCell *lc;

	foreach(lc, keys)
		groups *= count_values(place, owner, lfirst(lc));
	return keys != NIL ? fmin(groups, Max((double) agg->numGroups, 1)) : 1;
}
