/*
 * local_scan.h
 *		Giving ranges to the scan of a local table.
 */
#ifndef CASEOPT_LOCAL_SCAN_H
#define CASEOPT_LOCAL_SCAN_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Has an extension such as TimescaleDB taken over the planning of this local table? */
static inline bool
table_is_claimed(const RelOptInfo *rel)
{
	return rel->fdw_private != NULL && rel->fdwroutine == NULL;
}

/* May the plan do without the relation, if a range shows that none of its rows passes? */
extern bool table_can_be_left_out(const RelOptInfo *rel);

/*
 * Between sizing the table and building its paths.  "outer" lists the
 * OuterFilters that reach it.  Returns whether its clauses changed.
 */
extern bool local_scan_add_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer);

/* Once the table has its paths. */
extern void local_scan_withdraw_hints(PlannerInfo *root, RelOptInfo *rel);

#ifdef USE_ASSERT_CHECKING
extern void local_scan_assert_no_hint_is_left(PlannedStmt *stmt);
#else
#define local_scan_assert_no_hint_is_left(stmt) ((void) 0)
#endif

#endif /* CASEOPT_LOCAL_SCAN_H */
