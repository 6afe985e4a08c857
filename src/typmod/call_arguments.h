/*
 * call_arguments.h
 *		Showing C functions in a select list the typmods of their conditional arguments.
 */
#ifndef CASEOPT_TYPMOD_CALL_ARGUMENTS_H
#define CASEOPT_TYPMOD_CALL_ARGUMENTS_H

#include "nodes/parsenodes.h"

/* Edits a query that is about to be planned, and never a stored one. */
extern void relabel_arguments(Query *query);

#endif /* CASEOPT_TYPMOD_CALL_ARGUMENTS_H */
