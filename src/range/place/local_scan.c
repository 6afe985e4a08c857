/*
 * local_scan.c
 *		Giving ranges to the scan of a local table.
 *
 * An exact, constant range replaces its filter.  Any other is a hint: it
 * stands among the table's clauses while the planner builds index paths, and
 * is then withdrawn.  So a hint can become an Index Cond but never a Filter,
 * and the planner's own code matches it to multi-column, partial and BRIN
 * indexes, BitmapOr and parameterized scans.
 *
 * The planner derives these fields from a table's clauses, and each has to
 * follow when a hint comes or goes: the table's rows, baserestrictcost and
 * baserestrict_min_security; each index's predOK and indrestrictinfo; and each
 * parameterization's ppi_clauses, ppi_serials and ppi_rows, with the rows of
 * its paths.  consider_parallel and the columns that the table emits stay
 * right, since a range uses only what its filter does.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"

#include "common/compat.h"
#include "common/decision.h"
#include "common/plan_tree.h"
#include "range/condition.h"
#include "range/derive/derive.h"
#include "range/place/barrier.h"
#include "range/place/choice_path.h"
#include "range/place/clustered_bitmap.h"
#include "range/place/expression_use.h"
#include "range/place/field_share.h"
#include "range/place/filter_range.h"
#include "range/place/join.h"
#include "range/place/limit_gamble.h"
#include "range/place/local_scan.h"
#include "range/place/row_estimate.h"
#include "range/place/text_index.h"
#include "range/place/unknown_width.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

/* The rows that cost as much as a pair of bounds, and as the periods of a field that repeats. */
#define ROWS_PER_BOUNDS 16
#define ROWS_PER_PERIODS 128

/* A range that costs this many operators more than its filter would slow a sequential scan. */
#define MAX_EXTRA_OPERATORS 16

typedef struct TableHints
{
	RelOptInfo *rel;
	List *hints;
	List *originals; /* for each hint, the filters that it stands beside */
	List *join_hints;
	List *ranges; /* the hints, and the filters that replaced others */
	RowEstimate estimate;
	StockPaths stock; /* if they may be needed */
	List *choices;	  /* the hints of each range whose width shows only at run time */
} TableHints;

static bool
is_cheap_enough(PlannerInfo *root, const FilterRange *derived)
{
	QualCost range;
	QualCost filter;

	convert_saop_to_hashed_saop((Node *) derived->range);
	cost_qual_eval_node(&range, (Node *) derived->range, root);
	cost_qual_eval(&filter, derived->originals, root);
	return range.per_tuple <= filter.per_tuple + MAX_EXTRA_OPERATORS * cpu_operator_cost;
}

static void
add_hints(TableHints *table, List *hints, List *originals)
{
	ListCell *lc;

	foreach(lc, hints)
	{
		/* No row is ever tested against a hint. */
		lfirst_node(RestrictInfo, lc)->eval_cost = (QualCost){0, 0};
		table->hints = lappend(table->hints, lfirst(lc));
		table->originals = lappend(table->originals, originals);
	}
}

static void
keep_as_recheck(PlannerInfo *root, TableHints *table, const FilterRange *derived, ExpressionUse use)
{
	List *hints = filter_range_hints(root, derived);

	decide_range(root, table->rel->relid, derived->filter,
				 use == USED_BY_STATISTICS ? REASON_RANGE_BESIDE_STATISTICS
				 : use == USED_BY_INDEX	   ? REASON_RANGE_BESIDE_INDEX
										   : REASON_RANGE_RECHECKED,
				 derived->range);

	add_hints(table, hints, derived->originals);
	table->ranges = list_concat(table->ranges, hints);
	if (range_has_unknown_width(derived->range))
	{
		if (!unknown_width_cost_hints(root, table->rel, derived, hints))
			table->choices = lappend(table->choices, hints);
		row_estimate_ignore(&table->estimate, hints);
	}
	else if (use == USED_BY_STATISTICS || !row_estimate_gains(root, table->rel, derived, hints))
		row_estimate_ignore(&table->estimate, hints);
	else
	{
		row_estimate_ignore(&table->estimate, derived->originals);
		row_estimate_count(root, table->rel, &table->estimate, hints);
	}
}

static bool
place_range(PlannerInfo *root, TableHints *table, FilterRange *derived)
{
	ExpressionUse use = expression_use(table->rel, (Node *) derived->filter);

	if (use == USED_AS_INDEX_KEY)
	{
		decide_predicate(root, table->rel->relid, derived->filter,
						 VERDICT(REASON_EXPRESSION_INDEX));
		return false;
	}

	derived->range = text_range_for_indexes(table->rel, derived->range);
	if (derived->exact && use == NOT_USED && is_cheap_enough(root, derived))
	{
		List *range = filter_range_replace(root, table->rel, derived);

		table->ranges = list_concat(table->ranges, range);
		if (derived->fit == FIT_CLOSE)
			row_estimate_count(root, table->rel, &table->estimate, range);
		else
			row_estimate_keep(root, table->rel, &table->estimate, derived->originals, range);
	}
	else if (table_is_claimed(table->rel))
	{
		decide_predicate(root, table->rel->relid, derived->filter, VERDICT(REASON_CLAIMED_TABLE));
		return false;
	}
	else
		keep_as_recheck(root, table, derived, use);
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
			add_hints(table, list_make1(range), NIL);
		else
			table->rel->baserestrictinfo = lappend(table->rel->baserestrictinfo, range);
	}
	return ranges != NIL;
}

/*
 * A filter that an index's predicate implies needs no column, which can make
 * the scan index-only.  Its hint must not ask for the column again.
 */
static void
check_indexes(PlannerInfo *root, const TableHints *table)
{
	ListCell *li;
	ListCell *lh;
	ListCell *ls;

	check_index_predicates(root, table->rel);
	foreach(li, table->rel->indexlist)
	{
		IndexOptInfo *index = lfirst(li);

		if (index->indrestrictinfo == table->rel->baserestrictinfo)
			continue;
		forboth(lh, table->hints, ls, table->originals)
		{
			List *originals = lfirst(ls);

			if (originals != NIL && list_intersection(originals, index->indrestrictinfo) == NIL)
				index->indrestrictinfo = list_delete_ptr(index->indrestrictinfo, lfirst(lh));
		}
	}
}

bool
table_can_be_left_out(const RelOptInfo *rel)
{
	/* A scan with lateral references has no empty form that its parent can append. */
	return bms_is_empty(rel->lateral_relids) && !planning->scans_every_table &&
		   !table_is_claimed(rel);
}

static bool
may_need_stock_paths(PlannerInfo *root, const RelOptInfo *rel, List *deriveds, List *shares)
{
	ListCell *lc;

	if (rel->indexlist == NIL || table_is_claimed(rel))
		return false;
	foreach(lc, deriveds)
		if (limit_gamble_is_possible(root) ||
			range_has_unknown_width(((FilterRange *) lfirst(lc))->range))
			return true;
	return shares != NIL && limit_gamble_is_possible(root);
}

/* The DeriveFlags for work that would take longer than looking through the rows. */
static int
thrift_for(PlannerInfo *root, RelOptInfo *rel)
{
	double rows;

	if (!derive_has_candidate(rel->baserestrictinfo))
		return 0;
	rows = rows_through_index(root, rel);
	return (rows <= ROWS_PER_BOUNDS && rel->tuples > ROWS_PER_BOUNDS ? DERIVE_NO_BOUNDS : 0) |
		   (rows <= ROWS_PER_PERIODS && rel->tuples > ROWS_PER_PERIODS ? DERIVE_NO_PERIODS : 0);
}

bool
local_scan_add_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	TableHints table = {.rel = rel, .estimate = {.stand_in = 1, .stock_rows = rel->rows}};
	List *deriveds = filter_ranges_derive(root, rel, rel->baserestrictinfo, thrift_for(root, rel));
	List *shares = table_is_claimed(rel) ? NIL : field_shares_find(rel);
	bool changed = shares != NIL;
	ListCell *lc;

	if (may_need_stock_paths(root, rel, deriveds, shares))
		table.stock = build_stock_paths(root, rel);
	field_shares_apply(shares);
	foreach(lc, deriveds)
		changed |= place_range(root, &table, lfirst(lc));
	if (!table_is_claimed(rel))
		changed |= add_outer_ranges(root, &table, outer);

	if (changed)
	{
		rel->baserestrictinfo = list_concat(rel->baserestrictinfo, table.hints);

		if (table_can_be_left_out(rel) &&
			relation_excluded_by_constraints(root, rel, planner_rt_fetch(rel->relid, root)))
		{
			rel->baserestrictinfo = list_difference_ptr(rel->baserestrictinfo, table.hints);
			mark_dummy_rel(rel);
			return false;
		}

		check_indexes(root, &table);
		cost_qual_eval(&rel->baserestrictcost, rel->baserestrictinfo, root);
		rel->rows = row_estimate_rows(root, rel, &table.estimate, NIL);
	}

	if ((rel->indexlist != NIL || decisions_wanted()) && !table_is_claimed(rel))
		table.join_hints = join_index_hints(root, rel);
	rel->joininfo = list_concat(rel->joininfo, table.join_hints);

	if (changed || table.join_hints != NIL)
		planning->hinted =
			lappend(planning->hinted, memcpy(palloc(sizeof(table)), &table, sizeof(table)));
	return changed || table.join_hints != NIL;
}

static void
withdraw_hints(PlannerInfo *root, const TableHints *table)
{
	RelOptInfo *rel = table->rel;
	ListCell *lc;

	/* A neighbour may have chosen the kind of scan. */
	if (!planning->has_neighbour)
		clustered_bitmap_add_path(root, rel, table->ranges);

	foreach(lc, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(lc);
		ListCell *lh;

		/* Memoize counts these, to see whether the scan applies every clause of the join. */
		foreach(lh, table->join_hints)
			param_info_remove_clause(info, lfirst(lh));
		info->ppi_rows = row_estimate_rows(root, rel, &table->estimate, info->ppi_clauses);
		info->ppi_rows = Min(info->ppi_rows, rel->rows);
	}
	foreach(lc, rel->pathlist)
	{
		Path *path = lfirst(lc);

		if (path->param_info != NULL)
			path->rows = path->param_info->ppi_rows;
	}

	limit_gamble_discourage(root, rel, &table->stock, table->ranges);
	foreach(lc, table->choices)
		choice_wrap_paths(root, rel, &table->stock, lfirst(lc), table->ranges);
	if (table->hints == NIL && table->join_hints == NIL)
		return;

	rel->baserestrictinfo = list_difference_ptr(rel->baserestrictinfo, table->hints);
	rel->joininfo = list_difference_ptr(rel->joininfo, table->join_hints);
	check_index_predicates(root, rel);
}

#ifdef USE_ASSERT_CHECKING
static void
check_filters(Plan **link, void *context)
{
	/* A neighbour's node may apply the hints that it saw. */
	if (IsA(*link, CustomScan))
		return;
	Assert(!contains_bound_call((Node *) (*link)->qual));
	plan_visit_children(*link, check_filters, context);
}

void
local_scan_assert_no_hint_is_left(PlannedStmt *stmt)
{
	plan_visit_roots(stmt, check_filters, NULL);
}
#endif

void
local_scan_withdraw_hints(PlannerInfo *root, RelOptInfo *rel)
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
