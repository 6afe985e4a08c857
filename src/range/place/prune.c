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

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "partitioning/partbounds.h"
#include "partitioning/partprune.h"

#include "common/decision.h"
#include "common/expr_build.h"
#include "common/worker_pruning.h"
#include "range/condition.h"
#include "range/derive/derive.h"
#include "range/place/barrier.h"
#include "range/place/local_scan.h"
#include "range/place/prune.h"
#include "range/place/pruning_mark.h"
#include "range/place/reach.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

typedef struct EarlyPruning
{
	RelOptInfo *rel;
	List *clauses;
} EarlyPruning;

/*
 * Given conditions on several columns of a range key, get_matching_range_bounds()
 * can prune the default partition although it holds matching rows.
 */
static bool
may_lose_default(const RelOptInfo *rel)
{
	return rel->part_scheme->strategy == PARTITION_STRATEGY_RANGE &&
		   rel->part_scheme->partnatts > 1 && rel->boundinfo != NULL &&
		   partition_bound_has_default(rel->boundinfo);
}

bool
prune_is_sound_below(const RelOptInfo *rel)
{
	check_stack_depth();

	if (rel == NULL || rel->part_rels == NULL)
		return true;
	for (int i = 0; i < rel->nparts; i++)
		if (!prune_is_sound_below(rel->part_rels[i]))
			return false;
	return !may_lose_default(rel);
}

static bool
is_not_null_test(Node *node)
{
	return IsA(node, NullTest) && ((NullTest *) node)->nulltesttype == IS_NOT_NULL;
}

/*
 * Some releases mistake which partitions can pass IS NOT NULL or a boolean
 * test.  A stable function is evaluated for pruning as the executor starts.
 */
static bool
can_prune(Expr *test)
{
	if (!IsA(test, OpExpr) && !IsA(test, ScalarArrayOpExpr) && !IsA(test, NullTest))
		return IsA(test, Const);
	if (is_not_null_test((Node *) test))
		return false;
	return is_bound_test(test) || !contain_mutable_functions((Node *) test) ||
		   planning_settings_hold() == HOLD_FROM_PLANNING;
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
		Expr *range = condition_weaken(((Derived *) lfirst(lc))->range, can_prune);

		if (worker_pruning_is_a_risk(root))
			range = condition_weaken(range, worker_can_prune_by);
		result = list_concat(result, pruning_mark_clauses(root, rel, range));

		/* In a named portal the bounds say nothing as the executor starts, so ask them again. */
		if (contains_bound_call((Node *) range) && planning_settings_hold() != HOLD_FROM_PLANNING)
			result =
				list_concat(result, pruning_mark_clauses(root, rel, bounds_deferred(root, range)));
	}
	return result;
}

static List *
derive_for_pruning(PlannerInfo *root, RelOptInfo *rel, List *clauses, int flags)
{
	ListCell *lc;

	if (planning->scans_every_table)
		return NIL;

	foreach(lc, clauses)
		if (derive_is_candidate(lfirst(lc)))
			return derive_ranges(root, rel->relid, clauses,
								 flags | DERIVE_QUIETLY | DERIVE_PRUNING);
	return NIL;
}

void
prune_early(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = clauses_reaching(root, rel->relid);
	List *filters = barrier_clauses(barrier_outer_filters(root, rel->relid));
	List *deriveds;
	ListCell *lc;

	if (may_lose_default(rel))
		return;

	foreach(lc, clauses)
		if (clause_uses_only(root, rel->relid, lfirst(lc)))
			filters = lappend(filters, lfirst(lc));
	deriveds = derive_for_pruning(root, rel, filters, DERIVE_CONSTANTS);

	/* If every partition goes, nothing else comes to speak of these filters. */
	foreach(lc, deriveds)
		decide_range(root, rel->relid, make_ands_explicit(((Derived *) lfirst(lc))->originals),
					 REASON_RANGE_PRUNES, ((Derived *) lfirst(lc))->range);

	rel->baserestrictinfo = list_concat(
		rel->baserestrictinfo, prune_safe_beside(pruning_clauses(root, rel, deriveds), clauses));
}

void
prune_before_partition(RelOptInfo *parent, const RelOptInfo *partition)
{
	List *clauses = pruning_mark_withdraw(parent);
	ListCell *lc;

	if (clauses != NIL)
	{
		EarlyPruning *pruning = palloc(sizeof(EarlyPruning));

		*pruning = (EarlyPruning){parent, clauses};
		planning->pruning = lcons(pruning, planning->pruning);
	}
	if (partition->part_scheme == NULL || may_lose_default(partition))
		return;

	foreach(lc, planning->pruning)
	{
		const EarlyPruning *pruning = lfirst(lc);

		if (pruning->rel == parent)
		{
			parent->baserestrictinfo = list_concat(parent->baserestrictinfo, pruning->clauses);
			break;
		}
	}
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

/*
 * An Append prunes again only for a changed parameter that its scans use, and
 * a filter that stays outside a barrier is in none of them.  Nor has anyone
 * checked that a worker may evaluate it.
 */
static List *
outer_clauses_for_pruning(PlannerInfo *root, const RelOptInfo *rel, List *outer)
{
	List *clauses = barrier_clauses(outer);
	ListCell *lc;

	foreach(lc, clauses)
		if (uses_executor_param(lfirst(lc), NULL) ||
			(rel->consider_parallel && !is_parallel_safe(root, lfirst(lc))))
			clauses = foreach_delete_current(clauses, lc);
	return clauses;
}

static void
prune_by(RelOptInfo *rel, List *clauses)
{
	List *filters = rel->baserestrictinfo;
	Bitmapset *survivors;

	if (rel->part_rels == NULL || !table_can_be_left_out(rel))
		return;

	rel->baserestrictinfo = clauses;
	survivors = prune_append_rel_partitions(rel);
	rel->baserestrictinfo = filters;
	if (may_lose_default(rel))
		survivors = bms_add_member(survivors, rel->boundinfo->default_index);

	for (int i = 0; i < rel->nparts; i++)
		if (!bms_is_member(i, survivors))
			rule_out(rel->part_rels[i]);
}

List *
prune_late(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	List *clauses = list_concat(extract_actual_clauses(rel->baserestrictinfo, false),
								outer_clauses_for_pruning(root, rel, outer));
	List *ranges = pruning_clauses(root, rel, derive_for_pruning(root, rel, clauses, 0));
	List *safe = prune_safe_beside(ranges, clauses);

	if (safe != NIL)
		prune_by(rel, list_concat_copy(rel->baserestrictinfo, safe));
	if (list_length(safe) < list_length(ranges))
		prune_by(rel, ranges);
	return safe != NIL && prune_is_sound_below(rel) ? safe : NIL;
}
