/*
 * planner.h
 *		The points at which the planner hands control to the range rewrite.
 */
#ifndef CASEOPT_PLANNER_H
#define CASEOPT_PLANNER_H

#include "nodes/pathnodes.h"

/* The state of one call of the planner.  Calls nest: planning can run SQL. */
typedef struct Planning
{
	const char *query_string;
	int cursor_options;
	bool has_parameter_values;
	struct InlinedCalls *inlined; /* registered functions that the planner may inline */

	uint32 barriers;   /* how many security barriers have been numbered */
	PlannerInfo *root; /* the query level whose paths are being built */
	List *hinted;	   /* TableHints of that level, until each table has its paths */
	List *initplans;   /* run-time bounds that foreign scans can share */
} Planning;

/* The innermost call, or NULL if that call is to make no ranges. */
extern Planning *planning;

extern void planning_begin(Query *parse, const char *query_string, int cursor_options,
						   ParamListInfo params);
extern bool planning_settings_are_final(PlannerInfo *root);
extern bool planning_is_for_cursor(void);

/* For get_relation_info_hook and set_rel_pathlist_hook, when planning is set. */
extern void ranges_relation_opened(PlannerInfo *root, RelOptInfo *rel);
extern void ranges_relation_planned(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_PLANNER_H */
