/*
 * comparand.c
 *		Turns an operator and its comparand into the set of values that pass.
 *
 * All that operators, lists and NULL mean is settled here, so no rule meets them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "preimage/comparison/call_chain.h"
#include "preimage/zone.h"

/* The comparand in the wider type.  As in the operators, overflow stays short of infinity. */
static Datum
widen(const ValueOrder *narrow, const ValueOrder *wide, Datum value)
{
	int64 ordinal;

	if (narrow->type == wide->type)
		return value;
	if (wide->kind == ORDER_FLOAT)
		return Float8GetDatum(DatumGetFloat4(value));

	ordinal = order_ordinal(narrow, value);
	if (wide->kind == ORDER_INTEGER)
		return order_value(wide, ordinal);

	if (ordinal == narrow->min || ordinal == narrow->max)
		return order_value(wide, ordinal == narrow->min ? wide->min : wide->max);
	if (narrow->kind == ORDER_DATE)
		ordinal = time_of_day_start(ordinal);
	if (wide->type == TIMESTAMPTZOID)
		ordinal = zone_session_instant(ordinal);
	return order_value(wide, ordinal);
}

/* Adds the values that pass the comparison with one comparand, or those that fail it. */
static void
add_compared(IntervalSet *set, const CallChain *chain, Datum comparand, bool passing)
{
	StrategyNumber strategy = chain->strategy;
	Datum value = widen(chain->comparand_order, chain->order, comparand);
	PreimageCut from = preimage_before(value);
	PreimageCut to = preimage_after(value);

	if (strategy == BTLessStrategyNumber)
		to = from;
	else if (strategy == BTGreaterStrategyNumber)
		from = to;
	if (strategy < BTEqualStrategyNumber)
		from = preimage_first();
	else if (strategy > BTEqualStrategyNumber)
		to = preimage_last();

	if (passing != chain->negated)
		set_add(set, from, to);
	else
	{
		set_add(set, preimage_first(), from);
		set_add(set, to, preimage_last());
	}
}

/* ANY is the union of what passes, and ALL is what the union of the failures leaves. */
static IntervalSet *
list_set(const CallChain *chain, ArrayType *array, bool *exact)
{
	IntervalSet *set = set_empty(chain->order);
	bool any = chain->form == FORM_ANY;
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	bool too_many = count > MAX_LISTED_VALUES;
	ArrayIterator elements = array_create_iterator(array, 0, NULL);
	Datum element;
	bool isnull;

	if (too_many)
		*exact = false;
	if (too_many && !any)
		return set_between(chain->order, preimage_first(), preimage_last());

	while (array_iterate(elements, &element, &isnull))
	{
		CHECK_FOR_INTERRUPTS();
		if (isnull && !any)
			return set_empty(chain->order);
		if (!isnull)
			add_compared(set, chain, element, any);
		if (too_many)
			set_reduce_to_hull(set);
	}
	set_normalize(set);

	/* ALL over no elements is true even for NULL. */
	set->has_null = !any && count > 0;
	return any ? set : set_complement(set);
}

IntervalSet *
comparand_set(const CallChain *chain, bool *exact)
{
	const Const *comparand = castNode(Const, chain->comparand);
	IntervalSet *set;

	if ((chain->form == FORM_ANY || chain->form == FORM_ALL) && !comparand->constisnull)
		return list_set(chain, DatumGetArrayTypeP(comparand->constvalue), exact);

	if (chain->form == FORM_PATTERN && !comparand->constisnull)
		return pattern_set(chain, comparand->constvalue, exact);

	set = set_empty(chain->order);
	if (!comparand->constisnull)
	{
		add_compared(set, chain, comparand->constvalue, true);
		set->has_null = chain->form == FORM_NULL_SAFE && chain->negated;
	}
	else if (chain->form == FORM_NULL_SAFE)
	{
		set->has_null = true;
		if (chain->negated)
			set = set_complement(set);
	}
	return set;
}
