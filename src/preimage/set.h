/*
 * set.h
 *		Sets of values, as intervals.
 */
#ifndef CASEOPT_SET_H
#define CASEOPT_SET_H

#include "preimage/order.h"

/*
 * In normal form the intervals are canonical, sorted and not empty, and do not
 * touch.  Only set_add() leaves that form, until set_normalize().
 */
typedef struct IntervalSet
{
	const ValueOrder *order;
	bool has_null;
	int count;
	int capacity;
	PreimageInterval *intervals;
} IntervalSet;

/* A set is palloc'd.  It does not copy the values in its cuts, which must outlive it. */
extern IntervalSet *set_empty(const ValueOrder *order);
extern IntervalSet *set_between(const ValueOrder *order, PreimageCut from, PreimageCut to);

extern void set_add(IntervalSet *set, PreimageCut from, PreimageCut to);
extern void set_normalize(IntervalSet *set);

/* Fills every gap.  The set need not be in normal form, and is afterwards. */
extern void set_reduce_to_hull(IntervalSet *set);

/* Fills the narrowest gaps of a set in normal form, until it has at most this many intervals. */
extern void set_coarsen(IntervalSet *set, int count);

/* Is each interval a single value? */
extern bool set_is_points(const IntervalSet *set);
extern bool interval_is_point(const ValueOrder *order, PreimageInterval interval, Datum *value);

/* Only where assertions are compiled in. */
extern bool set_is_normal(const IntervalSet *set);

/* These take sets in normal form and make a new one.  NULL counts as one more value. */
extern IntervalSet *set_complement(const IntervalSet *set);
extern IntervalSet *set_intersect(const IntervalSet *a, const IntervalSet *b);

static inline bool
set_is_empty(const IntervalSet *set)
{
	return set->count == 0 && !set->has_null;
}

#endif /* CASEOPT_SET_H */
