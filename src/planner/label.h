/*
 * label.h
 *		The short text by which EXPLAIN shows what a run-time bound is for.
 */
#ifndef CASEOPT_LABEL_H
#define CASEOPT_LABEL_H

#include "nodes/pg_list.h"

extern char *label_of_clauses(List *clauses, const char *column_name);

#endif /* CASEOPT_LABEL_H */
