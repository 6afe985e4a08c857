/*
 * time_arithmetic.c
 *		Rules for a date or timestamp plus or minus an interval, and for the
 *		difference of two timestamps.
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

#include "preimage/compat.h"
#include "preimage/rules/rules.h"
#include "preimage/rules/zone.h"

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
	PG_RETURN_PREIMAGE(interval_preimage(PG_GETARG_PREIMAGE_REQUEST(), 1));
}

static Datum
minus_interval_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(interval_preimage(PG_GETARG_PREIMAGE_REQUEST(), -1));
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

/* The planner inlines interval + t as t + interval. */
const PreimageRule time_arithmetic_rules[] = {
	RULE(F_DATE_PL_INTERVAL, plus_interval_rule, 0, RULE_RISES),
	RULE(F_DATE_MI_INTERVAL, minus_interval_rule, 0, RULE_RISES),
	RULE(F_TIMESTAMP_PL_INTERVAL, plus_interval_rule, 0, RULE_RISES),
	RULE(F_TIMESTAMP_MI_INTERVAL, minus_interval_rule, 0, RULE_RISES),
	RULE(F_TIMESTAMPTZ_PL_INTERVAL, plus_interval_rule, 0, RULE_RISES, .call_flags = zone_flags),
	RULE(F_TIMESTAMPTZ_MI_INTERVAL, minus_interval_rule, 0, RULE_RISES, .call_flags = zone_flags),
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
	RULE(F_TIMESTAMP_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	RULE(F_TIMESTAMPTZ_MI, difference_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags),
	{0},
};
