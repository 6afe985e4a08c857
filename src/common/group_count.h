/*
 * group_count.h
 *		How many groups some keys make, if they are buckets of columns.
 */
#ifndef CASEOPT_GROUP_COUNT_H
#define CASEOPT_GROUP_COUNT_H

#include "nodes/pathnodes.h"

/*
 * Like estimate_num_groups(), and never more, but it knows that a key such as
 * date_trunc('day', ts) has fewer values than its column.  The relations of the
 * keys must have their sizes.
 */
extern double estimate_group_count(PlannerInfo *root, List *keys, double rows);

#endif /* CASEOPT_GROUP_COUNT_H */
