/*
 * clock_search.c
 *		The preimage of a function that follows the calendar and the clock.
 *
 * 'YYYY-MM-DD' and year * 100 + month both rise with local time, so bisecting
 * finds where they cross a cut, whether or not that is a value they ever take.
 * The search keeps to the years that have four digits and no era.
 */
#include "postgres.h"

#include "preimage/rules/clock_search.h"

typedef struct Crossing
{
	PreimageRequest *request;
	const ClockFunction *function;
	int64 step;
	PreimageCut cut;
} Crossing;

Span
four_digit_years(void)
{
	return (Span){time_of_day_start(month_start_day(MONTHS_PER_YEAR)),
				  time_of_day_start(month_start_day(INT64CONST(10000) * MONTHS_PER_YEAR)) - 1};
}

static bool
has_crossed(int64 steps, void *arg)
{
	const Crossing *crossing = arg;
	const ClockFunction *function = crossing->function;
	struct pg_tm fields;
	fsec_t fraction;

	timestamp2tm(steps * crossing->step, NULL, &fields, &fraction, NULL, NULL);
	return preimage_is_beyond(crossing->request, function->call(&fields, function->arg),
							  crossing->cut) != function->falls;
}

static int64
first_time_across(PreimageRequest *request, const ClockFunction *function, PreimageCut cut)
{
	int64 step = function->reads_time ? USECS_PER_SEC : USECS_PER_DAY;
	Crossing crossing = {request, function, step, cut};
	Span years = four_digit_years();
	int64 steps;

	if (!ordinal_search(years.first / step, years.last / step, NULL, has_crossed, &crossing,
						&steps))
		return years.last + 1;
	return steps * step;
}

Span
clock_search(PreimageRequest *request, PreimageInterval outputs, const ClockFunction *function)
{
	PreimageCut early = function->falls ? outputs.to : outputs.from;
	PreimageCut late = function->falls ? outputs.from : outputs.to;

	return (Span){first_time_across(request, function, early),
				  first_time_across(request, function, late) - 1};
}
