/*
 * group_rows.h
 *		Putting a true count of groups into the paths that the planner has made.
 */
#ifndef CASEOPT_GROUP_ROWS_H
#define CASEOPT_GROUP_ROWS_H

#include "nodes/pathnodes.h"

/* For a path that groups, sorts, gathers, limits or projects, the one that it reads.  Or NULL. */
extern Path *path_input(const Path *path);

/* Takes the relation of a GROUP BY or a DISTINCT.  It leaves the paths' rows and costs alone. */
extern void set_group_count(RelOptInfo *rel, double groups);

/* The same for grouping sets, whose keys are the query's.  "rows" are those of the input. */
extern void set_grouping_set_counts(PlannerInfo *root, RelOptInfo *rel, double rows);

/* Gives the paths of that relation, or of a later one, no more rows than there are groups. */
extern void limit_rows_to_groups(RelOptInfo *rel);

#endif /* CASEOPT_GROUP_ROWS_H */
