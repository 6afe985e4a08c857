/*
 * time_arithmetic.c
 *		Rules for a date or timestamp plus or minus an interval.
 *
 *		t + interval '2 hours' < '2024-03-10'	t < '2024-03-09 22:00'
 *		t + interval '1 month' = '2023-02-28'	t is midnight on January 28, 29, 30 or 31
 *
 * The server adds the months, then the days, then the time.  For a timestamptz
 * each of the first two goes to local time and back.  The rule undoes the same
 * steps in the opposite order.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "preimage/rules/durations.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"
#include "preimage/zone_order.h"

/* Adding months moves all the times of one day alike. */
static bool
month_piece(const Shift *self, int64 time, int64 *offset, int64 *last)
{
	int64 result = time_add_months(time, self->months);

	*last = time_of_day_start(time_day(time) + 1) - 1;
	return result != SPAN_LOW && result != SPAN_HIGH && !pg_sub_s64_overflow(result, time, offset);
}

/* Undoes a step on the local calendar, which is of either months or days. */
static Spans *
spans_before_calendar_step(Spans *spans, const Zone *zone, int64 months, int64 microseconds)
{
	if (months == 0 && microseconds == 0)
		return spans;
	spans = spans_before_resolving(spans, zone);
	if (months != 0)
		spans = spans_before_shifting(spans, &(Shift){.piece = month_piece, .months = months});
	else
		spans = spans_before_adding(spans, microseconds);
	return spans_before_localizing(spans, zone);
}

static PreimageAnswer
interval_preimage(PreimageRequest *request, int sign)
{
	const Interval *interval = DatumGetIntervalP(request->args[1]);
	Zone zone = request->input_type == TIMESTAMPTZOID ? zone_of_session() : (Zone){0};
	int64 days;
	Spans *spans;

	if (INTERVAL_NOT_FINITE(interval) || interval->time == PG_INT64_MIN ||
		pg_mul_s64_overflow(interval->day, sign * USECS_PER_DAY, &days) ||
		(request->nargs == 3 && !zone_underlying_name(request->args[2], &zone)))
		return PREIMAGE_DECLINED;

	/* Months send the last days of a long month to one day, each with its own time. */
	if (interval->month == 0 && (interval->day == 0 || zone_is_constant(request, &zone)))
		request->order = PREIMAGE_INCREASES;
	else if (request->input_type == DATEOID)
		request->order = PREIMAGE_NEVER_DECREASES;

	spans = spans_before_adding(spans_of_outputs(request), sign * interval->time);
	spans = spans_before_calendar_step(spans, &zone, 0, days);
	spans = spans_before_calendar_step(spans, &zone, (int64) sign * interval->month, 0);
	if (request->input_type == DATEOID)
		spans = spans_days_starting_in(spans);
	return spans_answer(request, spans);
}

static Datum
plus_interval_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	PG_RETURN_PREIMAGE(request->argument == 0 ? interval_preimage(request, 1)
											  : duration_added_preimage(request, 1));
}

static Datum
minus_interval_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	PG_RETURN_PREIMAGE(request->argument == 0 ? interval_preimage(request, -1)
											  : duration_added_preimage(request, -1));
}

/* Hours and less are the same in every zone. */
static int
zone_flags(List *args, int argument)
{
	const Const *interval = constant_argument(args, 1);

	if (list_length(args) == 3)
		return zone_name_flags(args, 2);
	if (interval != NULL && DatumGetIntervalP(interval->constvalue)->month == 0 &&
		DatumGetIntervalP(interval->constvalue)->day == 0)
		return 0;
	return RULE_FOLLOWS_SETTINGS;
}

static int
sum_flags(List *args, int argument)
{
	bool zoned = getBaseType(exprType(linitial(args))) == TIMESTAMPTZOID;

	if (argument == 0)
		return zoned ? zone_flags(args, argument) : 0;
	return duration_is_uniform(lsecond(args), zoned) ? 0 : RULE_UNFIT;
}

static int
difference_flags(List *args, int argument)
{
	return sum_flags(args, argument) | subtraction_flags(args, argument);
}

#define PLUS_RULE(oid) \
	RULE(oid, plus_interval_rule, RULE_ANY_ARGUMENT, RULE_RISES, .call_flags = sum_flags)
#define MINUS_RULE(oid) \
	RULE(oid, minus_interval_rule, RULE_ANY_ARGUMENT, 0, .call_flags = difference_flags)

/* The planner inlines interval + t as t + interval. */
const PreimageRule time_arithmetic_rules[] = {
	PLUS_RULE(F_DATE_PL_INTERVAL),
	MINUS_RULE(F_DATE_MI_INTERVAL),
	PLUS_RULE(F_TIMESTAMP_PL_INTERVAL),
	MINUS_RULE(F_TIMESTAMP_MI_INTERVAL),
	PLUS_RULE(F_TIMESTAMPTZ_PL_INTERVAL),
	MINUS_RULE(F_TIMESTAMPTZ_MI_INTERVAL),
#ifdef F_DATE_ADD_TIMESTAMPTZ_INTERVAL
	RULE(F_DATE_ADD_TIMESTAMPTZ_INTERVAL, plus_interval_rule, 0, RULE_RISES,
		 .call_flags = zone_flags),
	RULE(F_DATE_ADD_TIMESTAMPTZ_INTERVAL_TEXT, plus_interval_rule, 0, RULE_RISES,
		 .call_flags = zone_flags),
	RULE(F_DATE_SUBTRACT_TIMESTAMPTZ_INTERVAL, minus_interval_rule, 0, RULE_RISES,
		 .call_flags = zone_flags),
	RULE(F_DATE_SUBTRACT_TIMESTAMPTZ_INTERVAL_TEXT, minus_interval_rule, 0, RULE_RISES,
		 .call_flags = zone_flags),
#endif
	{0},
};
