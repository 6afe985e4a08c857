/*
 * transmission.c
 *		Which values postgres_fdw can compute while it sends a query.
 *
 *		SELECT ... FROM remote WHERE ts::date = business_day()
 *
 * PostgreSQL evaluates this filter locally, under the session's settings.  Its
 * bounds are parameters of the remote query, which the wrapper evaluates after
 * set_transmission_modes() has changed search_path, DateStyle and IntervalStyle.
 * business_day() would not find its tables then.  An InitPlan runs at the first
 * use of its value, so the same holds for a scalar subquery.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "common/calendar.h"
#include "range/place/transmission.h"
#include "range/runtime_bounds.h"

/* The built-in stable functions of dates and times follow TimeZone alone, but for their output. */
static bool
may_read_modes(Oid function, void *context)
{
	Oid *types;
	int ntypes;
	Oid result;

	if (function >= FirstGenbkiObjectId)
		return true;

	/* float8out() is marked immutable, but reads extra_float_digits. */
	result = get_func_signature(function, &types, &ntypes);
	if (result == CSTRINGOID)
		return true;
	if (func_volatile(function) == PROVOLATILE_IMMUTABLE)
		return false;

	for (int i = 0; i < ntypes; i++)
		if (is_calendar_type(types[i]))
			return false;
	return !is_calendar_type(result);
}

/* The query level that computes a parameter as an InitPlan, or NULL. */
static PlannerInfo *
initplan_of(PlannerInfo *root, const Param *param)
{
	ListCell *lc;

	if (param->paramkind != PARAM_EXEC)
		return NULL;

	for (; root != NULL; root = root->parent_root)
		foreach(lc, root->init_plans)
			if (list_member_int(lfirst_node(SubPlan, lc)->setParam, param->paramid))
				return list_nth(root->glob->subroots, lfirst_node(SubPlan, lc)->plan_id - 1);
	return NULL;
}

/*
 * A CTE of an outer level runs when it is first read, and a foreign table, which
 * any child could be, parses its values.
 */
static bool
runs_unseen_code(const RangeTblEntry *rte)
{
	if (rte->rtekind != RTE_RELATION)
		return rte->rtekind == RTE_CTE;
	return rte->relkind == RELKIND_FOREIGN_TABLE || (rte->inh && has_subclass(rte->relid));
}

static bool
find_reader(Node *node, void *root)
{
	if (node == NULL)
		return false;

	switch (nodeTag(node))
	{
		case T_Query:
			return query_tree_walker((Query *) node, find_reader, root, QTW_EXAMINE_RTES_BEFORE);
		case T_RangeTblEntry:
			return runs_unseen_code((RangeTblEntry *) node);
		case T_Param:
		{
			PlannerInfo *subquery = initplan_of(root, (Param *) node);

			return subquery != NULL && find_reader((Node *) subquery->parse, subquery);
		}
		case T_SQLValueFunction:
			return ((SQLValueFunction *) node)->op == SVFOP_CURRENT_SCHEMA;
		case T_Aggref:
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_CoerceViaIO:
		case T_Const:
		case T_DistinctExpr:
		case T_FromExpr:
		case T_FuncExpr:
		case T_JoinExpr:
		case T_List:
		case T_MinMaxExpr:
		case T_NullIfExpr:
		case T_NullTest:
		case T_OpExpr:
		case T_RangeTblFunction:
		case T_RangeTblRef:
		case T_RelabelType:
		case T_ScalarArrayOpExpr:
		case T_SubLink:
		case T_TargetEntry:
		case T_Var:
			return (!is_bound_call(node) && check_functions_in_node(node, may_read_modes, NULL)) ||
				   expression_tree_walker(node, find_reader, root);
		default:
			/* Others, such as a domain or JSON_VALUE(), can run code that no walker shows. */
			return true;
	}
}

static bool
prints_time(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, CoerceViaIO) &&
		is_calendar_type(getBaseType(exprType((Node *) ((CoerceViaIO *) node)->arg))))
		return true;
	return expression_tree_walker(node, prints_time, context);
}

bool
transmission_could_alter(PlannerInfo *root, Expr *filter, Expr *range)
{
	/* The bounds for ts::text read DateStyle themselves. */
	return find_reader((Node *) range, root) ||
		   (contains_bound_call((Node *) range) && prints_time((Node *) filter, NULL));
}
