/*
 * implied_filter.h
 *		The WHERE that conditional aggregates imply.
 */
#ifndef CASEOPT_IMPLIED_FILTER_H
#define CASEOPT_IMPLIED_FILTER_H

#include "nodes/pathnodes.h"

#include "common/steadiness.h"

/*
 * For get_relation_info_hook, with a base relation of a query that has aggregates.
 * It may add to that query's WHERE.  "runs_at_once" says that no other statement
 * comes before the plan's end.
 */
extern void add_implied_filter(PlannerInfo *root, RelOptInfo *rel, StatementSurvey *survey,
							   bool runs_at_once);

#endif /* CASEOPT_IMPLIED_FILTER_H */
