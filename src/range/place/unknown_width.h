/*
 * unknown_width.h
 *		How much of a table a range selects, when its values come only at run time.
 */
#ifndef CASEOPT_UNKNOWN_WIDTH_H
#define CASEOPT_UNKNOWN_WIDTH_H

#include "range/place/filter_range.h"

/* Is it one or two run-time bounds on one column, which the planner cannot evaluate? */
extern bool range_has_unknown_width(Expr *range);

/*
 * Sets the selectivity of such a range's hints.  Returns false if that is a
 * mere guess.  It may call the filter's functions, in a subtransaction.
 */
extern bool unknown_width_cost_hints(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived,
									 List *hints);

#endif /* CASEOPT_UNKNOWN_WIDTH_H */
