/*
 * offers.h
 *		The three kinds of path that this folder offers for a table.
 */
#ifndef CASEOPT_OFFERS_H
#define CASEOPT_OFFERS_H

#include "nodes/pathnodes.h"

/* offer_order.c: all its rows, in the order that the query wants. */
extern void offer_order(PlannerInfo *root, RelOptInfo *rel);

/*
 * These two leave out rows that cannot change the result, so the table, or its
 * parent, has to be the only one of the query level.
 */

/* offer_skipping.c: the first row for each value of a DISTINCT or GROUP BY. */
extern void offer_skipping(PlannerInfo *root, RelOptInfo *rel);

/* offer_ends.c: the rows at the ends of indexes, for min() and max(). */
extern void offer_ends(PlannerInfo *root, RelOptInfo *rel);

#endif /* CASEOPT_OFFERS_H */
