/*
 * implied_filter.h
 *		The WHERE that conditional aggregates imply.
 */
#ifndef CASEOPT_IMPLIED_FILTER_H
#define CASEOPT_IMPLIED_FILTER_H

#include "nodes/pathnodes.h"

#include "common/steadiness.h"

/*
 * For get_relation_info_hook.  It may add to the WHERE of the query that is being
 * planned.  "runs_at_once" says that no other statement comes before the plan's end.
 */
extern void add_implied_filter(PlannerInfo *root, RelOptInfo *rel, StatementSurvey *survey,
							   bool runs_at_once);

#endif /* CASEOPT_IMPLIED_FILTER_H */
