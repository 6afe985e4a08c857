/*
 * hull.c
 *		One pair of bounds for comparisons whose values come only at run time.
 *
 * While planning, this foresees which comparisons will limit the column.
 * Bounds that turn out to be the whole type cost an index scan of the whole
 * table, so it errs towards having none; only what lies outside the hull is a
 * matter of correctness.  At run time it computes the bounds.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/float.h"

#include "preimage/rules/decimal.h"
#include "preimage/rules/spans.h"
#include "preimage/steps.h"

#define LOWER_BOUND 1
#define UPPER_BOUND 2
#define BOTH_BOUNDS (LOWER_BOUND | UPPER_BOUND)

static bool
is_null_constant(const Expr *expr)
{
	return IsA(expr, Const) && ((const Const *) expr)->constisnull;
}

/* Can a row pass in which the operand is NULL?  The comparison is not negated. */
static bool
null_can_pass(const ComparisonSteps *steps)
{
	const Const *comparand = (const Const *) steps->comparand;

	if (steps->form == FORM_NULL_SAFE && IsA(comparand, SQLValueFunction))
		return !order_is_time(steps->comparand_order);
	if (steps->form == FORM_NULL_SAFE)
		return !IsA(comparand, Const) || comparand->constisnull;
	if (steps->form != FORM_ALL)
		return false;

	/* ALL over no elements is true for anything. */
	if (IsA(comparand, ArrayExpr))
		return ((ArrayExpr *) comparand)->multidims || ((ArrayExpr *) comparand)->elements == NIL;
	return !IsA(comparand, Const) || comparand->constisnull ||
		   ARR_NDIM(DatumGetArrayTypeP(comparand->constvalue)) == 0;
}

/* A bound that is missing at run time is replaced by the type's least or greatest value. */
static bool
has_extremes(const ValueOrder *order)
{
	return order->kind == ORDER_TEXT ? GetDatabaseEncoding() == PG_UTF8
									 : order->kind != ORDER_OTHER;
}

/* The sides on which the operator and the direction of the calls limit the column. */
static int
limited_sides(const ComparisonSteps *steps)
{
	int bounds = steps->strategy > BTEqualStrategyNumber ? LOWER_BOUND : UPPER_BOUND;
	ListCell *cell;

	if (steps->strategy == BTEqualStrategyNumber)
		return BOTH_BOUNDS;
	foreach(cell, steps->calls)
	{
		int flags = ((Step *) lfirst(cell))->rule.flags;

		if (flags & RULE_FALLS)
			bounds ^= BOTH_BOUNDS;
		else if (!(flags & RULE_RISES))
			return BOTH_BOUNDS;
	}
	return bounds;
}

static int
expected_bounds(const Comparison *comparison)
{
	const ComparisonSteps *steps = comparison->steps;

	if (comparison->needs_plan_time || (steps->flags & RULE_NO_HULL) || steps->negated ||
		is_null_constant(steps->comparand) || !has_extremes(steps->column_order) ||
		((steps->flags & RULE_DROPS_ERA) && steps->strategy != BTEqualStrategyNumber))
		return 0;
	return limited_sides(steps);
}

List *
comparison_boundable(List *comparisons, bool *lower, bool *upper)
{
	List *chosen = NIL;
	List *periodic = NIL;
	List *bare = NIL;
	int bounds = 0;
	int bare_bounds = 0;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		Comparison *comparison = lfirst(cell);
		int expected = expected_bounds(comparison);

		if (expected == 0)
			continue;
		if (!comparison->wrapped)
		{
			bare = lappend(bare, comparison);
			bare_bounds |= expected;
		}
		else if (comparison->steps->flags & RULE_PERIODIC)
			periodic = lappend(periodic, comparison);
		else
		{
			chosen = lappend(chosen, comparison);
			bounds |= expected;
		}
	}

	if (periodic != NIL && (bounds | bare_bounds) == BOTH_BOUNDS)
	{
		chosen = list_concat(chosen, periodic);
		if (bounds != BOTH_BOUNDS)
			chosen = list_concat(chosen, bare);
		bounds = BOTH_BOUNDS;
	}
	*lower = (bounds & LOWER_BOUND) != 0;
	*upper = (bounds & UPPER_BOUND) != 0;
	return chosen;
}

/* A cut after the years BC.  Ending with the year 1 allows for any zone. */
static PreimageCut
cut_after_antiquity(const ValueOrder *order)
{
	int64 day = month_start_day(INT64CONST(2) * MONTHS_PER_YEAR);
	int64 epoch = day * SECS_PER_DAY + UNIX_EPOCH_OFFSET;

	if (order_is_time(order))
		return cut_before_day(order, day);

	/* A number that is printed as a date is most likely an epoch. */
	if (order_is_discrete(order))
		return preimage_before(order_value(order, order_ordinal_near(order, (double) epoch)));
	return order->kind == ORDER_NUMERIC ? preimage_before(decimal_from_integer(epoch))
										: preimage_first();
}

/*
 * The values that the hull leaves out, because they can pass far from all the
 * others: the years BC for to_char(), and NaN for -x > $1.  Any choice is sound
 * if planning and run time agree on it, so it ignores rules that can be dropped.
 */
static IntervalSet *
outlying_values(List *comparisons)
{
	const ValueOrder *order = ((Comparison *) linitial(comparisons))->steps->column_order;
	bool nan_can_pass = order->kind == ORDER_FLOAT || order->kind == ORDER_NUMERIC;
	bool falls = false;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		const ComparisonSteps *steps = ((Comparison *) lfirst(cell))->steps;

		if (steps->flags & RULE_REGISTERED)
			continue;
		if (steps->flags & RULE_DROPS_ERA)
			return set_between(order, preimage_first(), cut_after_antiquity(order));
		nan_can_pass &= steps->strategy > BTEqualStrategyNumber;
		falls |= limited_sides(steps) == UPPER_BOUND;
	}
	if (nan_can_pass && falls)
		return set_between(order, preimage_before(order_nonfinite(order, get_float8_nan())),
						   preimage_last());
	return set_empty(order);
}

Expr *
comparison_outside_hull(List *comparisons)
{
	const Comparison *first = linitial(comparisons);
	IntervalSet *outside = outlying_values(comparisons);
	ListCell *cell;

	outside->has_null = true;
	foreach(cell, comparisons)
		outside->has_null &= null_can_pass(((Comparison *) lfirst(cell))->steps);
	return set_is_empty(outside) ? NULL : column_test(first->column, outside);
}

/* The least or the greatest value of a type that comparison_boundable() accepts. */
static Datum
extreme_value(const ValueOrder *order, bool greatest)
{
	if (order_is_discrete(order))
		return order_value(order, greatest ? order->max : order->min);
	if (order->kind == ORDER_NUMERIC)
		return order_nonfinite(order, greatest ? get_float8_nan() : -get_float8_infinity());

	/* No character starts with this byte in UTF8. */
	Assert(order->kind == ORDER_TEXT && GetDatabaseEncoding() == PG_UTF8);
	return CStringGetTextDatum(greatest ? "\xFF" : "");
}

void
comparison_whole_type(Oid bound_type, Datum *lower, Datum *upper)
{
	*lower = extreme_value(order_of_type(bound_type), false);
	*upper = extreme_value(order_of_type(bound_type), true);
}

bool
comparison_hull(List *comparisons, Datum *lower, Datum *upper)
{
	const ValueOrder *order = ((Comparison *) linitial(comparisons))->steps->column_order;
	const IntervalSet *set = conjunction_set(comparisons);
	const IntervalSet *outlying = outlying_values(comparisons);
	PreimageInterval hull = {preimage_first(), preimage_last()};
	int64 first;
	int64 last;

	if (set != NULL && outlying->count > 0)
		set = set_intersect(set, set_complement(outlying));
	if (set != NULL && set->count == 0)
		return false;
	if (set != NULL)
		hull = (PreimageInterval){set->intervals[0].from, set->intervals[set->count - 1].to};

	if (!order_is_discrete(order))
	{
		*lower = preimage_has_value(hull.from) ? hull.from.value : extreme_value(order, false);
		*upper = preimage_has_value(hull.to) ? hull.to.value : extreme_value(order, true);
		return true;
	}

	/* A bound may be printed or sent to another server, so it moves outwards to a valid value. */
	order_ordinals(order, hull, &first, &last);
	if (first != order->max)
		first = first < order->min_valid ? order->min : Min(first, order->max_valid);
	if (last != order->min)
		last = last > order->max_valid ? order->max : Max(last, order->min_valid);
	*lower = order_value(order, first);
	*upper = order_value(order, last);
	return true;
}
