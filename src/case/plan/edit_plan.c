/*
 * edit_plan.c
 *		Adding a node to a finished plan, with what the planner would have derived for it.
 */
#include "postgres.h"

#include "case/exec/target_list.h"
#include "case/plan/edit_plan.h"
#include "common/plan_tree.h"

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

#ifdef USE_ASSERT_CHECKING
typedef struct NodeIds
{
	Bitmapset *ours;
	Bitmapset *others; /* among which another extension may have repeated one */
	bool repeated;
} NodeIds;

static void
collect_node_ids(Plan **link, void *context)
{
	NodeIds *ids = context;
	Bitmapset **set = is_case_node(*link) ? &ids->ours : &ids->others;

	ids->repeated |= bms_is_member((*link)->plan_node_id, ids->ours);
	*set = bms_add_member(*set, (*link)->plan_node_id);
	plan_visit_children(*link, collect_node_ids, context);
}

bool
case_node_ids_are_unique(PlannedStmt *stmt)
{
	NodeIds ids = {0};

	plan_visit_roots(stmt, collect_node_ids, &ids);
	return !ids.repeated && !bms_overlap(ids.ours, ids.others);
}
#endif

/*
 * The formula is that of finalize_plan() in subselect.c.  The executor rescans
 * a node only for the parameters in its allParam, so with one missing a Sort
 * or a HashAggregate would return its old rows.  sql/case_agg.sql has a rescan
 * for each caller.
 */
void
plan_adopt_params(Plan *plan, const Plan *from)
{
	ListCell *initplan;
	ListCell *lc;

	plan->allParam = bms_union(plan->allParam, from->allParam);
	plan->extParam = bms_copy(plan->allParam);
	foreach(initplan, plan->initPlan)
		foreach(lc, lfirst_node(SubPlan, initplan)->setParam)
			plan->extParam = bms_del_member(plan->extParam, lfirst_int(lc));
}

void
plan_adopt_initplans(Plan *plan, Plan *from)
{
	plan->initPlan = list_concat(plan->initPlan, from->initPlan);
	from->initPlan = NIL;
	plan_adopt_params(plan, from);
}

/*
 * The node is not parallel by itself, but ExecParallelEstimate() and its kin in
 * execParallel.c give shared memory only to one that says so.  The workers
 * leave their counters there, which sql/case_agg.sql reads from EXPLAIN.
 */
static void
ask_for_shared_memory(Plan *plan, const Place *place)
{
	plan->parallel_aware = place->in_parallel;
}

Plan *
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
	plan->righttree = NULL;
	plan->initPlan = NIL;

	/* The child may have one more, by which a Gather between the two tells it of a rescan. */
	plan_adopt_params(plan, child);

	ask_for_shared_memory(plan, place);

	node->methods = methods;
	node->custom_scan_tlist = outputs;
	node->custom_private = node_options_pack(options);
	return plan;
}
