/*
 * planning.h
 *		What is known about the plan being made, and how long it will live.
 */
#ifndef CASEOPT_PLANNING_H
#define CASEOPT_PLANNING_H

#include "nodes/pathnodes.h"

#include "common/steadiness.h"
#include "range/budget.h"

/* The state of one call of the planner.  Calls nest: planning can run SQL. */
typedef struct Planning
{
	const char *query_string;
	int cursor_options;
	bool has_parameter_values;
	bool scans_every_table; /* not even one that can return no row may be left out */
	bool has_neighbour;		/* another extension sees each relation's hints */
	StatementSurvey *survey;
	struct InlinedCalls *inlined; /* registered functions that the planner may inline */

	int64 balances[BUDGET_ACCOUNTS]; /* earned less spent */
	int64 refusals;					 /* how often the budget has said no */
	List *siblings;					 /* what was derived for the last partitions */
	List *buckets;					 /* the widths that have been estimated */

	uint32 barriers;   /* how many security barriers have been numbered */
	List *pruning;	   /* EarlyPrunings of the tables whose partitions are being opened */
	PlannerInfo *root; /* the query level whose paths are being built */
	List *hinted;	   /* TableHints of that level, until each table has its paths */
	List *initplans;   /* run-time bounds that foreign scans can share */

	List *bucket_shares; /* what order and skipping have estimated for parent tables */
	List *offers;		 /* their paths, if decisions are wanted */
} Planning;

/* The moment from which settings such as TimeZone are sure to hold, from worst to best. */
typedef enum SettingsHold
{
	HOLD_NEVER,
	HOLD_FROM_SCAN,	 /* from the start of each scan to its end */
	HOLD_FROM_START, /* from the start of the executor */
	HOLD_FROM_PLANNING
} SettingsHold;

/* The innermost call, or NULL if that call is to make no ranges. */
extern Planning *planning;

/* Is the plan sure to run once, before any other statement? */
extern bool planning_runs_at_once(void);

/* The first call can read the catalogs, so ask only about a range that settings can alter. */
extern SettingsHold planning_settings_hold(void);

#endif /* CASEOPT_PLANNING_H */
