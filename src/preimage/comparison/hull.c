/*
 * hull.c
 *		Bounds for comparisons whose values come only at run time.
 *
 * While planning, this foresees which comparisons will limit the column.
 * Bounds that turn out to be the whole type cost an index scan of the whole
 * table, so it errs towards having none; only what lies outside the hull is a
 * matter of correctness.  At run time it computes the bounds.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/float.h"
#include "utils/syscache.h"
#include "utils/uuid.h"

#include "preimage/comparison/call_chain.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/spans.h"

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
null_can_pass(const CallChain *chain)
{
	const Const *comparand = (const Const *) chain->comparand;

	if (chain->form == FORM_NULL_SAFE && IsA(comparand, SQLValueFunction))
		return !order_is_time(chain->comparand_order);
	if (chain->form == FORM_NULL_SAFE)
		return !IsA(comparand, Const) || comparand->constisnull;
	if (chain->form != FORM_ALL)
		return false;

	/* ALL over no elements is true for anything. */
	if (IsA(comparand, ArrayExpr))
		return ((ArrayExpr *) comparand)->multidims || ((ArrayExpr *) comparand)->elements == NIL;
	return !IsA(comparand, Const) || comparand->constisnull ||
		   ARR_NDIM(DatumGetArrayTypeP(comparand->constvalue)) == 0;
}

/* The first or the last value of an enum.  InvalidOid if it has none, or is another type. */
static Oid
extreme_label(const ValueOrder *order, bool greatest)
{
	CatCList *labels = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(order->type));
	Form_pg_enum extreme = NULL;
	Oid result;

	for (int i = 0; i < labels->n_members; i++)
	{
		Form_pg_enum label = (Form_pg_enum) GETSTRUCT(&labels->members[i]->tuple);

		if (extreme == NULL || (label->enumsortorder > extreme->enumsortorder) == greatest)
			extreme = label;
	}
	result = extreme != NULL ? extreme->oid : InvalidOid;
	ReleaseCatCacheList(labels);
	return result;
}

/* A bound that is missing at run time is replaced by the type's least or greatest value. */
static bool
has_extremes(const ValueOrder *order)
{
	if (order->kind == ORDER_OTHER)
		return order->type == UUIDOID || OidIsValid(extreme_label(order, false));
	return order->kind != ORDER_TEXT || GetDatabaseEncoding() == PG_UTF8;
}

/* Is the first call with this flag, if there is one, asked only about single values? */
static bool
asks_for_points(const CallChain *chain, int flag)
{
	bool points = chain->strategy == BTEqualStrategyNumber && chain->form != FORM_PATTERN;
	ListCell *cell;

	foreach(cell, chain->calls)
	{
		int flags = ((Link *) lfirst(cell))->rule.flags;

		if (flags & flag)
			return points;
		points &= (flags & RULE_FOLDS_CASE) != 0;
	}
	return true;
}

/* Does the range hold the years after 9999, wherever the rest of it lies? */
static bool
has_far_future(const CallChain *chain)
{
	return !asks_for_points(chain, RULE_DROPS_ERA);
}

/* The sides on which the operator and the direction of the calls limit the column. */
static int
limited_sides(const CallChain *chain)
{
	int bounds = chain->strategy > BTEqualStrategyNumber ? LOWER_BOUND : UPPER_BOUND;
	ListCell *cell;

	if (chain->strategy == BTEqualStrategyNumber)
		return BOTH_BOUNDS;
	foreach(cell, chain->calls)
	{
		int flags = ((Link *) lfirst(cell))->rule.flags;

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
	const CallChain *chain = comparison->chain;

	if (comparison->needs_plan_time || (chain->flags & RULE_NO_HULL) || chain->negated ||
		is_null_constant(chain->comparand) || !has_extremes(chain->column_order) ||
		!asks_for_points(chain, RULE_SCATTERS) ||
		(chain->form == FORM_PATTERN && !IsA(chain->comparand, Const)))
		return 0;
	return limited_sides(chain);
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
		else if (comparison->chain->flags & RULE_PERIODIC)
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

	/* Only a hull in pieces leaves out the far future, and a piece has two bounds. */
	foreach(cell, bounds == UPPER_BOUND ? chosen : NIL)
		if (has_far_future(((Comparison *) lfirst(cell))->chain))
			bounds = BOTH_BOUNDS;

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
	const ValueOrder *order = ((Comparison *) linitial(comparisons))->chain->column_order;
	bool nan_can_pass = order->kind == ORDER_FLOAT || order->kind == ORDER_NUMERIC;
	bool falls = false;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		const CallChain *chain = ((Comparison *) lfirst(cell))->chain;

		if (chain->flags & RULE_REGISTERED)
			continue;
		if (chain->flags & RULE_DROPS_ERA)
			return set_between(order, preimage_first(), cut_after_antiquity(order));
		nan_can_pass &= chain->strategy > BTEqualStrategyNumber;
		falls |= limited_sides(chain) == UPPER_BOUND;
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
		outside->has_null &= null_can_pass(((Comparison *) lfirst(cell))->chain);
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

	if (order->type == UUIDOID)
		return PointerGetDatum(memset(palloc(UUID_LEN), greatest ? 0xFF : 0, UUID_LEN));
	if (order->kind == ORDER_OTHER)
		return ObjectIdGetDatum(extreme_label(order, greatest));

	/* No character starts with this byte in UTF8. */
	Assert(order->kind == ORDER_TEXT && GetDatabaseEncoding() == PG_UTF8);
	return CStringGetTextDatum(greatest ? "\xFF" : "");
}

static HullPiece
enclose(const ValueOrder *order, PreimageInterval interval)
{
	int64 first;
	int64 last;

	if (!order_is_discrete(order))
		return (HullPiece){
			{preimage_has_value(interval.from) ? interval.from.value : extreme_value(order, false),
			 preimage_has_value(interval.to) ? interval.to.value : extreme_value(order, true)}};

	/* A bound may be printed or sent to another server, so it moves outwards to a valid value. */
	order_ordinals(order, interval, &first, &last);
	if (first != order->max)
		first = first < order->min_valid ? order->min : Min(first, order->max_valid);
	if (last != order->min)
		last = last > order->max_valid ? order->max : Max(last, order->min_valid);
	return (HullPiece){{order_value(order, first), order_value(order, last)}};
}

HullPiece
comparison_whole_type(Oid bound_type)
{
	const ValueOrder *order = order_of_type(bound_type);

	return (HullPiece){{extreme_value(order, false), extreme_value(order, true)}};
}

int
comparison_piece_count(List *comparisons)
{
	int count = 1;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		const CallChain *chain = ((Comparison *) lfirst(cell))->chain;

		if (chain->form == FORM_ANY && chain->strategy == BTEqualStrategyNumber)
			return MAX_HULL_PIECES;
		if (has_far_future(chain))
			count = 2;
	}
	return count;
}

int
comparison_hull(List *comparisons, HullPiece *pieces, int count)
{
	const ValueOrder *order = ((Comparison *) linitial(comparisons))->chain->column_order;
	const IntervalSet *passing = conjunction_set(comparisons);
	IntervalSet *set;

	if (passing == NULL)
	{
		pieces[0] = comparison_whole_type(order->type);
		return 1;
	}

	set = set_intersect(passing, set_complement(outlying_values(comparisons)));
	set_coarsen(set, count);
	for (int i = 0; i < set->count; i++)
		pieces[i] = enclose(order, set->intervals[i]);
	return set->count;
}
