/*
 * planner_hooks.h
 *		The points at which the planner hands control to the range rewrite.
 */
#ifndef CASEOPT_PLANNER_HOOKS_H
#define CASEOPT_PLANNER_HOOKS_H

#include "optimizer/planner.h"

#include "common/compat.h"
#include "range/planning.h"

/*
 * Plans a query by calling "planner", and has the hooks below add ranges.  It
 * scribbles on "parse", as the planner does, and sets "planning", which the
 * caller restores.
 */
extern PlannedStmt *ranges_plan(Planner planner, Query *parse, const PlanRequest *request,
								StatementSurvey *survey);

/* The rest may be called only while "planning" is set. */

/* For get_relation_info_hook. */
extern void ranges_relation_opened(PlannerInfo *root, RelOptInfo *rel);

/* For set_rel_pathlist_hook: before the other extensions' hooks, and after them. */
extern void ranges_before_paths(PlannerInfo *root, RelOptInfo *rel);
extern void ranges_after_paths(PlannerInfo *root, RelOptInfo *rel);

/* For create_upper_paths_hook, once a query level's joins are chosen. */
extern void ranges_level_planned(PlannerInfo *root);

#endif /* CASEOPT_PLANNER_HOOKS_H */
