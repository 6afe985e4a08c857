/*
 * arguments.h
 *		Showing C functions in a select list the typmods of their conditional arguments.
 */
#ifndef CASEOPT_TYPMOD_ARGUMENTS_H
#define CASEOPT_TYPMOD_ARGUMENTS_H

#include "nodes/parsenodes.h"

/* For a query that is about to be planned, and never for a stored one. */
extern void label_arguments(Query *query);

#endif /* CASEOPT_TYPMOD_ARGUMENTS_H */
