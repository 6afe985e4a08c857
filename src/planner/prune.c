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
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "partitioning/partprune.h"

#include "inspect/decision.h"
#include "planner/barrier.h"
#include "planner/condition.h"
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

static bool
is_not_null_test(Node *node)
{
	return IsA(node, NullTest) && ((NullTest *) node)->nulltesttype == IS_NOT_NULL;
}

static bool
is_other_than_not_null(Expr *test)
{
	return !is_not_null_test((Node *) test);
}

static bool
tests_not_null(Node *node, List *columns)
{
	if (node == NULL)
		return false;
	if (is_not_null_test(node))
		return list_intersection(pull_vars_of_level(node, 0), columns) != NIL;
	return expression_tree_walker(node, tests_not_null, columns);
}

/*
 * Some releases prune the default partition of a range-partitioned table when
 * IS NOT NULL and a comparison on its key stand at different depths, as in
 * x IS NOT NULL AND (x = 5 OR x = 7).  A range must not bring that about.
 */
List *
prune_safe_beside(List *ranges, List *clauses)
{
	List *safe = NIL;
	ListCell *lr;
	ListCell *lc;

	foreach(lr, ranges)
	{
		Node *range = (Node *) lfirst_node(RestrictInfo, lr)->clause;
		List *columns = pull_vars_of_level(range, 0);
		bool clashes = false;

		foreach(lc, clauses)
			if (!(is_not_null_test(lfirst(lc)) && is_opclause(range)))
				clashes |= tests_not_null(lfirst(lc), columns);
		if (!clashes)
			safe = lappend(safe, lfirst(lr));
	}
	return safe;
}

static List *
pruning_clauses(PlannerInfo *root, RelOptInfo *rel, List *deriveds)
{
	List *result = NIL;
	ListCell *lc;

	foreach(lc, deriveds)
	{
		Expr *range = condition_weaken(((Derived *) lfirst(lc))->range, is_other_than_not_null);

		result = list_concat(result, restrictinfos_at_level(root, rel, range, PRUNING_LEVEL));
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
	List *clauses = clauses_reaching(root, rel->relid);
	List *filters = barrier_clauses(barrier_outer_filters(root, rel->relid));
	List *deriveds;
	ListCell *lc;

	foreach(lc, clauses)
		if (clause_uses_only(root, rel->relid, lfirst(lc)))
			filters = lappend(filters, lfirst(lc));
	deriveds = derive_for_pruning(root, rel, filters, DERIVE_CONSTANTS);

	/* If every partition goes, nothing else comes to speak of these filters. */
	foreach(lc, deriveds)
		decide_predicate(root, make_ands_explicit(((Derived *) lfirst(lc))->sources), true,
						 "prunes partitions by %s",
						 decision_clause_text(root, (Node *) ((Derived *) lfirst(lc))->range));

	rel->baserestrictinfo = list_concat(
		rel->baserestrictinfo, prune_safe_beside(pruning_clauses(root, rel, deriveds), clauses));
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

static bool
uses_executor_param(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind == PARAM_EXEC;
	return expression_tree_walker(node, uses_executor_param, context);
}

/*
 * An Append prunes again only for a changed parameter that its scans use, and
 * a filter that stays outside a barrier is in none of them.
 */
static List *
outer_clauses_for_pruning(List *outer)
{
	List *clauses = barrier_clauses(outer);
	ListCell *lc;

	foreach(lc, clauses)
		if (uses_executor_param(lfirst(lc), NULL))
			clauses = foreach_delete_current(clauses, lc);
	return clauses;
}

static void
prune_by(RelOptInfo *rel, List *clauses)
{
	List *filters = rel->baserestrictinfo;
	Bitmapset *survivors;

	/* A scan with lateral references has no empty form that its parent can append. */
	if (rel->part_rels == NULL || !bms_is_empty(rel->lateral_relids))
		return;

	rel->baserestrictinfo = clauses;
	survivors = prune_append_rel_partitions(rel);
	rel->baserestrictinfo = filters;

	for (int i = 0; i < rel->nparts; i++)
		if (!bms_is_member(i, survivors))
			rule_out(rel->part_rels[i]);
}

List *
prune_late(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	List *clauses = list_concat(extract_actual_clauses(rel->baserestrictinfo, false),
								outer_clauses_for_pruning(outer));

	/* Pruning happens when a cursor is opened, and its filter runs when it is fetched from. */
	int flags = planning_is_for_cursor() ? DERIVE_NO_SETTINGS : 0;
	List *ranges = pruning_clauses(root, rel, derive_for_pruning(root, rel, clauses, flags));
	List *safe = prune_safe_beside(ranges, clauses);

	if (safe != NIL)
		prune_by(rel, list_concat_copy(rel->baserestrictinfo, safe));
	if (list_length(safe) < list_length(ranges))
		prune_by(rel, ranges);
	return safe;
}
