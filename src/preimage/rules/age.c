/*
 * age.c
 *		The rule for age.
 *
 *		age('2024-03-10', t) < '1 month'	t > '2024-02-06', and the test stays
 *
 * age() subtracts field by field on the local calendar, and intervals compare
 * with 30 days to a month.  So give each time a position, at which every month
 * starts 30 days after the last.  An age is the difference of two positions,
 * except that it borrows a month at its true length, which is at most two days
 * off.  It is not monotonic, so the answer is an outer bound.
 */
#include "postgres.h"

#include <math.h>

#include "common/compat.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"

/* Two days for borrowing, and two for the positions that February lacks. */
#define MARGIN_DAYS 4

/* Ten thousand years.  A longer bound may be an infinite interval. */
#define LONGEST_AGE_DAYS 3.6e6

/* The day's position, or false for a time that has no fields. */
static bool
position_of(Datum time, Oid type, int64 *position)
{
	struct pg_tm fields;
	fsec_t fraction;
	int offset;

	if (TIMESTAMP_NOT_FINITE(DatumGetTimestamp(time)) ||
		timestamp2tm(DatumGetTimestamp(time), type == TIMESTAMPTZOID ? &offset : NULL, &fields,
					 &fraction, NULL, NULL) != 0)
		return false;
	*position = ((int64) fields.tm_year * MONTHS_PER_YEAR + fields.tm_mon - 1) * DAYS_PER_MONTH +
				fields.tm_mday - 1;
	return true;
}

static int64
day_at(int64 position)
{
	int64 month = (int64) floor((double) position / DAYS_PER_MONTH);
	int64 start = month_start_day(month);

	return start == SPAN_LOW || start == SPAN_HIGH ? start
												   : start + position - month * DAYS_PER_MONTH;
}

/* The outermost day that a cut among the ages allows.  "outward" is -1 for the earliest. */
static bool
solve_age(PreimageCut cut, int64 other, int sign, int outward, int64 *day)
{
	double days;

	*day = outward < 0 ? SPAN_LOW : SPAN_HIGH;
	if (!preimage_has_value(cut))
		return true;
	days = sign * order_approximate(order_of_type(INTERVALOID), cut.value) / USECS_PER_DAY;
	if (fabs(days) > LONGEST_AGE_DAYS)
		return false;

	*day = day_at(other + (int64) (outward < 0 ? floor(days) : ceil(days)) + outward * MARGIN_DAYS);
	return true;
}

static Datum
age_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int sign = request->argument == 0 ? 1 : -1;
	Spans *days = spans_empty();
	int64 other;

	if (wants_everything(request) ||
		!position_of(request->args[1 - request->argument], request->input_type, &other))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut early = sign > 0 ? request->outputs[i].from : request->outputs[i].to;
		PreimageCut late = sign > 0 ? request->outputs[i].to : request->outputs[i].from;
		Span span;

		if (!solve_age(early, other, sign, -1, &span.first) ||
			!solve_age(late, other, sign, 1, &span.last))
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		spans_add(days, span.first, span.last);

		/* From 17, an infinity has an infinite age. */
		if (!preimage_has_value(early))
			request->add(request, preimage_first(), preimage_after(TimestampGetDatum(DT_NOBEGIN)));
		if (!preimage_has_value(late))
			request->add(request, preimage_before(TimestampGetDatum(DT_NOEND)), preimage_last());
	}
	days->exact = false;
	PG_RETURN_PREIMAGE(spans_answer_local(request, spans_times_on_days(days), zone_of_session()));
}

/* The planner inlines age(t) as the age at today's midnight. */
const PreimageRule age_rules[] = {
	RULE(F_AGE_TIMESTAMP_TIMESTAMP, age_rule, RULE_ANY_ARGUMENT, 0,
		 .call_flags = subtraction_flags),
	RULE(F_AGE_TIMESTAMPTZ_TIMESTAMPTZ, age_rule, RULE_ANY_ARGUMENT, RULE_FOLLOWS_SETTINGS,
		 .call_flags = subtraction_flags),
	{0},
};
