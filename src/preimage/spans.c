/*
 * spans.c
 *		Sets of finite times or days, on which the date and time rules work.
 *
 * The arithmetic here never fails.  A bound that leaves the calendar becomes
 * SPAN_LOW or SPAN_HIGH, which lie beyond every finite value but short of the
 * infinities: the last day of the calendar does not take in 'infinity'.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/datetime.h"

#include "common/compat.h"
#include "preimage/spans.h"

#define EARLIEST_TIME (MIN_TIMESTAMP - MAX_ZONE_OFFSET)
#define LATEST_TIME (END_TIMESTAMP + MAX_ZONE_OFFSET)

#define INITIAL_CAPACITY 2

static bool
is_unbounded(int64 bound)
{
	return bound <= SPAN_LOW || bound >= SPAN_HIGH;
}

static int64
floor_modulo(int64 dividend, int64 divisor)
{
	int64 remainder = dividend % divisor;

	return remainder < 0 ? remainder + divisor : remainder;
}

static int64
floor_divide(int64 dividend, int64 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

int64
time_add(int64 time, int64 microseconds)
{
	int64 sum;

	if (is_unbounded(time))
		return time;
	if (pg_add_s64_overflow(time, microseconds, &sum))
		return microseconds < 0 ? SPAN_LOW : SPAN_HIGH;
	if (sum < EARLIEST_TIME)
		return SPAN_LOW;
	return sum > LATEST_TIME ? SPAN_HIGH : sum;
}

int64
time_day(int64 time)
{
	return is_unbounded(time) ? time : floor_divide(time, USECS_PER_DAY);
}

int64
time_of_day_start(int64 day)
{
	if (day < EARLIEST_TIME / USECS_PER_DAY)
		return SPAN_LOW;
	return day > LATEST_TIME / USECS_PER_DAY ? SPAN_HIGH : day * USECS_PER_DAY;
}

PreimageCut
cut_before_day(const ValueOrder *order, int64 day)
{
	return preimage_before(
		order_value(order, order->kind == ORDER_DATE ? day : time_of_day_start(day)));
}

int64
month_start_day(int64 month)
{
	int64 year = floor_divide(month, MONTHS_PER_YEAR);

	if (year < JULIAN_MINYEAR)
		return SPAN_LOW;
	if (month > (int64) JULIAN_MAXYEAR * MONTHS_PER_YEAR)
		return SPAN_HIGH;
	return date2j((int) year, (int) floor_modulo(month, MONTHS_PER_YEAR) + 1, 1) -
		   POSTGRES_EPOCH_JDATE;
}

static int64
time_month(int64 time)
{
	int year;
	int month;
	int day;

	j2date((int) time_day(time) + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	return (int64) year * MONTHS_PER_YEAR + month - 1;
}

/* As in the server, a day that the new month lacks becomes its last. */
int64
time_add_months(int64 time, int64 months)
{
	int64 month;
	int64 start;
	int64 day;

	if (is_unbounded(time) || months == 0)
		return time;
	month = time_month(time);
	start = month_start_day(month + months);
	if (is_unbounded(start))
		return start;
	day = Min(start + time_day(time) - month_start_day(month),
			  month_start_day(month + months + 1) - 1);
	return time_add(time_of_day_start(day), floor_modulo(time, USECS_PER_DAY));
}

int64
grid_ceiling(const Grid *grid, int64 time)
{
	int64 month;

	if (is_unbounded(time))
		return time;
	if (!grid->in_months)
		return time_add(time, floor_modulo(floor_modulo(grid->origin, grid->width) -
											   floor_modulo(time, grid->width),
										   grid->width));

	month = time_month(time - 1) + 1;
	month += floor_modulo(grid->origin - month, grid->width);
	return time_of_day_start(month_start_day(month));
}

Spans *
spans_empty(void)
{
	Spans *spans = palloc(sizeof(Spans));

	*spans = (Spans){.exact = true, .capacity = INITIAL_CAPACITY};
	spans->items = palloc(INITIAL_CAPACITY * sizeof(Span));
	return spans;
}

void
spans_add(Spans *spans, int64 first, int64 last)
{
	if (first > last || first == SPAN_HIGH || last == SPAN_LOW)
		return;
	if (spans->count > 0 && spans->items[spans->count - 1].last + 1 == first)
	{
		spans->items[spans->count - 1].last = last;
		return;
	}
	if (spans->count == spans->capacity)
	{
		spans->capacity *= 2;
		spans->items = repalloc(spans->items, spans->capacity * sizeof(Span));
	}
	spans->items[spans->count++] = (Span){first, last};
}

/* An ordinal as a bound of a span. */
static int64
finite_bound(const ValueOrder *order, int64 ordinal)
{
	if (ordinal <= order->min + 1)
		return SPAN_LOW;
	if (ordinal >= order->max - 1)
		return SPAN_HIGH;
	return order->kind == ORDER_TIMESTAMP ? time_add(ordinal, 0) : ordinal;
}

static void
add_ordinals(PreimageRequest *request, const ValueOrder *order, int64 first, int64 last)
{
	request->add(request, preimage_before(order_value(order, first)),
				 preimage_after(order_value(order, last)));
}

Spans *
spans_of_outputs(PreimageRequest *request)
{
	const ValueOrder *input = order_of_type(request->input_type);
	const ValueOrder *output = order_of_type(request->output_type);
	Spans *spans = spans_empty();

	for (int i = 0; i < request->noutputs; i++)
	{
		int64 first;
		int64 last;

		order_ordinals(output, request->outputs[i], &first, &last);
		if (first == output->min)
			add_ordinals(request, input, input->min, input->min);
		if (last == output->max)
			add_ordinals(request, input, input->max, input->max);
		spans_add(spans, finite_bound(output, first), finite_bound(output, last));
	}
	return spans;
}

PreimageAnswer
spans_answer(PreimageRequest *request, const Spans *spans)
{
	const ValueOrder *input = order_of_type(request->input_type);

	for (int i = 0; i < spans->count; i++)
	{
		int64 first = Max(spans->items[i].first, input->min + 1);
		int64 last = Min(spans->items[i].last, input->max - 1);

		if (first <= last)
			add_ordinals(request, input, first, last);
	}
	return spans->exact ? PREIMAGE_EXACT : PREIMAGE_OUTER;
}

PreimageAnswer
spans_answer_finite(PreimageRequest *request)
{
	const ValueOrder *input = order_of_type(request->input_type);

	add_ordinals(request, input, input->min + 1, input->max - 1);
	return PREIMAGE_EXACT;
}

Spans *
spans_before_adding(Spans *spans, int64 microseconds)
{
	for (Span *span = spans->items; span < spans->items + spans->count; span++)
		*span = (Span){time_add(span->first, -microseconds), time_add(span->last, -microseconds)};
	return spans;
}

static Span
span_before_truncating(Span span, const Grid *grid)
{
	return (Span){grid_ceiling(grid, span.first),
				  time_add(grid_ceiling(grid, time_add(span.last, 1)), -1)};
}

Spans *
spans_before_truncating(Spans *spans, const Grid *grid)
{
	for (Span *span = spans->items; span < spans->items + spans->count; span++)
		*span = span_before_truncating(*span, grid);
	return spans;
}

Spans *
spans_times_on_days(Spans *days)
{
	for (Span *span = days->items; span < days->items + days->count; span++)
		*span =
			(Span){time_of_day_start(span->first), time_add(time_of_day_start(span->last + 1), -1)};
	return days;
}

Spans *
spans_days_starting_in(Spans *times)
{
	for (Span *span = times->items; span < times->items + times->count; span++)
		*span = (Span){time_day(time_add(span->first, USECS_PER_DAY - 1)), time_day(span->last)};
	return times;
}

/* Adds those of the times in "stretch" that a shift sends into the target, piece by piece. */
static void
add_shifted_pieces(Spans *result, const Shift *shift, Span target, Span stretch)
{
	int64 time = Max(stretch.first, EARLIEST_TIME);
	int64 end = Min(stretch.last, LATEST_TIME);

	while (time <= end)
	{
		Span source = {SPAN_LOW, SPAN_HIGH};
		int64 offset;
		int64 last;

		if (!shift->piece(shift, time, &offset, &last))
			result->exact = false;
		else if (shift->truncation != NULL)
			source = span_before_truncating(
				target, &(Grid){.width = shift->truncation->width, .origin = -offset});
		else
			source = (Span){time_add(target.first, -offset), time_add(target.last, -offset)};

		last = Min(last, end);
		spans_add(result, Max(source.first, time), Min(source.last, last));
		time = last + 1;
	}
}

/*
 * Such a function goes backwards wherever its offset drops, so one span can
 * have several as its preimage.  Only the times near its two ends are in
 * doubt, which keeps the work small however long it is.
 */
Spans *
spans_before_shifting(Spans *spans, const Shift *shift)
{
	Spans *result = spans_empty();

	result->exact = spans->exact;
	for (const Span *span = spans->items; span < spans->items + spans->count; span++)
	{
		int64 start = time_add_months(span->first, -shift->months);
		int64 end = time_add_months(span->last, -shift->months);
		Span possible = {time_add(start, -MAX_ZONE_OFFSET), time_add(end, MAX_ZONE_OFFSET)};
		Span sure = {time_add(start, MAX_ZONE_OFFSET), time_add(end, -MAX_ZONE_OFFSET)};

		if (span->first > span->last)
			continue;
		if (sure.first > sure.last)
		{
			add_shifted_pieces(result, shift, *span, possible);
			continue;
		}
		add_shifted_pieces(result, shift, *span, (Span){possible.first, sure.first - 1});
		spans_add(result, sure.first, sure.last);
		add_shifted_pieces(result, shift, *span, (Span){sure.last + 1, possible.last});
	}
	return result;
}
