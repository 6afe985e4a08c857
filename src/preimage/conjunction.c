/*
 * conjunction.c
 *		The range of a column under several comparisons at once.
 *
 * Most comparisons have an answer of their own, and those are intersected.
 * The rest are asked again within that result: extract(month FROM t) = 3 has
 * no finite preimage, but has one within a year.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/regproc.h"

#include "preimage/steps.h"

/* Further comparisons on a column are left as they are, which keeps the work linear. */
#define MAX_COMPARISONS 64

/* A periodic test is cheaper than a longer list of ranges. */
#define MAX_PERIODS 32

/* Comparisons on the same expression, which go to the rules as one question. */
typedef struct Group
{
	List *comparisons;
	IntervalSet *outputs;
	bool exact;
} Group;

typedef struct Solution
{
	IntervalSet *set; /* NULL until something limits the column */
	List *sources;
	bool exact;
	Oid declined; /* the last function whose rule had no answer */
} Solution;

static const ComparisonSteps *
steps_of(const Group *group)
{
	return ((Comparison *) linitial(group->comparisons))->steps;
}

static List *
add_to_groups(List *groups, Comparison *comparison)
{
	bool exact = true;
	IntervalSet *outputs = comparand_set(comparison->steps, &exact);
	Group *group;
	ListCell *cell;

	foreach(cell, groups)
	{
		group = lfirst(cell);
		if (group->outputs->order->type == outputs->order->type &&
			equal(((Comparison *) linitial(group->comparisons))->operand, comparison->operand))
		{
			group->comparisons = lappend(group->comparisons, comparison);
			group->outputs = set_intersect(group->outputs, outputs);
			group->exact &= exact;
			return groups;
		}
	}
	group = palloc(sizeof(Group));
	*group = (Group){list_make1(comparison), outputs, exact};
	return lappend(groups, group);
}

/*
 * Narrows the solution by a group, if its rules answer.  With "within", they
 * may rely on the solution so far.
 */
static bool
narrow(Solution *solution, const Group *group, bool within)
{
	bool exact = group->exact;
	IntervalSet *set = ask_rules(steps_of(group)->calls, group->outputs,
								 within ? solution->set : NULL, &exact, &solution->declined);

	if (set == NULL)
		return false;
	if (solution->set != NULL)
		set = set_intersect(solution->set, set);
	if (within && set->count > Max(MAX_PERIODS, solution->set->count))
		return false;

	solution->set = set;
	solution->sources = list_concat_copy(solution->sources, group->comparisons);
	solution->exact &= exact;
	return true;
}

/* Tries a group within the solution, and failing that within the bare comparisons too. */
static void
narrow_within(Solution *solution, const Group *group, List **bare)
{
	Solution trial;
	List *groups = NIL;
	ListCell *cell;

	if (solution->set != NULL && narrow(solution, group, true))
		return;

	trial = *solution;
	foreach(cell, *bare)
		groups = add_to_groups(groups, lfirst(cell));
	foreach(cell, groups)
		narrow(&trial, lfirst(cell), false);
	if (trial.set != solution->set && narrow(&trial, group, true))
	{
		*solution = trial;
		*bare = NIL;
	}
}

static Solution
solve(List *comparisons)
{
	Solution solution = {.exact = true};
	List *groups = NIL;
	List *bare = NIL;
	List *waiting = NIL;
	int wrapped = 0;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		Comparison *comparison = lfirst(cell);

		if (comparison->wrapped && wrapped++ < MAX_COMPARISONS)
			groups = add_to_groups(groups, comparison);
		else if (!comparison->wrapped && list_length(bare) < MAX_COMPARISONS)
			bare = lappend(bare, comparison);
	}
	foreach(cell, groups)
	{
		Group *group = lfirst(cell);

		if (!narrow(&solution, group, false) && (steps_of(group)->flags & RULE_READS_KNOWN))
			waiting = lappend(waiting, group);
	}

	/* One may need another's answer first, as an hour needs its day: so go round twice. */
	for (int round = 0; round < Min(list_length(waiting), 2); round++)
	{
		foreach(cell, waiting)
		{
			Group *group = lfirst(cell);

			if (!list_member_ptr(solution.sources, linitial(group->comparisons)))
				narrow_within(&solution, group, &bare);
		}
	}
	return solution;
}

bool
comparison_range(List *comparisons, ColumnRange *range, const char **why_not)
{
	Solution solution = solve(comparisons);
	Expr *test = NULL;

	if (solution.set != NULL)
		test = column_test(((Comparison *) linitial(solution.sources))->column, solution.set);
	if (test != NULL)
	{
		*range = (ColumnRange){solution.sources, test, solution.exact};
		return true;
	}

	if (why_not == NULL)
		return false;
	if (solution.set != NULL)
		*why_not = "the range cannot be written for the column's type";
	else if (OidIsValid(solution.declined))
		*why_not =
			psprintf("%s has no range for these values", format_procedure(solution.declined));
	else
		*why_not = "no function is applied to the column";
	return false;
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
	const IntervalSet *set = solve(comparisons).set;
	PreimageInterval hull = {preimage_first(), preimage_last()};
	int64 first;
	int64 last;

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
