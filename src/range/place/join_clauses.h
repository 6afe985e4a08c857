/*
 * join_clauses.h
 *		The join clauses that a scan could apply, given the other tables' rows.
 */
#ifndef CASEOPT_JOIN_CLAUSES_H
#define CASEOPT_JOIN_CLAUSES_H

#include "nodes/pathnodes.h"

/* Returns a new list of RestrictInfos, and leaves the planner's state as it was. */
extern List *movable_join_clauses(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_JOIN_CLAUSES_H */
