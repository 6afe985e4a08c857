/*
 * barrier.h
 *		Bringing a range into a security barrier view that its filter may not enter.
 */
#ifndef CASEOPT_BARRIER_H
#define CASEOPT_BARRIER_H

#include "nodes/pathnodes.h"

/* A filter that stays outside a view.  Its clause must never be evaluated inside. */
typedef struct OuterFilter
{
	Expr *clause; /* in terms of a relation inside the view */
	RestrictInfo *origin;
} OuterFilter;

/* The OuterFilters that every row of a base relation must pass; NIL outside such a view. */
extern List *barrier_outer_filters(PlannerInfo *root, Index relid);

/* New lists: the same filters in terms of a child relation, and their bare clauses. */
extern List *barrier_translate(PlannerInfo *root, List *outer, AppendRelInfo *child);
extern List *barrier_clauses(List *outer);

/*
 * RestrictInfos for the parts of their ranges that can leak nothing, which the caller
 * has to use: the estimates outside the view now count on them.  May clear consider_parallel.
 */
extern List *barrier_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer);

#endif /* CASEOPT_BARRIER_H */
