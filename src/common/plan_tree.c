/*
 * plan_tree.c
 *		Where a node of a finished plan has its children and its expressions.
 *
 * The server has a walker for PlanState trees but none for Plan trees.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/compat.h"
#include "common/plan_tree.h"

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

/* The address is NULL for a field that this version lacks. */
static void
add_field(PlanExpressions *fields, void *address, FieldUse use)
{
	if (address == NULL)
		return;
	Assert(fields->count < (int) lengthof(fields->items));
	fields->items[fields->count].field = address;
	fields->items[fields->count++].use = use;
}

void
plan_expressions(Plan *plan, PlanExpressions *fields)
{
	fields->count = 0;
	add_field(fields, &plan->targetlist, FIELD_PROJECTION);
	add_field(fields, &plan->qual, FIELD_TEST);
	if (IsA(plan, NestLoop) || IsA(plan, MergeJoin) || IsA(plan, HashJoin))
		add_field(fields, &((Join *) plan)->joinqual, FIELD_TEST);

	switch (nodeTag(plan))
	{
		case T_IndexScan:
			add_field(fields, &((IndexScan *) plan)->indexqualorig, FIELD_AS_PLANNED);
			add_field(fields, &((IndexScan *) plan)->indexorderbyorig, FIELD_AS_PLANNED);
			break;
		case T_IndexOnlyScan:
			add_field(fields, &((IndexOnlyScan *) plan)->indexqual, FIELD_AS_PLANNED);
			add_field(fields, &((IndexOnlyScan *) plan)->indexorderby, FIELD_AS_PLANNED);
			break;
		case T_BitmapHeapScan:
			add_field(fields, &((BitmapHeapScan *) plan)->bitmapqualorig, FIELD_AS_PLANNED);
			break;
		case T_ValuesScan:
			add_field(fields, &((ValuesScan *) plan)->values_lists, FIELD_AS_PLANNED);
			break;
		case T_FunctionScan:
			add_field(fields, &((FunctionScan *) plan)->functions, FIELD_ONCE);
			break;
		case T_Result:
			add_field(fields, &((Result *) plan)->resconstantqual, FIELD_ONCE);
			break;
		case T_MergeJoin:
			add_field(fields, &((MergeJoin *) plan)->mergeclauses, FIELD_AS_PLANNED);
			break;
		case T_HashJoin:
			add_field(fields, &((HashJoin *) plan)->hashclauses, FIELD_TEST);
			add_field(fields, &((HashJoin *) plan)->hashkeys, FIELD_TEST);
			break;
		case T_Hash:
			add_field(fields, &((Hash *) plan)->hashkeys, FIELD_TEST);
			break;
		case T_ModifyTable:
		{
			ModifyTable *modify = (ModifyTable *) plan;

			add_field(fields, &modify->returningLists, FIELD_PROJECTION);
			add_field(fields, &modify->withCheckOptionLists, FIELD_PROJECTION);
			add_field(fields, &modify->onConflictSet, FIELD_PROJECTION);
			add_field(fields, &modify->onConflictWhere, FIELD_PROJECTION);
			add_field(fields, merge_actions_of(modify), FIELD_PROJECTION);
			add_field(fields, merge_join_conditions_of(modify), FIELD_PROJECTION);
			break;
		}
		default:
			break;
	}
}
