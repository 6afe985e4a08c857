/*
 * limit_gamble.c
 *		Keeping a better estimate from tempting a LIMIT into a long walk.
 *
 *		WHERE extract(year FROM day) = 2026 ORDER BY id LIMIT 25
 *
 * Stock planning expects 0.5% of the rows to pass, and fetches them all.  Told
 * that a third do, the planner walks the primary key, expecting them to be evenly
 * spread.  But the rows of a range usually lie together, and here they come last.
 * So a path that must walk to the range starts as late as it can, unless stock
 * would have gambled on that path too.
 */
#include "postgres.h"

#include "range/place/limit_gamble.h"

static bool
walks_to_range(const Path *path, List *ranges)
{
	ListCell *lc;

	if (!IsA(path, IndexPath))
		return path->pathtype == T_SeqScan;
	foreach(lc, ((const IndexPath *) path)->indexclauses)
		if (list_member_ptr(ranges, lfirst_node(IndexClause, lc)->rinfo))
			return false;
	return true;
}

void
limit_gamble_discourage(PlannerInfo *root, RelOptInfo *rel, const StockPaths *stock, List *ranges)
{
	double fraction_read;
	ListCell *lc;

	if (stock->cheapest == NULL || !limit_gamble_is_possible(root) || rel->rows <= stock->rows)
		return;

	fraction_read = Min(root->tuple_fraction / stock->rows_in_all, 1);
	foreach(lc, list_concat_copy(rel->pathlist, rel->partial_pathlist))
	{
		Path *path = lfirst(lc);
		Cost run_cost = path->total_cost - path->startup_cost;
		bool stock_would =
			path->startup_cost + run_cost * fraction_read <= stock->cheapest->total_cost;

		if (!stock_would && walks_to_range(path, ranges))
			path->startup_cost += run_cost * (1 - Min(rel->rows / rel->tuples, 1));
	}
}
