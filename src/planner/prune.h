/*
 * prune.h
 *		Giving ranges to partition pruning.
 */
#ifndef CASEOPT_PRUNE_H
#define CASEOPT_PRUNE_H

#include "nodes/pathnodes.h"

/* Before the partitions are opened. */
extern void prune_early(PlannerInfo *root, RelOptInfo *rel);

/* Takes back from any relation what prune_early() left there; returns whether there was any. */
extern bool prune_withdraw(RelOptInfo *rel);

/*
 * Once all the table's filters are known.  Marks the partitions that they rule
 * out, and returns clauses for the Append above to prune by at run time.
 */
extern List *prune_late(PlannerInfo *root, RelOptInfo *rel, List *outer);

/* Those of the ranges that may prune together with the clauses. */
extern List *prune_safe_beside(List *ranges, List *clauses);

#endif /* CASEOPT_PRUNE_H */
