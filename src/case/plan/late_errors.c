/*
 * late_errors.c
 *		Whether reading ahead could raise an error out of turn.
 *
 * To fill a batch, CaseAgg has its child produce rows before it looks at the
 * first of them.  If both can fail, the child's error for a later row could
 * take the place of the node's for an earlier one.  If only one can, all is well.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"

#include "case/kernels/leaves.h"
#include "case/plan/place.h"
#include "common/calendar.h"
#include "common/function_traits.h"
#include "common/may_raise.h"
#include "common/plan_tree.h"

/* Something like current_date - 30. */
static bool
is_relative_date(Node *expr)
{
	return is_calendar_type(exprType(expr)) && expression_is_invariant(expr, NIL) &&
		   expression_obstacle(expr) == REASON_NONE;
}

static bool
call_is_unlikely_to_fail(Node *call, Oid function, List *args)
{
	return (function_raising(function) == RAISES_IF_HUGE && !expression_may_fail((Node *) args)) ||
		   is_relative_date(call);
}

/* These are common, and if one does fail, the worst is that the query reports its other error. */
static bool
is_unlikely_to_fail(Node *expr)
{
	if (IsA(expr, FuncExpr))
		return call_is_unlikely_to_fail(expr, ((FuncExpr *) expr)->funcid,
										((FuncExpr *) expr)->args);
	if (IsA(expr, OpExpr))
		return call_is_unlikely_to_fail(expr, ((OpExpr *) expr)->opfuncid, ((OpExpr *) expr)->args);
	return IsA(expr, Param) || IsA(expr, SQLValueFunction);
}

bool
expression_may_fail(Node *expr)
{
	return expression_may_raise(expr, is_unlikely_to_fail);
}

static bool
is_at_hand_for_group(Node *expr)
{
	return IsA(expr, Aggref) || IsA(expr, GroupingFunc) || is_unlikely_to_fail(expr);
}

bool
groups_may_fail(Node *expr)
{
	return expression_may_raise(expr, is_at_hand_for_group);
}

/* Does the node run no code that could raise, apart from its expressions and its children? */
static bool
only_evaluates_expressions(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
		case T_HashJoin:
		case T_MergeJoin:
		case T_NestLoop:
		case T_Result:
		case T_ValuesScan:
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
	Trust trusted;
	bool starts_first; /* does the node start only once, and before the top one returns a row? */
	bool found;
} Search;

static void search_link(Plan **link, void *context);

static bool
raises_late(Plan *plan, List *target_list, bool starts_first, Trust trusted)
{
	Search children = {.trusted = trusted};
	PlanExpressions fields;

	if (expression_may_raise((Node *) target_list, trusted) ||
		expression_may_raise((Node *) plan->qual, trusted))
		return true;
	if (starts_first && works_up_front(plan))
		return false;
	if (!only_evaluates_expressions(plan))
		return true;

	plan_expressions(plan, &fields);
	for (int i = PLAN_COMMON_FIELDS; i < fields.count; i++)
		if (expression_may_raise(*fields.items[i].field, trusted))
			return true;

	if (IsA(plan, NestLoop))
		return raises_late(outerPlan(plan), outerPlan(plan)->targetlist, starts_first, trusted) ||
			   raises_late(innerPlan(plan), innerPlan(plan)->targetlist, false, trusted);

	children.starts_first = starts_first && !IsA(plan, Append) && !IsA(plan, Gather);
	plan_visit_children(plan, search_link, &children);
	return children.found;
}

static void
search_link(Plan **link, void *context)
{
	Search *search = context;

	search->found = search->found ||
					raises_late(*link, (*link)->targetlist, search->starts_first, search->trusted);
}

bool
plan_may_fail_late(Plan *plan, List *target_list)
{
	return raises_late(plan, target_list, true, is_unlikely_to_fail);
}

static bool
is_never_trusted(Node *expr)
{
	return false;
}

bool
plan_may_raise_late(Plan *plan)
{
	return raises_late(plan, plan->targetlist, true, is_never_trusted);
}
