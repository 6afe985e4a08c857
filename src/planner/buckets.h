/*
 * buckets.h
 *		How much of a table one outer row of a join selects.
 */
#ifndef CASEOPT_BUCKETS_H
#define CASEOPT_BUCKETS_H

#include "planner/restriction.h"

/* For the range of some join equalities; negative if nothing is known. */
extern Selectivity bucket_selectivity(PlannerInfo *root, RelOptInfo *rel,
									  const Restriction *restriction);

#endif /* CASEOPT_BUCKETS_H */
