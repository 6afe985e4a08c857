/*
 * pruning_mark.h
 *		Telling the clauses that are there only for pruning from a table's filters.
 */
#ifndef CASEOPT_PRUNING_MARK_H
#define CASEOPT_PRUNING_MARK_H

#include "nodes/pathnodes.h"

/* A marked RestrictInfo for each conjunct of the range. */
extern List *pruning_mark_clauses(PlannerInfo *root, RelOptInfo *rel, Expr *range);

/* Takes the marked ones out of the relation's baserestrictinfo, and returns them. */
extern List *pruning_mark_withdraw(RelOptInfo *rel);

#endif /* CASEOPT_PRUNING_MARK_H */
