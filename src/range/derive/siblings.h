/*
 * siblings.h
 *		Deriving once for all the partitions of a table.
 */
#ifndef CASEOPT_SIBLINGS_H
#define CASEOPT_SIBLINGS_H

#include "range/derive/deriver.h"

/* Sets *deriveds to new copies and returns true, if a sibling of the relation had these clauses. */
extern bool siblings_recall(const Deriver *deriver, List *clauses, List **deriveds);

/* Copies both lists, if the relation can have siblings. */
extern void siblings_remember(const Deriver *deriver, List *clauses, List *deriveds);

#endif /* CASEOPT_SIBLINGS_H */
