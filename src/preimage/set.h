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

extern IntervalSet *set_empty(const ValueOrder *order);
extern IntervalSet *set_between(const ValueOrder *order, PreimageCut from, PreimageCut to);

extern void set_add(IntervalSet *set, PreimageCut from, PreimageCut to);
extern void set_normalize(IntervalSet *set);

/* Fills every gap.  The set need not be in normal form, and is afterwards. */
extern void set_reduce_to_hull(IntervalSet *set);

/* NULL counts as one more value. */
extern IntervalSet *set_complement(const IntervalSet *set);
extern IntervalSet *set_intersect(const IntervalSet *a, const IntervalSet *b);

static inline bool
set_is_empty(const IntervalSet *set)
{
	return set->count == 0 && !set->has_null;
}

#endif /* CASEOPT_SET_H */
