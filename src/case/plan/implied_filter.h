/*
 * implied_filter.h
 *		The WHERE that conditional aggregates imply.
 */
#ifndef CASEOPT_IMPLIED_FILTER_H
#define CASEOPT_IMPLIED_FILTER_H

#include "nodes/pathnodes.h"

#include "common/steadiness.h"

/* For get_relation_info_hook.  It may add to the WHERE of the query that is being planned. */
extern void add_implied_filter(PlannerInfo *root, RelOptInfo *rel, StatementSurvey *survey);

#endif /* CASEOPT_IMPLIED_FILTER_H */
