/*
 * build.c
 *		Making the plan node that CaseScan and CaseAgg both are.
 */
#include "postgres.h"

#include "case/plan/placement.h"
#include "case/target_list.h"
#include "plan_tree.h"

static void
find_last_node_id(Plan **link, void *context)
{
	int *last = context;

	*last = Max(*last, (*link)->plan_node_id);
	plan_visit_children(*link, find_last_node_id, context);
}

/* Parallel query tells nodes apart by their numbers.  The plan must be in one piece. */
static int
new_node_id(Statement *statement)
{
	if (statement->last_node_id < 0)
		plan_visit_roots(statement->stmt, find_last_node_id, &statement->last_node_id);
	return ++statement->last_node_id;
}

/* The node takes its estimates and its parameters from "like", and returns its outputs as they are.
 */
CustomScan *
make_case_node(const Place *place, const CustomScanMethods *methods, const Plan *like, Plan *child,
			   List *outputs, const NodeOptions *options)
{
	CustomScan *node = makeNode(CustomScan);
	Plan *plan = &node->scan.plan;

	*plan = *like;
	NodeSetTag(plan, T_CustomScan);
	plan->plan_node_id = new_node_id(place->statement);
	plan->targetlist = pass_through(outputs, INDEX_VAR);
	plan->qual = NIL;
	plan->lefttree = child;
	plan->initPlan = NIL;

	/* The child may have one more, by which a Gather between the two tells it of a rescan. */
	plan->allParam = bms_union(like->allParam, child->allParam);
	plan->extParam = bms_union(like->allParam, child->extParam);

	/* Only such a node gets shared memory, where the workers leave their counters. */
	plan->parallel_aware = place->in_parallel;

	node->methods = methods;
	node->custom_scan_tlist = outputs;
	node->custom_private = node_options_pack(options);
	return node;
}
