/*
 * implied_pruning.h
 *		Whether partition pruning can be trusted with an implied filter.
 */
#ifndef CASEOPT_IMPLIED_PRUNING_H
#define CASEOPT_IMPLIED_PRUNING_H

#include "nodes/pathnodes.h"

/* The filter is about to join the WHERE.  For "runs_at_once", see add_implied_filter(). */
extern bool prunes_soundly(PlannerInfo *root, const RangeTblEntry *table, Expr *filter,
						   bool runs_at_once);

#endif /* CASEOPT_IMPLIED_PRUNING_H */
