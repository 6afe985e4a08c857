/*
 * privileges.h
 *		Keeping the EXECUTE checks of the functions that a range stands in for.
 */
#ifndef CASEOPT_PRIVILEGES_H
#define CASEOPT_PRIVILEGES_H

#include "nodes/pathnodes.h"

typedef enum Callers
{
	CALLABLE_BY_EVERYONE,
	CALLABLE_BY_USER,
	CALLABLE_BY_OTHERS
} Callers;

/* Who may call all the functions in the clauses.  The plan is made again if that changes. */
extern Callers callers_of(PlannerInfo *root, List *clauses);

#endif /* CASEOPT_PRIVILEGES_H */
