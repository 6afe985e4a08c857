/*
 * plan_tree.c
 *		The links between the nodes of a finished plan.
 *
 * The server has a walker for PlanState trees but none for Plan trees.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "plan_tree.h"

static void
visit_list(List *plans, PlanVisitor visitor, void *context)
{
	ListCell *lc;

	/* A subplan that the planner discarded leaves a NULL in its place. */
	foreach(lc, plans)
		if (lfirst(lc) != NULL)
			visitor((Plan **) &lfirst(lc), context);
}

void
plan_visit_roots(PlannedStmt *stmt, PlanVisitor visitor, void *context)
{
	visitor(&stmt->planTree, context);
	visit_list(stmt->subplans, visitor, context);
}

void
plan_visit_children(Plan *plan, PlanVisitor visitor, void *context)
{
	check_stack_depth();

	if (plan->lefttree != NULL)
		visitor(&plan->lefttree, context);
	if (plan->righttree != NULL)
		visitor(&plan->righttree, context);

	switch (nodeTag(plan))
	{
		case T_Append:
			visit_list(((Append *) plan)->appendplans, visitor, context);
			break;
		case T_MergeAppend:
			visit_list(((MergeAppend *) plan)->mergeplans, visitor, context);
			break;
		case T_BitmapAnd:
			visit_list(((BitmapAnd *) plan)->bitmapplans, visitor, context);
			break;
		case T_BitmapOr:
			visit_list(((BitmapOr *) plan)->bitmapplans, visitor, context);
			break;
		case T_CustomScan:
			visit_list(((CustomScan *) plan)->custom_plans, visitor, context);
			break;
		case T_SubqueryScan:
			visitor(&((SubqueryScan *) plan)->subplan, context);
			break;
		default:
			break;
	}
}
