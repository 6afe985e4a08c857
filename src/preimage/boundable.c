/*
 * boundable.c
 *		Foresees, without their values, which comparisons will limit a column.
 *
 * Bounds that turn out to be the whole type cost an index scan of the whole
 * table, so this errs towards having none.  Only the exclusion of NULL is a
 * matter of correctness.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/array.h"

#include "preimage/steps.h"

#define LOWER_BOUND 1
#define UPPER_BOUND 2
#define BOTH_BOUNDS (LOWER_BOUND | UPPER_BOUND)

static bool
null_can_pass(const ComparisonSteps *steps)
{
	const Const *comparand = (const Const *) steps->comparand;

	if (steps->form == FORM_NULL_SAFE)
		return steps->negated || !IsA(comparand, Const) || comparand->constisnull;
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

static int
expected_bounds(const Comparison *comparison)
{
	const ComparisonSteps *steps = comparison->steps;
	int bounds = steps->strategy > BTEqualStrategyNumber ? LOWER_BOUND : UPPER_BOUND;
	ListCell *cell;

	if (comparison->needs_plan_time || (steps->flags & RULE_NO_HULL) || steps->negated ||
		null_can_pass(steps) || !has_extremes(steps->column_order))
		return 0;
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
