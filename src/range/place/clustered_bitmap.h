/*
 * clustered_bitmap.h
 *		The cost of reading several ranges of a column by which the table is ordered.
 */
#ifndef CASEOPT_CLUSTERED_BITMAP_H
#define CASEOPT_CLUSTERED_BITMAP_H

#include "nodes/pathnodes.h"

/* "ranges" are RestrictInfos that stand among the filters of the table, which has its paths. */
extern void clustered_bitmap_add_path(PlannerInfo *root, RelOptInfo *rel, List *ranges);

#endif /* CASEOPT_CLUSTERED_BITMAP_H */
