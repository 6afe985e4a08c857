/*
 * durations.c
 *		Rules for intervals that are computed from the column.
 *
 *		timestamp '2024-03-10' - t < interval '36 hours'	t > '2024-03-08 12:00'
 *		timestamp 'epoch' + n * interval '1 second' = '1970-01-02'	n = 86400
 *		extract(epoch FROM now() - t) < 60		t > a minute ago, and the test stays
 *		extract(day FROM now() - t) <= 3		t > 96 hours ago
 *
 * Intervals are ordered by their length, with 30 days to a month.  That says
 * what adding one does, or how many seconds it has, only if it has no months.
 * So those rules apply only where the query shows that much.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "utils/builtins.h"

#include "common/compat.h"
#include "preimage/rules/durations.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/rules.h"
#include "preimage/spans.h"

/* A longer bound on a difference may be one that only an infinity or an overflow reaches. */
#define MODERATE_DAYS 30000000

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
	claim_order(request, unit->day < 0 || unit->time < 0, false);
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

static Oid
operator_function(const Expr *expr)
{
	return IsA(expr, OpExpr) ? ((const OpExpr *) expr)->opfuncid : InvalidOid;
}

bool
duration_is_uniform(const Expr *interval, bool zoned)
{
	Oid source = operator_function(interval);
	const Const *constant;
	const Interval *unit;

	if (source != F_INTERVAL_MUL && source != F_MUL_D_INTERVAL)
		return false;
	constant =
		constant_argument(((const OpExpr *) interval)->args, source == F_INTERVAL_MUL ? 0 : 1);
	if (constant == NULL)
		return false;
	unit = DatumGetIntervalP(constant->constvalue);
	return unit->month == 0 && (unit->day == 0 || !zoned);
}

/* Two timestamps can be too far apart for microseconds alone, so this counts days as well. */
static PreimageCut
cut_at_distance(PreimageCut cut, Timestamp start, int sign)
{
	if (preimage_has_value(cut))
	{
		Timestamp end = DatumGetTimestamp(cut.value);
		Interval *distance = palloc0(sizeof(Interval));

		distance->day = (int32) (sign * (end / USECS_PER_DAY - start / USECS_PER_DAY));
		distance->time = sign * (end % USECS_PER_DAY - start % USECS_PER_DAY);
		cut.value = IntervalPGetDatum(distance);
	}
	return sign > 0 ? cut : order_mirror_cut(cut);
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

	claim_order(request, sign < 0, true);
	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = cut_at_distance(request->outputs[i].from, start, sign);
		PreimageCut to = cut_at_distance(request->outputs[i].to, start, sign);

		request->add(request, sign > 0 ? from : to, sign > 0 ? to : from);
	}
	return PREIMAGE_EXACT;
}

/*
 * Moves a cut from the differences to the timestamps.  An infinite timestamp
 * fails or gives an infinite interval, by version, so it lies beyond every cut.
 */
static bool
solve_difference(PreimageCut *cut, Timestamp other, int sign)
{
	const Interval *length;
	int64 days;

	if (preimage_has_value(*cut))
	{
		length = DatumGetIntervalP(cut->value);
		days = (int64) length->month * DAYS_PER_MONTH + length->day + length->time / USECS_PER_DAY;
		if (days < -MODERATE_DAYS || days > MODERATE_DAYS)
			return false;
		cut->value = TimestampGetDatum(
			time_add(other, sign * (days * USECS_PER_DAY + length->time % USECS_PER_DAY)));
	}
	if (sign < 0)
		*cut = order_mirror_cut(*cut);
	return true;
}

/* A difference of over 292,000 years can wrap round, from *limit on. */
static bool
difference_can_wrap(Timestamp other, Timestamp *limit)
{
	*limit = other < 0 ? other + PG_INT64_MAX : other - PG_INT64_MAX;
	return TIMESTAMP_DIFFERENCE_WRAPS && *limit >= MIN_TIMESTAMP && *limit <= END_TIMESTAMP;
}

/*
 * A difference that wraps joins the timestamps at the opposite end.  Returns
 * false if it may then enter or leave this range.
 */
static bool
add_wrapped_differences(PreimageRequest *request, Timestamp other, PreimageInterval range)
{
	Timestamp limit;

	if (!difference_can_wrap(other, &limit))
		return true;
	if (other < 0 && range.from.side == PREIMAGE_FIRST)
		request->add(request, preimage_before(TimestampGetDatum(limit)), preimage_last());
	if (other > 0 && range.to.side == PREIMAGE_LAST)
		request->add(request, preimage_first(), preimage_after(TimestampGetDatum(limit)));
	return preimage_has_value(range.from) && preimage_has_value(range.to);
}

static Datum
difference_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Timestamp other = DatumGetTimestamp(request->args[1 - request->argument]);
	int sign = request->argument == 0 ? 1 : -1;
	bool exact = true;
	Timestamp limit;

	if (TIMESTAMP_NOT_FINITE(other))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	if (!difference_can_wrap(other, &limit))
		claim_order(request, sign < 0, true);
	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageInterval range = request->outputs[i];

		if (sign < 0)
			range = (PreimageInterval){range.to, range.from};
		if (!solve_difference(&range.from, other, sign) ||
			!solve_difference(&range.to, other, sign))
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		request->add(request, range.from, range.to);
		exact &= add_wrapped_differences(request, other, range);
	}
	PG_RETURN_PREIMAGE(exact ? PREIMAGE_EXACT : PREIMAGE_OUTER);
}

/* The seconds may be a float's, so the cut moves outwards by more than their rounding error. */
static bool
solve_seconds(const ValueOrder *output, PreimageCut *cut, int outward)
{
	double microseconds;
	Interval *length;

	if (!preimage_has_value(*cut))
		return true;
	microseconds = order_approximate(output, cut->value) * USECS_PER_SEC;
	microseconds = rint(microseconds + outward * (2 + fabs(microseconds) * 4 * DBL_EPSILON));
	if (isnan(microseconds) || !FLOAT8_FITS_IN_INT64(microseconds))
		return false;
	length = palloc0(sizeof(Interval));
	length->time = (int64) microseconds;
	*cut = preimage_before(IntervalPGetDatum(length));
	return true;
}

/*
 * For a field that counts the whole units in a length, towards zero.  The cut
 * moves outwards by the slack.
 */
static bool
solve_whole_units(PreimageRequest *request, PreimageCut *cut, int unit_days, int slack_days)
{
	int64 units;
	Interval *length;

	if (!preimage_has_value(*cut))
		return true;
	units = first_integer_beyond(request, *cut);
	if (units < -MODERATE_DAYS / unit_days || units > MODERATE_DAYS / unit_days)
		return false;
	length = palloc0(sizeof(Interval));
	length->day = (int32) (units - (units <= 0)) * unit_days + slack_days;
	*cut = (PreimageCut){IntervalPGetDatum(length), units > 0 ? PREIMAGE_BEFORE : PREIMAGE_AFTER};
	return true;
}

static bool
solve_field(PreimageRequest *request, int field, PreimageCut *cut, int outward)
{
	if (field == DTK_EPOCH)
		return solve_seconds(order_of_type(request->output_type), cut, outward);
	if (field == DTK_DAY)
		return solve_whole_units(request, cut, 1, 0);

	/* An age of 11 months and 30 days compares as a year. */
	return solve_whole_units(request, cut, MONTHS_PER_YEAR * DAYS_PER_MONTH, outward);
}

static Datum
field_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int field = unit_code(request->args[0], true);

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = request->outputs[i].from;
		PreimageCut to = request->outputs[i].to;

		if (!solve_field(request, field, &from, -1) || !solve_field(request, field, &to, 1))
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		request->add(request, from, to);
	}
	PG_RETURN_PREIMAGE(field == DTK_DAY ? PREIMAGE_EXACT : PREIMAGE_OUTER);
}

/* A difference has days, less than a day of time, and no months.  An age has under 31 days. */
static int
field_flags(List *args, int argument)
{
	const Const *name = constant_argument(args, 0);
	int field = name != NULL ? unit_code(name->constvalue, true) : -1;
	const Expr *interval = lsecond(args);
	Oid source = operator_function(interval);

	if (source == F_TIMESTAMP_MI || source == F_TIMESTAMPTZ_MI)
		return field == DTK_EPOCH || field == DTK_DAY ? RULE_RISES : RULE_UNFIT;
	if (IsA(interval, FuncExpr) && family_has(age_rules, ((const FuncExpr *) interval)->funcid))
		return field == DTK_YEAR ? RULE_RISES : RULE_UNFIT;
	return RULE_UNFIT;
}

const PreimageRule duration_rules[] = {
	RULE(F_EXTRACT_TEXT_INTERVAL, field_rule, 1, 0, .call_flags = field_flags),
	RULE(F_DATE_PART_TEXT_INTERVAL, field_rule, 1, 0, .call_flags = field_flags),
	RULE(F_INTERVAL_MUL, multiple_rule, 1, 0, .call_flags = multiple_flags),
	RULE(F_MUL_D_INTERVAL, multiple_rule, 0, 0, .call_flags = multiple_flags),
	RULE(F_TIMESTAMP_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	RULE(F_TIMESTAMPTZ_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	{0},
};
