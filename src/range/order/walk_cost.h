/*
 * walk_cost.h
 *		What the planner does not know about the cost of walking an index.
 */
#ifndef CASEOPT_WALK_COST_H
#define CASEOPT_WALK_COST_H

#include "range/order/index_walk.h"

/* The share of the walk that can go to rows which the table's filters or the joins reject. */
extern double walk_share_rejected(PlannerInfo *root, const IndexPath *path);

/* The share of the walk that has one value of the key, taken over all partitions or just this. */
extern double walk_share_of_bucket(const IndexWalk *walk, const Ordering *ordering,
								   bool over_partitions);

/* Charges this share of the path's run before its first row. */
extern void path_delay_start(Path *path, double share);

#endif /* CASEOPT_WALK_COST_H */
