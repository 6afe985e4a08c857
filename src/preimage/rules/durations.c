/*
 * durations.c
 *		Rules for intervals that are computed from the column.
 *
 *		timestamp '2024-03-10' - t < interval '36 hours'	t > '2024-03-08 12:00'
 *		timestamp 'epoch' + n * interval '1 second' = '1970-01-02'	n = 86400
 *
 * Intervals are ordered by their length, with 30 days to a month.  That says
 * where adding one leads only if it has no months, so a sum has a rule only
 * where the query shows that much.
 */
#include "postgres.h"

#include <math.h>

#include "common/int.h"
#include "utils/builtins.h"

#include "preimage/compat.h"
#include "preimage/rules/durations.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/rules.h"
#include "preimage/rules/spans.h"

/* Days and a time are scaled and rounded apart, so the multiples of a mixture can go backwards. */
static bool
is_simple_unit(const Interval *unit)
{
	return unit->month == 0 && (unit->day == 0) != (unit->time == 0);
}

/* Past the ends, this gives the longest intervals, which from 17 are the infinite ones. */
static Datum
call_multiple(const Monotonic *self, Datum input, bool *fails)
{
	static const Interval longest = {PG_INT64_MAX, PG_INT32_MAX, PG_INT32_MAX};
	static const Interval shortest = {PG_INT64_MIN, PG_INT32_MIN, PG_INT32_MIN};
	const Interval *unit = self->arg;
	double factor = DatumGetFloat8(input);
	double days = unit->day * factor;
	double time = rint((double) unit->time * factor);

	if (FLOAT8_FITS_IN_INT32(days) && FLOAT8_FITS_IN_INT64(time))
		return DirectFunctionCall2(interval_mul, PointerGetDatum(unit), input);
	*fails = true;
	return PointerGetDatum((factor < 0) != self->falls ? &shortest : &longest);
}

static double
invert_multiple(const Monotonic *self, double length)
{
	return length / order_approximate(self->output, PointerGetDatum(self->arg));
}

static Datum
multiple_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	const Interval *unit = DatumGetIntervalP(request->args[1 - request->argument]);

	if (!is_simple_unit(unit))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	PG_RETURN_PREIMAGE(
		monotonic_preimage(request, (Monotonic){.call = call_multiple,
												.inverse = invert_multiple,
												.falls = unit->day < 0 || unit->time < 0,
												.arg = unit}));
}

static int
multiple_flags(List *args, int argument)
{
	const Const *constant = constant_argument(args, 1 - argument);
	const Interval *unit = constant != NULL ? DatumGetIntervalP(constant->constvalue) : NULL;

	if (unit == NULL)
		return 0;
	if (!is_simple_unit(unit))
		return RULE_NO_HULL;
	return unit->day < 0 || unit->time < 0 ? RULE_FALLS : RULE_RISES;
}

bool
duration_is_uniform(const Expr *interval, bool zoned)
{
	const OpExpr *product = (const OpExpr *) interval;
	const Const *constant;
	const Interval *unit;

	if (!IsA(interval, OpExpr) ||
		(product->opfuncid != F_INTERVAL_MUL && product->opfuncid != F_MUL_D_INTERVAL))
		return false;
	constant = constant_argument(product->args, product->opfuncid == F_INTERVAL_MUL ? 0 : 1);
	if (constant == NULL)
		return false;
	unit = DatumGetIntervalP(constant->constvalue);
	return unit->month == 0 && (unit->day == 0 || !zoned);
}

/* Two timestamps can be too far apart for microseconds alone, so this counts days as well. */
static PreimageCut
cut_at_distance(PreimageCut cut, Timestamp start, int sign)
{
	Timestamp end = DatumGetTimestamp(cut.value);
	Interval *distance;

	if (!preimage_has_value(cut))
		return (cut.side == PREIMAGE_FIRST) == (sign > 0) ? preimage_first() : preimage_last();
	distance = palloc0(sizeof(Interval));
	distance->day = (int32) (sign * (end / USECS_PER_DAY - start / USECS_PER_DAY));
	distance->time = sign * (end % USECS_PER_DAY - start % USECS_PER_DAY);
	return sign > 0 ? preimage_before(IntervalPGetDatum(distance))
					: preimage_after(IntervalPGetDatum(distance));
}

PreimageAnswer
duration_added_preimage(PreimageRequest *request, int sign)
{
	const ValueOrder *order = order_of_type(request->argtypes[0]);
	int64 start = order_ordinal(order, request->args[0]);

	if (order->kind == ORDER_DATE)
		start = time_of_day_start(start);
	if (!IS_VALID_TIMESTAMP(start))
		return PREIMAGE_DECLINED;

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = cut_at_distance(request->outputs[i].from, start, sign);
		PreimageCut to = cut_at_distance(request->outputs[i].to, start, sign);

		request->add(request, sign > 0 ? from : to, sign > 0 ? to : from);
	}
	return PREIMAGE_EXACT;
}

/*
 * Intervals compare by their length, so the difference need not be split into
 * days.  An infinite timestamp fails or gives an infinite interval, by version.
 */
typedef struct Difference
{
	Timestamp other;
	PreimageCut cut;
} Difference;

static bool
difference_has_crossed(PreimageRequest *request, Datum input, void *arg)
{
	const Difference *difference = arg;
	Timestamp time = DatumGetTimestamp(input);
	bool falls = request->argument == 1;
	Interval length = {0};

	if (TIMESTAMP_NOT_FINITE(time) ||
		pg_sub_s64_overflow(falls ? difference->other : time, falls ? time : difference->other,
							&length.time))
		return time > difference->other;
	return preimage_is_beyond(request, IntervalPGetDatum(&length), difference->cut) != falls;
}

/* Beyond this many months from zero, a bound may be one that only an infinity reaches. */
#define MODERATE_MONTHS 1000000

static bool
solve_difference(PreimageRequest *request, Timestamp other, PreimageCut *cut)
{
	Difference difference = {other, *cut};
	Interval longest = {.month = MODERATE_MONTHS};
	Interval shortest = {.month = -MODERATE_MONTHS};

	if (!preimage_has_value(*cut))
	{
		if (request->argument == 1)
			*cut = cut->side == PREIMAGE_FIRST ? preimage_last() : preimage_first();
		return true;
	}
	return preimage_is_beyond(request, IntervalPGetDatum(&longest), *cut) &&
		   !preimage_is_beyond(request, IntervalPGetDatum(&shortest), *cut) &&
		   request->search(request, difference_has_crossed, &difference, cut);
}

static Datum
difference_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Timestamp other = DatumGetTimestamp(request->args[1 - request->argument]);
	bool falls = request->argument == 1;

	if (TIMESTAMP_NOT_FINITE(other))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = request->outputs[i].from;
		PreimageCut to = request->outputs[i].to;

		if (!solve_difference(request, other, &from) || !solve_difference(request, other, &to))
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		request->add(request, falls ? to : from, falls ? from : to);
	}
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}

const PreimageRule duration_rules[] = {
	RULE(F_INTERVAL_MUL, multiple_rule, 1, 0, .call_flags = multiple_flags),
	RULE(F_MUL_D_INTERVAL, multiple_rule, 0, 0, .call_flags = multiple_flags),
	RULE(F_TIMESTAMP_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	RULE(F_TIMESTAMPTZ_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	{0},
};
