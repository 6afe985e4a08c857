/*
 * rebuild_paths.h
 *		Building a table's paths a second time.
 */
#ifndef CASEOPT_REBUILD_PATHS_H
#define CASEOPT_REBUILD_PATHS_H

#include "nodes/pathnodes.h"

/* For a plain table that is sized and not empty, before set_cheapest() has seen its paths. */
extern void rebuild_table_paths(PlannerInfo *root, RelOptInfo *rel);

/* How a table looks to the planner without ranges. */
typedef struct StockPaths
{
	double rows;
	double rows_in_all; /* with those of the other partitions */
	Path *cheapest;		/* to fetch them all */
	Path *partial;		/* or NULL */
} StockPaths;

/*
 * At the same moment, and before the table's filters are changed.  Leaves it
 * the paths that it had.
 */
extern StockPaths build_stock_paths(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_REBUILD_PATHS_H */
