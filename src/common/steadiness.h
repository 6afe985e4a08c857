/*
 * steadiness.h
 *		Whether a statement can change a setting while it runs.
 */
#ifndef CASEOPT_STEADINESS_H
#define CASEOPT_STEADINESS_H

#include "nodes/parsenodes.h"

/* From best to worst. */
typedef enum Steadiness
{
	STEADY,			 /* it runs no code that could */
	STEADY_IN_SCANS, /* only stable functions could, whose effects hold still within one scan */
	UNSTEADY
} Steadiness;

typedef struct StatementSurvey
{
	Steadiness steadiness;
	bool calls_volatile; /* known only if it is not UNSTEADY */
	List *written;		 /* relations whose triggers, rules and checks are yet to be looked at */
	List *examined;		 /* those that have been, with their partitions: the plan depends on them */
	bool altered_paths;	 /* could the planner now choose otherwise than in stock? */
} StatementSurvey;

/* Takes a rewritten query before it is planned: the planner takes its subqueries out. */
extern StatementSurvey survey_statement(Query *query);

/* The first call reads the catalogs for every partition that is written, so ask only at need. */
extern Steadiness statement_steadiness(StatementSurvey *survey);

/* Might it call a volatile function anywhere? */
extern bool statement_may_be_volatile(const StatementSurvey *survey);

/* For an expression of the statement.  Unlike contain_volatile_functions(), allows for SubPlans. */
extern bool may_be_volatile(const StatementSurvey *survey, Node *expr);

#endif /* CASEOPT_STEADINESS_H */
