/*
 * agg_paths.h
 *		Letting the planner weigh CaseAgg, and true counts of groups.
 */
#ifndef CASEOPT_AGG_PATHS_H
#define CASEOPT_AGG_PATHS_H

#include "nodes/pathnodes.h"

#include "common/steadiness.h"

/* For create_upper_paths_hook, with the survey of the statement. */
extern void agg_paths_add(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
						  RelOptInfo *output, void *extra, StatementSurvey *survey);

#endif /* CASEOPT_AGG_PATHS_H */
