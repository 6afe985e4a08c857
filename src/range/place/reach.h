/*
 * reach.h
 *		Which of a query's conditions a relation's rows must pass on their own.
 */
#ifndef CASEOPT_REACH_H
#define CASEOPT_REACH_H

#include "nodes/pathnodes.h"

/* The clauses in the join tree and the policies, before the planner has distributed them. */
extern List *clauses_reaching(PlannerInfo *root, Index relid);

extern bool clause_uses_only(PlannerInfo *root, Index relid, Node *clause);

/* May a test of the query's output be applied to the scan of the relation? */
extern bool output_test_reaches(PlannerInfo *root, Index relid, Expr *test);

#endif /* CASEOPT_REACH_H */
