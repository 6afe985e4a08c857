/*
 * fast_path.h
 *		Telling at a glance that a query has nothing for caseopt.
 *
 * A lookup by primary key takes 40 microseconds, and merely visiting each
 * part's code would add three.
 */
#ifndef CASEOPT_FAST_PATH_H
#define CASEOPT_FAST_PATH_H

#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

typedef enum Plainness
{
	NOT_PLAIN,
	PLAIN_FILTERS, /* it reads tables, and compares and sorts only their bare columns */
	PLAIN_QUERY	   /* and it computes only built-in functions, with no conditional */
} Plainness;

extern Plainness query_plainness(const Query *query);

/* Is the whole plan one index lookup, with at most a short CASE in each column? */
extern bool plan_is_plain(const PlannedStmt *stmt);

/* Records that the conditionals of such a plan are left alone. */
extern void explain_plain_plan(PlannedStmt *stmt);

#endif /* CASEOPT_FAST_PATH_H */
