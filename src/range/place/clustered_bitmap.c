/*
 * clustered_bitmap.c
 *		The cost of reading several ranges of a column by which the table is ordered.
 *
 *		WHERE ts >= '2024-01-08' AND ts < '2024-01-11' AND extract(hour FROM ts) >= 22
 *
 * Only a bitmap scan can read the three ranges.  The planner costs one as if its
 * rows were scattered, whereas it credits an index scan with the column's
 * correlation.  So it would rather read all three days, or the whole table.
 * This file gives the bitmap the same credit, by the formula of cost_index().
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "access/amapi.h"

#include "range/place/clustered_bitmap.h"

/* Each arm costs a page of the index at least, which may already be too much. */
static bool
could_win(const RelOptInfo *rel, List *ranges)
{
	const Path *cheapest = rel->pathlist != NIL ? linitial(rel->pathlist) : NULL;
	ListCell *lc;

	foreach(lc, cheapest != NULL && !IsA(cheapest, BitmapHeapPath) ? ranges : NIL)
	{
		RestrictInfo *range = lfirst(lc);

		if (restriction_is_or_clause(range) &&
			list_length(((BoolExpr *) range->clause)->args) * random_page_cost <
				cheapest->total_cost)
			return true;
	}
	return false;
}

/* The planner's best bitmap scan, which has lost to another path and is gone. */
static BitmapHeapPath *
best_bitmap_path(PlannerInfo *root, RelOptInfo *rel)
{
	RelOptInfo saved = *rel;
	BitmapHeapPath *best = NULL;
	ListCell *lc;

	rel->pathlist = rel->partial_pathlist = rel->indexlist = NIL;
	rel->consider_parallel = false;
	foreach(lc, saved.indexlist)
	{
		IndexOptInfo *index = makeNode(IndexOptInfo);

		*index = *(IndexOptInfo *) lfirst(lc);
		index->amhasgettuple = false;
		rel->indexlist = lappend(rel->indexlist, index);
	}
	create_index_paths(root, rel);
	foreach(lc, rel->pathlist)
		if (IsA(lfirst(lc), BitmapHeapPath) && ((Path *) lfirst(lc))->param_info == NULL)
			best = lfirst(lc);

	*rel = saved;
	return best;
}

/* The correlation of the one index that serves every arm, or else 0. */
static double
correlation_of_arms(PlannerInfo *root, const BitmapOrPath *arms)
{
	IndexPath *first = linitial(arms->bitmapquals);
	Cost startup;
	Cost total;
	Selectivity selectivity;
	double correlation;
	double pages;
	ListCell *lc;

	foreach(lc, arms->bitmapquals)
		if (!IsA(lfirst(lc), IndexPath) ||
			lfirst_node(IndexPath, lc)->indexinfo != first->indexinfo)
			return 0;
	((amcostestimate_function) first->indexinfo->amcostestimate)(
		root, first, 1, &startup, &total, &selectivity, &correlation, &pages);
	return correlation;
}

void
clustered_bitmap_add_path(PlannerInfo *root, RelOptInfo *rel, List *ranges)
{
	BitmapHeapPath *scan = could_win(rel, ranges) ? best_bitmap_path(root, rel) : NULL;
	const BitmapOrPath *arms;
	double correlation;
	Cost scattered;
	Cost together;

	if (scan == NULL || !IsA(scan->bitmapqual, BitmapOrPath))
		return;
	arms = (BitmapOrPath *) scan->bitmapqual;
	correlation = correlation_of_arms(root, arms);

	scattered =
		scan->path.total_cost - scan->path.startup_cost -
		arms->bitmapselectivity * rel->tuples * (cpu_tuple_cost + rel->baserestrictcost.per_tuple);
	together = random_page_cost + floor(arms->bitmapselectivity * rel->pages) * seq_page_cost;
	if (correlation == 0 || together >= scattered)
		return;
	scan->path.total_cost -= correlation * correlation * (scattered - together);
	add_path(rel, &scan->path);
}
