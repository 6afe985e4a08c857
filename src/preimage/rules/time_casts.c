/*
 * time_casts.c
 *		Rules for the casts among date, timestamp and timestamptz, for AT TIME
 *		ZONE, and for to_timestamp(epoch).
 *
 *		t::date = '2024-03-10'		t >= '2024-03-10 00:00-05' AND t < '2024-03-11 00:00-04'
 *
 * Each passes through local time: a timestamptz gets there by its zone, and a
 * date as its midnight.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"

#include "common/compat.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"
#include "preimage/zone_order.h"

/*
 * A date past the last timestamp compares as later than every finite instant,
 * even in a zone where its midnight would still be a valid one.
 */
static Spans *
with_late_dates_last(const Spans *local_times)
{
	Spans *result = spans_empty();

	result->exact = local_times->exact;
	for (const Span *span = local_times->items; span < local_times->items + local_times->count;
		 span++)
	{
		if (span->last == SPAN_HIGH)
			spans_add(result, Min(span->first, END_TIMESTAMP), SPAN_HIGH);
		else
			spans_add(result, span->first, Min(span->last, END_TIMESTAMP - 1));
	}
	return result;
}

static PreimageAnswer
conversion_preimage(PreimageRequest *request, const Zone *zone)
{
	Spans *spans = spans_of_outputs(request);

	zone_claim_conversion(request, zone);
	if (request->output_type == DATEOID)
		spans = spans_times_on_days(spans);
	else if (request->output_type == TIMESTAMPTZOID)
		spans = spans_before_resolving(spans, zone);
	if (request->input_type == DATEOID)
		spans = with_late_dates_last(spans);
	return spans_answer_local(request, spans, *zone);
}

static Datum
cast_rule(PG_FUNCTION_ARGS)
{
	Zone zone = zone_of_session();

	PG_RETURN_PREIMAGE(conversion_preimage(PG_GETARG_PREIMAGE_REQUEST(), &zone));
}

static Datum
named_zone_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Zone zone;

	if (!zone_of_name(request->args[0], &zone))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	PG_RETURN_PREIMAGE(conversion_preimage(request, &zone));
}

static int
named_zone_flags(List *args, int argument)
{
	return zone_name_flags(args, 0);
}

/* The server keeps the whole seconds of the interval, in an int. */
static Datum
interval_zone_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	const Interval *interval = DatumGetIntervalP(request->args[0]);
	int64 seconds = interval->time / USECS_PER_SEC;
	Zone zone = {.offset = seconds * USECS_PER_SEC};

	if (interval->month != 0 || interval->day != 0 || seconds > PG_INT32_MAX ||
		seconds < -PG_INT32_MAX)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	PG_RETURN_PREIMAGE(conversion_preimage(request, &zone));
}

/* The first time that rounds to "time" or later.  Halves round away from 2000-01-01. */
static int64
first_rounding_to(const Grid *grid, int64 time)
{
	int64 boundary = grid_ceiling(grid, time);

	return time_add(boundary, boundary > 0 ? -(grid->width / 2) : -((grid->width - 1) / 2));
}

static Datum
precision_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int32 precision = DatumGetInt32(request->args[1]);
	Grid grid = {.width = 1};
	Spans *spans;

	if (precision < 0 || precision > MAX_TIMESTAMP_PRECISION)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	for (; precision < MAX_TIMESTAMP_PRECISION; precision++)
		grid.width *= 10;

	request->order = PREIMAGE_NEVER_DECREASES;
	spans = spans_of_outputs(request);
	for (Span *span = spans->items; span < spans->items + spans->count; span++)
		*span = (Span){first_rounding_to(&grid, span->first),
					   time_add(first_rounding_to(&grid, time_add(span->last, 1)), -1)};
	PG_RETURN_PREIMAGE(spans_answer(request, spans));
}

/* An infinity counts as failing too, so that a range which runs out to one keeps its test. */
static Datum
call_to_timestamp(const Monotonic *self, Datum input, bool *fails)
{
	double seconds = DatumGetFloat8(input);
	double time = rint((seconds - UNIX_EPOCH_OFFSET) * USECS_PER_SEC);

	if (IS_VALID_TIMESTAMP(time))
		return TimestampTzGetDatum((TimestampTz) time);
	*fails = true;
	if (isfinite(seconds))
		return TimestampTzGetDatum(seconds < 0 ? SPAN_LOW : SPAN_HIGH);
	return TimestampTzGetDatum(seconds < 0 ? DT_NOBEGIN : DT_NOEND);
}

static double
invert_to_timestamp(const Monotonic *self, double time)
{
	return time / USECS_PER_SEC + UNIX_EPOCH_OFFSET;
}

static Datum
to_timestamp_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	request->order = PREIMAGE_NEVER_DECREASES;
	PG_RETURN_PREIMAGE(monotonic_preimage(
		request, (Monotonic){.call = call_to_timestamp, .inverse = invert_to_timestamp}));
}

const PreimageRule time_cast_rules[] = {
	RULE(F_DATE_TIMESTAMP, cast_rule, 0, RULE_RISES),
	RULE(F_TIMESTAMP_DATE, cast_rule, 0, RULE_RISES),
	RULE(F_DATE_TIMESTAMPTZ, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
	RULE(F_TIMESTAMPTZ_DATE, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
	RULE(F_TIMESTAMP_TIMESTAMPTZ, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
	RULE(F_TIMESTAMPTZ_TIMESTAMP, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
#ifdef F_TIMEZONE_TIMESTAMP /* AT LOCAL */
	RULE(F_TIMEZONE_TIMESTAMP, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
	RULE(F_TIMEZONE_TIMESTAMPTZ, cast_rule, 0, RULE_RISES | RULE_FOLLOWS_SETTINGS),
#endif
	RULE(F_TIMEZONE_TEXT_TIMESTAMP, named_zone_rule, 1, RULE_RISES, .call_flags = named_zone_flags),
	RULE(F_TIMEZONE_TEXT_TIMESTAMPTZ, named_zone_rule, 1, RULE_RISES,
		 .call_flags = named_zone_flags),
	RULE(F_TIMEZONE_INTERVAL_TIMESTAMP, interval_zone_rule, 1, RULE_RISES),
	RULE(F_TIMEZONE_INTERVAL_TIMESTAMPTZ, interval_zone_rule, 1, RULE_RISES),
	RULE(F_TIMESTAMP_TIMESTAMP_INT4, precision_rule, 0, RULE_RISES),
	RULE(F_TIMESTAMPTZ_TIMESTAMPTZ_INT4, precision_rule, 0, RULE_RISES),
	RULE(F_TO_TIMESTAMP_FLOAT8, to_timestamp_rule, 0, RULE_RISES),
	{0},
};
