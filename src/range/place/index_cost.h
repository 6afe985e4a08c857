/*
 * index_cost.h
 *		Costing an index scan whose bounds come from the outer row of a join.
 */
#ifndef CASEOPT_INDEX_COST_H
#define CASEOPT_INDEX_COST_H

#include "nodes/pathnodes.h"

/* Is it a run-time bound that uses another table? */
extern bool is_join_bound(const RestrictInfo *rinfo);

/* For the rest of this planning, such a bound counts for its norm_selec, if that is set. */
extern void index_cost_intercept(IndexOptInfo *index);

#endif /* CASEOPT_INDEX_COST_H */
