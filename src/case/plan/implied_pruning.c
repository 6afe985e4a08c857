/*
 * implied_pruning.c
 *		Whether partition pruning can be trusted with an implied filter.
 */
#include "postgres.h"

#include "access/table.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/rel.h"

#include "case/plan/implied_pruning.h"
#include "common/worker_pruning.h"

/*
 * Some releases prune such a partition although it holds matching rows: under a
 * key of several columns, and beside an IS NOT NULL, which the planner may add.
 */
static bool
has_default_range(Oid relid, LOCKMODE lockmode)
{
	Relation table = try_table_open(relid, lockmode);
	PartitionDesc partitions;
	List *parents = NIL;
	bool found;
	ListCell *lc;

	check_stack_depth();
	if (table == NULL)
		return false;

	partitions = RelationGetPartitionDesc(table, true);
	found = partitions->nparts > 0 && partitions->boundinfo->strategy == PARTITION_STRATEGY_RANGE &&
			partition_bound_has_default(partitions->boundinfo);
	for (int i = 0; i < partitions->nparts; i++)
		if (!partitions->is_leaf[i])
			parents = lappend_oid(parents, partitions->oids[i]);
	table_close(table, NoLock);

	foreach(lc, parents)
		found = found || has_default_range(lfirst_oid(lc), lockmode);
	return found;
}

/* Some releases prune the partition for NULL by IS NOT TRUE. */
static bool
has_boolean_test(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, BooleanTest) || expression_tree_walker(node, has_boolean_test, context);
}

bool
prunes_soundly(PlannerInfo *root, const RangeTblEntry *table, Expr *filter, bool runs_at_once)
{
	if (table->relkind != RELKIND_PARTITIONED_TABLE)
		return true;

	/* The executor prunes as it starts, which for a cursor is long before it reads a row. */
	if (!runs_at_once && contain_mutable_functions((Node *) filter))
		return false;
	return !has_default_range(table->relid, table->rellockmode) &&
		   !has_boolean_test((Node *) filter, NULL) &&
		   (!worker_pruning_is_a_risk(root) || worker_can_prune_by(filter));
}
