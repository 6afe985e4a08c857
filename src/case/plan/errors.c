/*
 * errors.c
 *		Whether reading ahead could raise an error out of turn.
 *
 * To fill a batch, CaseAgg has its child produce rows before it looks at the
 * first of them.  If both can fail, the child's error for a later row could
 * take the place of the node's for an earlier one.  If only one can, all is well.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "case/engine/leaves.h"
#include "case/kernels/kernels.h"
#include "case/plan/placement.h"
#include "plan_tree.h"

static bool
function_may_raise(Oid function, void *context)
{
	const FunctionKernel *kernel = function_kernel(function);

	return kernel != NULL ? (kernel->flags & MAY_RAISE) != 0 : !get_func_leakproof(function);
}

/* Something like current_date - 30, which is common and in practice does not fail. */
static bool
is_relative_date(Node *expr)
{
	Oid type = exprType(expr);

	return (type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID) &&
		   expression_is_invariant(expr, NIL) && expression_obstacle(expr) == NULL;
}

/* Something like id % 2: dividing an integer raises only for a divisor of 0 or -1. */
static bool
is_safe_division(const Node *node)
{
	const OpExpr *expr = (const OpExpr *) node;
	const FunctionKernel *kernel = IsA(node, OpExpr) ? function_kernel(expr->opfuncid) : NULL;
	const Const *divisor;

	if (kernel == NULL ||
		(kernel->build != build_integer_divide && kernel->build != build_integer_modulo))
		return false;

	divisor = lsecond(expr->args);
	return IsA(divisor, Const) && !divisor->constisnull &&
		   word_from_datum(divisor->constvalue, divisor->constlen, true) > 0;
}

static bool
may_raise(Node *node, void *context)
{
	if (node == NULL)
		return false;

	switch (nodeTag(node))
	{
		case T_Var:
		case T_Const:
		case T_Param:
		case T_CaseTestExpr:
		case T_SQLValueFunction:
			return false;
		case T_List:
		case T_TargetEntry:
		case T_RelabelType:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CoalesceExpr:
			return expression_tree_walker(node, may_raise, context);
		case T_ArrayExpr:
			return ((ArrayExpr *) node)->multidims ||
				   expression_tree_walker(node, may_raise, context);
		case T_FuncExpr:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_ScalarArrayOpExpr:
			if (!check_functions_in_node(node, function_may_raise, NULL) || is_safe_division(node))
				return expression_tree_walker(node, may_raise, context);
			return !is_relative_date(node);
		default:
			return true;
	}
}

bool
expression_may_raise(Node *expr)
{
	return may_raise(expr, NULL);
}

/* Sets *own to the expressions that are special to the node.  Returns false if they are unknown. */
static bool
own_expressions(Plan *plan, List **own)
{
	switch (nodeTag(plan))
	{
		case T_IndexScan:
			*own = ((IndexScan *) plan)->indexqualorig;
			return ((IndexScan *) plan)->indexorderby == NIL;
		case T_IndexOnlyScan:
			*own = ((IndexOnlyScan *) plan)->indexqual;
			return ((IndexOnlyScan *) plan)->indexorderby == NIL;
		case T_BitmapHeapScan:
			*own = ((BitmapHeapScan *) plan)->bitmapqualorig;
			return true;
		case T_HashJoin:
			*own = list_make2(((Join *) plan)->joinqual, ((HashJoin *) plan)->hashclauses);
			return true;
		case T_MergeJoin:
			*own = list_make2(((Join *) plan)->joinqual, ((MergeJoin *) plan)->mergeclauses);
			return true;
		case T_NestLoop:
			*own = ((Join *) plan)->joinqual;
			return true;
		case T_Result:
			*own = (List *) ((Result *) plan)->resconstantqual;
			return true;
		case T_ValuesScan:
			*own = ((ValuesScan *) plan)->values_lists;
			return true;
		case T_SeqScan:
		case T_SampleScan:
		case T_BitmapIndexScan:
		case T_BitmapAnd:
		case T_BitmapOr:
		case T_SubqueryScan:
		case T_Append:
		case T_MergeAppend:
		case T_Gather:
		case T_GatherMerge:
		case T_Hash:
		case T_Limit:
		case T_Material:
		case T_Memoize:
		case T_Sort:
		case T_IncrementalSort:
		case T_Unique:
			return true;
		default:
			return false;
	}
}

/* Has the node done all its work by the time that it returns a row? */
static bool
works_up_front(const Plan *plan)
{
	return IsA(plan, Sort) || IsA(plan, Hash) || IsA(plan, FunctionScan) ||
		   (IsA(plan, Agg) && ((const Agg *) plan)->aggstrategy == AGG_HASHED);
}

typedef struct Search
{
	bool starts_first; /* does the node start only once, and before the top one returns a row? */
	bool found;
} Search;

static void search_link(Plan **link, void *context);

static bool
raises_late(Plan *plan, List *target_list, bool starts_first)
{
	Search children = {0};
	List *own = NIL;

	if (expression_may_raise((Node *) target_list) || expression_may_raise((Node *) plan->qual))
		return true;
	if (starts_first && works_up_front(plan))
		return false;
	if (!own_expressions(plan, &own) || expression_may_raise((Node *) own))
		return true;

	if (IsA(plan, NestLoop))
		return raises_late(outerPlan(plan), outerPlan(plan)->targetlist, starts_first) ||
			   raises_late(innerPlan(plan), innerPlan(plan)->targetlist, false);

	children.starts_first = starts_first && !IsA(plan, Append) && !IsA(plan, Gather);
	plan_visit_children(plan, search_link, &children);
	return children.found;
}

static void
search_link(Plan **link, void *context)
{
	Search *search = context;

	search->found = search->found || raises_late(*link, (*link)->targetlist, search->starts_first);
}

/* Could the plan, with this target list, raise after it has returned a row? */
bool
plan_may_raise_late(Plan *plan, List *target_list)
{
	return raises_late(plan, target_list, true);
}
