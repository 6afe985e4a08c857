/*
 * table.h
 *		Giving ranges to the scan of a local table.
 */
#ifndef CASEOPT_TABLE_H
#define CASEOPT_TABLE_H

#include "nodes/pathnodes.h"

/*
 * Between sizing the table and building its paths.  "outer" lists the
 * OuterFilters that reach it.  Returns whether its clauses changed.
 */
extern bool table_add_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer);

/* Throws away the table's paths and builds them again. */
extern void table_rebuild_paths(PlannerInfo *root, RelOptInfo *rel);

/* Once the table has its paths. */
extern void table_withdraw_hints(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_TABLE_H */
