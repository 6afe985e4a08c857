/*
 * worker_pruning.c
 *		Which tests may be added to the filters that prune a partitioned table.
 *
 * ExecSerializePlan() in execParallel.c can hand a worker the pruning steps of
 * the whole plan, and ExecDoInitialPruning() runs them all, even those of an
 * Append that is far from any Gather.  t/test_range_guards.py has such a plan.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "common/worker_pruning.h"

bool
worker_pruning_is_a_risk(const PlannerInfo *root)
{
	return WORKERS_PRUNE_WHOLE_PLAN && root->glob->parallelModeOK &&
		   root->glob->maxParallelHazard != PROPARALLEL_SAFE;
}

static bool
is_leader_function(Oid function, void *context)
{
	return func_parallel(function) != PROPARALLEL_SAFE;
}

/* A domain's CHECK can call anything. */
static bool
needs_leader(Node *node, void *context)
{
	return node != NULL && (IsA(node, CoerceToDomain) ||
							check_functions_in_node(node, is_leader_function, context) ||
							expression_tree_walker(node, needs_leader, context));
}

bool
worker_can_prune_by(Expr *test)
{
	return !needs_leader((Node *) test, NULL);
}
