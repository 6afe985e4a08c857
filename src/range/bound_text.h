/*
 * bound_text.h
 *		The short text by which EXPLAIN shows what a run-time bound is for.
 */
#ifndef CASEOPT_BOUND_TEXT_H
#define CASEOPT_BOUND_TEXT_H

#include "nodes/pg_list.h"

extern char *bound_text(List *clauses, const char *column_name);

#endif /* CASEOPT_BOUND_TEXT_H */
