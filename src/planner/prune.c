/*
 * prune.c
 *		Giving ranges to partition pruning.
 *
 * A partitioned table keeps its filters as they were written, for partition
 * keys that are expressions and for each partition to decide on; ranges only
 * stand beside them.
 *
 * The planner prunes before any hook can see the table's filters, so
 * prune_early() reads them from the join tree.  That spares opening the pruned
 * partitions.  prune_late() catches the rest: constants that arrive through a
 * join equality, tables under UNION ALL, and bounds known only at run time.
 */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "partitioning/partprune.h"

#include "inspect/decision.h"
#include "planner/barrier.h"
#include "planner/derive.h"
#include "planner/planner.h"
#include "planner/prune.h"
#include "planner/reach.h"
#include "planner/restriction.h"

/*
 * Marks a clause that is there only for pruning.  The planner copies a table's
 * clauses to its partitions, and the security level is what survives.
 */
#define PRUNING_LEVEL (UINT_MAX - 1)

static List *
pruning_clauses(PlannerInfo *root, List *deriveds)
{
	List *result = NIL;
	ListCell *lc;

	foreach(lc, deriveds)
	{
		Expr *range = ((Derived *) lfirst(lc))->range;
		RestrictInfo *model =
			make_simple_restrictinfo(root, linitial(((Derived *) lfirst(lc))->sources));

		model->security_level = PRUNING_LEVEL;
		result = list_concat(result, restrictinfos_like(root, range, model));
	}
	return result;
}

static List *
derive_for_pruning(PlannerInfo *root, RelOptInfo *rel, List *clauses, int flags)
{
	ListCell *lc;

	foreach(lc, clauses)
		if (derive_is_candidate(lfirst(lc)))
			return derive_ranges(root, rel->relid, clauses, flags | DERIVE_QUIETLY);
	return NIL;
}

void
prune_early(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = list_concat(clauses_reaching(root, rel->relid),
								barrier_clauses(barrier_outer_filters(root, rel->relid)));
	List *deriveds = derive_for_pruning(root, rel, clauses, DERIVE_CONSTANTS);
	ListCell *lc;

	/* If every partition goes, nothing else comes to speak of these filters. */
	foreach(lc, deriveds)
		decide_predicate(root, make_ands_explicit(((Derived *) lfirst(lc))->sources), true,
						 "prunes partitions by %s",
						 decision_clause_text(root, (Node *) ((Derived *) lfirst(lc))->range));

	rel->baserestrictinfo = list_concat(rel->baserestrictinfo, pruning_clauses(root, deriveds));
}

bool
prune_withdraw(RelOptInfo *rel)
{
	int before = list_length(rel->baserestrictinfo);
	ListCell *lc;

	foreach(lc, rel->baserestrictinfo)
		if (lfirst_node(RestrictInfo, lc)->security_level == PRUNING_LEVEL)
			rel->baserestrictinfo = foreach_delete_current(rel->baserestrictinfo, lc);
	return list_length(rel->baserestrictinfo) < before;
}

/* Marks only the leaves: a parent may be in the middle of collecting its children's paths. */
static void
rule_out(RelOptInfo *rel)
{
	check_stack_depth();

	if (rel == NULL || IS_DUMMY_REL(rel))
		return;
	if (rel->part_rels == NULL)
		mark_dummy_rel(rel);
	else
		for (int i = 0; i < rel->nparts; i++)
			rule_out(rel->part_rels[i]);
}

List *
prune_late(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	List *filters = rel->baserestrictinfo;
	List *clauses = list_concat(extract_actual_clauses(filters, false), barrier_clauses(outer));
	Bitmapset *survivors;
	List *ranges;

	/* Pruning happens when a cursor is opened, and its filter runs when it is fetched from. */
	ranges = pruning_clauses(
		root,
		derive_for_pruning(root, rel, clauses, planning_is_for_cursor() ? DERIVE_NO_SETTINGS : 0));
	if (ranges == NIL || rel->part_rels == NULL || !bms_is_empty(rel->lateral_relids))
		return ranges;

	rel->baserestrictinfo = list_concat_copy(filters, ranges);
	survivors = prune_append_rel_partitions(rel);
	rel->baserestrictinfo = filters;

	for (int i = 0; i < rel->nparts; i++)
		if (!bms_is_member(i, survivors))
			rule_out(rel->part_rels[i]);
	return ranges;
}
