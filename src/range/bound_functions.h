/*
 * bound_functions.h
 *		caseopt.lower_bound() and caseopt.upper_bound(), which plans call.
 */
#ifndef CASEOPT_BOUND_FUNCTIONS_H
#define CASEOPT_BOUND_FUNCTIONS_H

#include "executor/execdesc.h"

/* What their first argument holds. */
typedef struct BoundData
{
	int piece; /* that this pair of bounds is for */
	int npieces;

	/*
	 * A list of comparisons as nodeToString() writes it.  Their column is the first
	 * of TEMPLATE_RELID, and Param n stands for the nth argument after this one.
	 */
	char clauses[FLEXIBLE_ARRAY_MEMBER];
} BoundData;

#define TEMPLATE_RELID 1

/*
 * For ExecutorStart_hook.  It may point the QueryDesc at a copy of its plan
 * that starts no workers.
 */
extern void bounds_after_executor_start(QueryDesc *query);

#endif /* CASEOPT_BOUND_FUNCTIONS_H */
