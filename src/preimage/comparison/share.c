/*
 * share.c
 *		How many rows pass a test on a field that repeats.
 *
 * extract(month FROM t) = 2 has no range, and the planner takes it for 0.5% of
 * the table.  One month in twelve is a much better guess.
 */
#include "postgres.h"

#include "common/calendar.h"
#include "preimage/comparison/call_chain.h"
#include "preimage/rules/numeric_solve.h"

static bool
has_number(const IntervalSet *set, int number)
{
	Datum value =
		set->order->kind == ORDER_NUMERIC ? decimal_from_integer(number) : Float8GetDatum(number);

	return !set_is_empty(
		set_intersect(set, set_between(set->order, preimage_before(value), preimage_after(value))));
}

bool
comparison_share(const Comparison *comparison, double *share)
{
	const CallChain *chain = comparison->chain;
	const Link *periodic;
	List *outer_calls = NIL;
	const IntervalSet *wanted;
	FieldValues values;
	bool exact = true;
	Oid declined;
	int count = 0;
	ListCell *cell;

	if (!comparison->repeats || chain->form == FORM_NULL_SAFE)
		return false;
	foreach(cell, comparison->inputs)
		if (!IsA(lfirst(cell), Const))
			return false;

	foreach(cell, chain->calls)
	{
		int flags = ((Link *) lfirst(cell))->rule.flags;

		if (flags & RULE_PERIODIC)
			break;
		if (flags & RULE_REGISTERED)
			return false;
		outer_calls = lappend(outer_calls, lfirst(cell));
	}
	periodic = list_nth(chain->calls, list_length(outer_calls));
	wanted = ask_rules(outer_calls, comparand_set(chain, &exact), NULL, &exact, &declined);
	if (wanted == NULL)
		return false;

	values = values_of_field(unit_code(linitial_node(Const, periodic->args)->constvalue, true));
	for (int number = values.min; number <= values.max; number++)
		count += has_number(wanted, number);
	*share = (double) count / (values.max - values.min + 1);
	return true;
}
