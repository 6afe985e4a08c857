/*
 * set.c
 *		Sets of values, as intervals.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/float.h"

#include "preimage/set.h"

#define INITIAL_CAPACITY 2

IntervalSet *
set_empty(const ValueOrder *order)
{
	IntervalSet *set = palloc(sizeof(IntervalSet));

	*set = (IntervalSet){.order = order, .capacity = INITIAL_CAPACITY};
	set->intervals = palloc(INITIAL_CAPACITY * sizeof(PreimageInterval));
	return set;
}

IntervalSet *
set_between(const ValueOrder *order, PreimageCut from, PreimageCut to)
{
	IntervalSet *set = set_empty(order);

	set_add(set, from, to);
	return set;
}

void
set_add(IntervalSet *set, PreimageCut from, PreimageCut to)
{
	from = order_canonical_cut(set->order, from);
	to = order_canonical_cut(set->order, to);
	if (order_compare_cuts(set->order, from, to) >= 0)
		return;

	if (set->count == set->capacity)
	{
		set->capacity *= 2;
		set->intervals = repalloc_huge(set->intervals, set->capacity * sizeof(PreimageInterval));
	}
	set->intervals[set->count++] = (PreimageInterval){from, to};
}

static int
compare_starts(const void *a, const void *b, void *set)
{
	return order_compare_cuts(((IntervalSet *) set)->order, ((const PreimageInterval *) a)->from,
							  ((const PreimageInterval *) b)->from);
}

static PreimageCut
earlier(const ValueOrder *order, PreimageCut a, PreimageCut b)
{
	return order_compare_cuts(order, a, b) <= 0 ? a : b;
}

static PreimageCut
later(const ValueOrder *order, PreimageCut a, PreimageCut b)
{
	return order_compare_cuts(order, a, b) >= 0 ? a : b;
}

void
set_normalize(IntervalSet *set)
{
	PreimageInterval *kept = set->intervals;

	if (set->count < 2)
		return;
	qsort_arg(set->intervals, set->count, sizeof(PreimageInterval), compare_starts, set);
	for (int i = 1; i < set->count; i++)
	{
		PreimageInterval next = set->intervals[i];

		if (order_compare_cuts(set->order, next.from, kept->to) <= 0)
			kept->to = later(set->order, kept->to, next.to);
		else
			*++kept = next;
	}
	set->count = (int) (kept - set->intervals) + 1;
}

void
set_reduce_to_hull(IntervalSet *set)
{
	PreimageInterval *hull = set->intervals;

	for (; set->count > 1; set->count--)
	{
		hull->from = earlier(set->order, hull->from, set->intervals[set->count - 1].from);
		hull->to = later(set->order, hull->to, set->intervals[set->count - 1].to);
	}
}

typedef struct Gap
{
	double width;
	int after; /* this interval */
} Gap;

static int
compare_gaps(const void *a, const void *b)
{
	const Gap *left = a;
	const Gap *right = b;
	int widest_first = float8_cmp_internal(right->width, left->width);

	return widest_first != 0 ? widest_first : left->after - right->after;
}

void
set_coarsen(IntervalSet *set, int count)
{
	PreimageInterval *intervals = set->intervals;
	bool has_widths = set->order->kind <= ORDER_NUMERIC;
	int ngaps = set->count - 1;
	Gap *gaps;

	if (set->count <= count)
		return;

	gaps = palloc(ngaps * sizeof(Gap));
	for (int i = 0; i < ngaps; i++)
	{
		/* Failing a width, this keeps gaps that are evenly spread. */
		gaps[i] = (Gap){pg_rightmost_one_pos32(i + 1), i};
		if (has_widths)
			gaps[i].width = order_approximate(set->order, intervals[i + 1].from.value) -
							order_approximate(set->order, intervals[i].to.value);
	}
	qsort(gaps, ngaps, sizeof(Gap), compare_gaps);

	for (int i = count - 1; i < ngaps; i++)
		intervals[gaps[i].after].to = intervals[gaps[i].after + 1].from;
	set_normalize(set);
}

bool
interval_is_point(const ValueOrder *order, PreimageInterval interval, Datum *value)
{
	int64 first;
	int64 last;

	if (!order_is_discrete(order))
	{
		*value = interval.from.value;
		return interval.from.side == PREIMAGE_BEFORE &&
			   order_compare_cuts(order, order_canonical_cut(order, preimage_after(*value)),
								  interval.to) == 0;
	}
	order_ordinals(order, interval, &first, &last);
	*value = order_value(order, first);
	return first == last;
}

bool
set_is_points(const IntervalSet *set)
{
	Datum value;

	for (int i = 0; i < set->count; i++)
		if (!interval_is_point(set->order, set->intervals[i], &value))
			return false;
	return true;
}

#ifdef USE_ASSERT_CHECKING
bool
set_is_normal(const IntervalSet *set)
{
	for (int i = 0; i < set->count; i++)
	{
		const PreimageInterval *interval = &set->intervals[i];

		if (order_compare_cuts(set->order, interval->from, interval->to) >= 0 ||
			(i > 0 && order_compare_cuts(set->order, interval[-1].to, interval->from) >= 0))
			return false;
	}
	return true;
}
#endif

IntervalSet *
set_complement(const IntervalSet *set)
{
	IntervalSet *result = set_empty(set->order);
	PreimageCut from = preimage_first();

	Assert(set_is_normal(set));
	for (int i = 0; i < set->count; i++)
	{
		set_add(result, from, set->intervals[i].from);
		from = set->intervals[i].to;
	}
	set_add(result, from, preimage_last());
	result->has_null = !set->has_null;
	return result;
}

IntervalSet *
set_intersect(const IntervalSet *a, const IntervalSet *b)
{
	const ValueOrder *order = a->order;
	IntervalSet *result = set_empty(order);
	int i = 0;
	int j = 0;

	Assert(order->type == b->order->type && set_is_normal(a) && set_is_normal(b));
	while (i < a->count && j < b->count)
	{
		PreimageCut from = later(order, a->intervals[i].from, b->intervals[j].from);

		if (order_compare_cuts(order, a->intervals[i].to, b->intervals[j].to) <= 0)
			set_add(result, from, a->intervals[i++].to);
		else
			set_add(result, from, b->intervals[j++].to);
	}
	result->has_null = a->has_null && b->has_null;
	return result;
}
