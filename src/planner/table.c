/*
 * table.c
 *		Giving ranges to the scan of a local table.
 *
 * An exact, constant range replaces its filter.  Any other is a hint: it
 * stands among the table's clauses while the planner builds index paths, and
 * is then withdrawn.  So a hint can become an Index Cond but never a Filter,
 * and the planner's own code matches it to multi-column, partial and BRIN
 * indexes, BitmapOr and parameterized scans.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"

#include "inspect/decision.h"
#include "planner/barrier.h"
#include "planner/bounds.h"
#include "planner/condition.h"
#include "planner/expression_use.h"
#include "planner/join.h"
#include "planner/planner.h"
#include "planner/restriction.h"
#include "planner/table.h"

/* A range that costs this many operators more than its filter would slow a sequential scan. */
#define MAX_EXTRA_OPERATORS 16

typedef struct TableHints
{
	RelOptInfo *rel;
	List *hints;
	List *join_hints;
	List *uncounted; /* of a hint and its source, the one that row estimates leave out */
} TableHints;

static bool
is_cheap_enough(PlannerInfo *root, const Restriction *restriction)
{
	QualCost range;
	QualCost filter;

	convert_saop_to_hashed_saop((Node *) restriction->range);
	cost_qual_eval_node(&range, (Node *) restriction->range, root);
	cost_qual_eval(&filter, restriction->sources, root);
	return range.per_tuple <= filter.per_tuple + MAX_EXTRA_OPERATORS * cpu_operator_cost;
}

static void
add_hint(PlannerInfo *root, TableHints *table, const Restriction *restriction, ExpressionUse use)
{
	List *hints = restrictinfos_like(root, restriction->range, linitial(restriction->sources));
	ListCell *lc;

	decide_predicate(root, restriction->filter, true, "kept as a recheck of %s%s",
					 decision_clause_text(root, (Node *) restriction->range),
					 use == USED_BY_STATISTICS ? ", since statistics on this expression exist"
					 : use == USED_BY_INDEX	   ? ", since an index mentions this expression"
											   : "");

	/* No row is ever tested against a hint. */
	foreach(lc, hints)
		lfirst_node(RestrictInfo, lc)->eval_cost = (QualCost){0, 0};

	table->hints = list_concat(table->hints, hints);
	table->uncounted =
		list_concat(table->uncounted, use == USED_BY_STATISTICS ? hints : restriction->sources);
}

static bool
place_restriction(PlannerInfo *root, TableHints *table, const Restriction *restriction)
{
	ExpressionUse use = expression_use(table->rel, (Node *) restriction->filter);

	if (use == USED_AS_INDEX_KEY)
	{
		decide_predicate(root, restriction->filter, false, "an index on this expression exists");
		return false;
	}

	if (restriction->exact && use == NOT_USED && is_cheap_enough(root, restriction))
		restriction_replace(root, table->rel, restriction);
	else
		add_hint(root, table, restriction, use);
	return true;
}

/* Nothing but the range limits the rows that pass the barrier, so a constant one is a filter. */
static bool
add_outer_ranges(PlannerInfo *root, TableHints *table, List *outer)
{
	List *ranges = barrier_ranges(root, table->rel, outer);
	ListCell *lc;

	foreach(lc, ranges)
	{
		RestrictInfo *range = lfirst(lc);

		if (contains_bound_call((Node *) range->clause))
			table->hints = lappend(table->hints, range);
		else
			table->rel->baserestrictinfo = lappend(table->rel->baserestrictinfo, range);
	}
	return ranges != NIL;
}

static double
estimate_rows(PlannerInfo *root, const TableHints *table, List *join_clauses, int varrelid)
{
	List *clauses = list_difference_ptr(table->rel->baserestrictinfo, table->uncounted);

	clauses = list_concat(clauses, join_clauses);
	return clamp_row_est(table->rel->tuples *
						 clauselist_selectivity(root, clauses, varrelid, JOIN_INNER, NULL));
}

bool
table_add_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	TableHints table = {.rel = rel};
	bool changed = false;
	ListCell *lc;

	foreach(lc, restrictions_derive(root, rel, rel->baserestrictinfo, 0))
		changed |= place_restriction(root, &table, lfirst(lc));
	changed |= add_outer_ranges(root, &table, outer);

	if (changed)
	{
		rel->baserestrictinfo = list_concat(rel->baserestrictinfo, table.hints);

		/* A scan with lateral references has no empty form that its parent can append. */
		if (bms_is_empty(rel->lateral_relids) &&
			relation_excluded_by_constraints(root, rel, planner_rt_fetch(rel->relid, root)))
		{
			rel->baserestrictinfo = list_difference_ptr(rel->baserestrictinfo, table.hints);
			mark_dummy_rel(rel);
			return false;
		}

		check_index_predicates(root, rel);
		cost_qual_eval(&rel->baserestrictcost, rel->baserestrictinfo, root);
		rel->rows = estimate_rows(root, &table, NIL, 0);
	}

	if (rel->indexlist != NIL || decisions_wanted())
		table.join_hints = join_index_hints(root, rel);
	rel->joininfo = list_concat(rel->joininfo, table.join_hints);

	if (table.hints != NIL || table.join_hints != NIL)
		planning->hinted =
			lappend(planning->hinted, memcpy(palloc(sizeof(table)), &table, sizeof(table)));
	return changed || table.join_hints != NIL;
}

void
table_rebuild_paths(PlannerInfo *root, RelOptInfo *rel)
{
	rel->pathlist = NIL;
	rel->partial_pathlist = NIL;
	rel->ppilist = NIL;

	add_path(rel, create_seqscan_path(root, rel, rel->lateral_relids, 0));
	if (rel->consider_parallel && bms_is_empty(rel->lateral_relids))
	{
		int workers = compute_parallel_worker(rel, rel->pages, -1, max_parallel_workers_per_gather);

		if (workers > 0)
			add_partial_path(rel, create_seqscan_path(root, rel, NULL, workers));
	}
	create_index_paths(root, rel);
	create_tidscan_paths(root, rel);
}

static void
withdraw_hints(PlannerInfo *root, const TableHints *table)
{
	RelOptInfo *rel = table->rel;
	ListCell *lc;

	foreach(lc, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(lc);

		info->ppi_clauses = list_difference_ptr(info->ppi_clauses, table->join_hints);
		info->ppi_rows = estimate_rows(root, table, info->ppi_clauses, (int) rel->relid);
		info->ppi_rows = Min(info->ppi_rows, rel->rows);
	}
	foreach(lc, rel->pathlist)
	{
		Path *path = lfirst(lc);

		if (path->param_info != NULL)
			path->rows = path->param_info->ppi_rows;
	}

	rel->baserestrictinfo = list_difference_ptr(rel->baserestrictinfo, table->hints);
	rel->joininfo = list_difference_ptr(rel->joininfo, table->join_hints);
	check_index_predicates(root, rel);
}

void
table_withdraw_hints(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *lc;

	foreach(lc, planning->hinted)
	{
		if (((TableHints *) lfirst(lc))->rel == rel)
		{
			withdraw_hints(root, lfirst(lc));
			planning->hinted = list_delete_cell(planning->hinted, lc);
			return;
		}
	}
}
