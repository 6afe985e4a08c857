/*
 * rebuild_paths.c
 *		Building a table's paths a second time.
 *
 * This follows set_plain_rel_pathlist() in allpaths.c, which is static.  A kind
 * of path that the server adds there has to be added here.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "range/place/rebuild_paths.h"
#include "range/top_parent.h"

void
rebuild_table_paths(PlannerInfo *root, RelOptInfo *rel)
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

StockPaths
build_stock_paths(PlannerInfo *root, RelOptInfo *rel)
{
	StockPaths stock = {.rows = rel->rows, .rows_in_all = table_of_query(root, rel)->rows};
	bool has_paths = rel->pathlist != NIL;
	ListCell *lc;

	if (!has_paths)
		rebuild_table_paths(root, rel);

	/* add_path() keeps both lists in the order of cost. */
	foreach(lc, rel->pathlist)
		if (stock.cheapest == NULL &&
			bms_equal(PATH_REQ_OUTER((Path *) lfirst(lc)), rel->lateral_relids))
			stock.cheapest = lfirst(lc);
	if (rel->partial_pathlist != NIL)
		stock.partial = linitial(rel->partial_pathlist);

	if (!has_paths)
		rel->pathlist = rel->partial_pathlist = rel->ppilist = NIL;
	return stock;
}
