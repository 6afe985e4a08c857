/*
 * restriction.h
 *		Ranges as RestrictInfos, and the filters that they come from.
 */
#ifndef CASEOPT_RESTRICTION_H
#define CASEOPT_RESTRICTION_H

#include "nodes/pathnodes.h"

/* A Derived, in the planner's terms. */
typedef struct Restriction
{
	List *sources; /* RestrictInfos */
	Expr *filter;  /* their clauses, ANDed */
	Expr *range;
	bool exact;
} Restriction;

/* Returns a list of Restriction for a list of ANDed RestrictInfos; "flags" are DeriveFlags. */
extern List *restrictions_derive(PlannerInfo *root, RelOptInfo *rel, List *restrictinfos,
								 int flags);

/* A RestrictInfo for each conjunct, valid where "model" is and at its security level. */
extern List *restrictinfos_like(PlannerInfo *root, Expr *condition, const RestrictInfo *model);

/* The same, for a condition on one relation that has no filter to take after. */
extern List *restrictinfos_at_level(PlannerInfo *root, RelOptInfo *rel, Expr *condition,
									Index security_level);

/* Puts an exact range where its sources were in the relation's filters. */
extern void restriction_replace(PlannerInfo *root, RelOptInfo *rel, const Restriction *restriction);

#endif /* CASEOPT_RESTRICTION_H */
