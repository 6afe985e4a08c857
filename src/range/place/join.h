/*
 * join.h
 *		Ranges that are computed from the outer row of a nested loop.
 */
#ifndef CASEOPT_JOIN_H
#define CASEOPT_JOIN_H

#include "nodes/pathnodes.h"

/* The hints that the table's join clauses give; readies its indexes for costing them. */
extern List *join_index_hints(PlannerInfo *root, RelOptInfo *rel);

/*
 * Has the parameterized paths of a partitioned table prune for each outer row.
 * Call it after the joins are chosen, which count and hash those paths' clauses.
 */
extern void join_add_pruning(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_JOIN_H */
