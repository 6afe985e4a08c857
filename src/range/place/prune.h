/*
 * prune.h
 *		Giving ranges to partition pruning.
 */
#ifndef CASEOPT_PRUNE_H
#define CASEOPT_PRUNE_H

#include "nodes/pathnodes.h"

/* Before the partitions are opened. */
extern void prune_early(PlannerInfo *root, RelOptInfo *rel);

/*
 * Before the planner copies a table's clauses to one of its partitions.  Only
 * one that has partitions of its own gets those that prune_early() made.
 */
extern void prune_before_partition(RelOptInfo *parent, const RelOptInfo *partition);

/*
 * Once all the table's filters are known.  Marks the partitions that they rule
 * out, and returns clauses for the Append above to prune by at run time.
 */
extern List *prune_late(PlannerInfo *root, RelOptInfo *rel, List *outer);

/* Those of the ranges that may prune together with the clauses. */
extern List *prune_safe_beside(List *ranges, List *clauses);

/* May the executor prune by ranges?  It applies a table's clauses to every level below. */
extern bool prune_is_sound_below(const RelOptInfo *rel);

#endif /* CASEOPT_PRUNE_H */
