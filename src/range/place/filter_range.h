/*
 * filter_range.h
 *		Ranges as RestrictInfos, and the filters that they come from.
 */
#ifndef CASEOPT_FILTER_RANGE_H
#define CASEOPT_FILTER_RANGE_H

#include "range/derive/derive.h"

/* A Derived, in the planner's terms. */
typedef struct FilterRange
{
	List *originals; /* RestrictInfos */
	Expr *filter;	 /* their clauses, ANDed */
	Expr *range;
	bool exact;
	RangeFit fit;
} FilterRange;

/* Returns a list of FilterRange for a list of ANDed RestrictInfos; "flags" are DeriveFlags. */
extern List *filter_ranges_derive(PlannerInfo *root, RelOptInfo *rel, List *restrictinfos,
								  int flags);

/* A RestrictInfo for each conjunct, valid where "model" is and at its security level. */
extern List *restrictinfos_like(PlannerInfo *root, Expr *condition, const RestrictInfo *model);

/* The same, for a condition on one relation that has no filter to take after. */
extern List *restrictinfos_at_level(PlannerInfo *root, RelOptInfo *rel, Expr *condition,
									Index security_level);

/* RestrictInfos for a range that is to stand beside its originals. */
extern List *filter_range_hints(PlannerInfo *root, const FilterRange *derived);

/* Puts an exact range in the place of its originals, and returns its RestrictInfos. */
extern List *filter_range_replace(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived);

#endif /* CASEOPT_FILTER_RANGE_H */
