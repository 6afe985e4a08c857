/*
 * extract.c
 *		Rules for extract and date_part.
 *
 *		extract(year FROM t) = 2024		t >= '2024-01-01' AND t < '2025-01-01'
 *
 * Years, longer units and the epoch only grow.  The other fields come round
 * again, so they have an answer only where the input is known to be limited,
 * as it is beside a year.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/float.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "common/compat.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"
#include "preimage/zone_order.h"

/* No field but the epoch comes near this. */
#define FIELD_LIMIT 1e8

/* The most steps through the calendar, and spans found, for a periodic field. */
#define MAX_PERIOD_STEPS 4000
#define MAX_PERIOD_SPANS 128

/* Around the year 294247 the epoch loses digits and steps back, so no bound may lie there. */
#define EPOCH_LIMIT 9.2e12

static Datum
number_output(Oid type, int64 value)
{
	return type == FLOAT8OID ? Float8GetDatum((float8) value) : decimal_from_integer(value);
}

int64
first_integer_beyond(PreimageRequest *request, PreimageCut cut)
{
	double near;

	if (!preimage_has_value(cut))
		return cut.side == PREIMAGE_FIRST ? -(int64) FIELD_LIMIT : (int64) FIELD_LIMIT;
	near = rint(order_approximate(order_of_type(request->output_type), cut.value));
	if (!(fabs(near) < FIELD_LIMIT))
		return near < 0 ? -(int64) FIELD_LIMIT : (int64) FIELD_LIMIT;
	return (int64) near +
		   !preimage_is_beyond(request, number_output(request->output_type, (int64) near), cut);
}

/* The whole numbers among the outputs. */
static Spans *
wanted_integers(PreimageRequest *request)
{
	Spans *numbers = spans_empty();

	for (int i = 0; i < request->noutputs; i++)
		spans_add(numbers, first_integer_beyond(request, request->outputs[i].from),
				  first_integer_beyond(request, request->outputs[i].to) - 1);
	return numbers;
}

/* The first day on which the field is this number or more.  Only decades have a number 0. */
static int64
first_day_numbered(int field, int64 number)
{
	int64 years = years_in_field(field);
	int64 year = field == DTK_DECADE ? number * years : (number - (number > 0)) * years + 1;
	int64 day = month_start_day(year * MONTHS_PER_YEAR);

	if (field != DTK_ISOYEAR || day == SPAN_LOW || day == SPAN_HIGH)
		return day;
	return isoweek2j((int) year, 1) - POSTGRES_EPOCH_JDATE;
}

/* An infinite input gives the same infinity, for every field that only grows. */
static void
add_infinities(PreimageRequest *request)
{
	const ValueOrder *input = order_of_type(request->input_type);
	const ValueOrder *output = order_of_type(request->output_type);

	if (preimage_is_wanted(request, order_nonfinite(output, -get_float8_infinity())))
		request->add(request, preimage_first(), preimage_after(order_value(input, input->min)));
	if (preimage_is_wanted(request, order_nonfinite(output, get_float8_infinity())))
		request->add(request, preimage_before(order_value(input, input->max)), preimage_last());
}

static PreimageAnswer
years_preimage(PreimageRequest *request, int field)
{
	const Spans *numbers = wanted_integers(request);
	Spans *days = spans_empty();
	Zone zone = zone_of_session();
	Grid grid;

	grid_of_unit(field == DTK_ISOYEAR ? DTK_WEEK : DTK_YEAR, &grid);
	zone_claim_cells(request, &zone, &grid);
	for (const Span *span = numbers->items; span < numbers->items + numbers->count; span++)
	{
		int64 end = first_day_numbered(field, span->last + 1);

		if (end != SPAN_LOW)
			spans_add(days, first_day_numbered(field, span->first),
					  end == SPAN_HIGH ? end : end - 1);
	}
	add_infinities(request);
	if (request->input_type == DATEOID)
		return spans_answer(request, days);
	return spans_answer_local(request, spans_times_on_days(days), zone);
}

static Datum
call_epoch(const Monotonic *self, Datum input, bool *fails)
{
	int64 time = order_ordinal(self->input, input);
	int64 offset = UNIX_EPOCH_OFFSET * USECS_PER_SEC;

	if (time == self->input->min || time == self->input->max)
		return order_nonfinite(self->output, (double) time * get_float8_infinity());
	if (self->input->kind == ORDER_DATE)
		return number_output(self->output->type, time * SECS_PER_DAY + UNIX_EPOCH_OFFSET);

	time = Min(time, PG_INT64_MAX - offset) + offset;
	if (self->output->type == FLOAT8OID)
		return Float8GetDatum((double) time / USECS_PER_SEC);
	return NumericGetDatum(int64_div_fast_to_numeric(time, MAX_TIMESTAMP_PRECISION));
}

static double
invert_epoch(const Monotonic *self, double epoch)
{
	epoch -= UNIX_EPOCH_OFFSET;
	return self->input->kind == ORDER_DATE ? epoch / SECS_PER_DAY : epoch * USECS_PER_SEC;
}

static bool
is_past_epoch_limit(const PreimageRequest *request, PreimageCut cut)
{
	double epoch = preimage_has_value(cut)
					   ? order_approximate(order_of_type(request->output_type), cut.value)
					   : 0;

	return epoch > EPOCH_LIMIT && isfinite(epoch);
}

/* A numeric steps back by some microseconds where those since 1970 no longer fit an int64. */
static void
claim_epoch_order(PreimageRequest *request)
{
	Timestamp step = PG_INT64_MAX - UNIX_EPOCH_OFFSET * USECS_PER_SEC;

	request->order = PREIMAGE_NEVER_DECREASES;
	if (request->wants_order && request->input_type != DATEOID &&
		request->output_type == NUMERICOID)
	{
		request->notes->doubtful_from = step - USECS_PER_SEC;
		request->notes->doubtful_to = step + USECS_PER_SEC;
	}
}

static PreimageAnswer
epoch_preimage(PreimageRequest *request)
{
	claim_epoch_order(request);
	for (int i = 0; i < request->noutputs; i++)
	{
		if (is_past_epoch_limit(request, request->outputs[i].from) ||
			is_past_epoch_limit(request, request->outputs[i].to))
			return PREIMAGE_DECLINED;
	}
	return monotonic_preimage(request, (Monotonic){.call = call_epoch, .inverse = invert_epoch});
}

static int
periodic_field(int field, int64 local_time)
{
	int64 date = time_day(local_time);
	struct pg_tm tm = {.tm_hour = (int) ((local_time - time_of_day_start(date)) / USECS_PER_HOUR)};

	j2date((int) date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	return calendar_field(&tm, field);
}

static bool
spans_contain(const Spans *spans, int64 value)
{
	for (int i = 0; i < spans->count; i++)
	{
		if (spans->items[i].first <= value && value <= spans->items[i].last)
			return true;
	}
	return false;
}

/* The local times that a known interval of the input can have.  False if it is unlimited. */
static bool
known_local_times(const PreimageRequest *request, PreimageInterval known, Span *times)
{
	order_ordinals(order_of_type(request->input_type), known, &times->first, &times->last);
	if (request->input_type == DATEOID)
		*times = (Span){time_of_day_start(times->first), time_of_day_start(times->last)};
	else if (request->input_type == TIMESTAMPTZOID)
		*times = (Span){time_add(times->first, -MAX_ZONE_OFFSET),
						time_add(times->last, MAX_ZONE_OFFSET)};
	return IS_VALID_TIMESTAMP(times->first) && IS_VALID_TIMESTAMP(times->last);
}

static PreimageAnswer
periodic_preimage(PreimageRequest *request, int field, const Grid *grid)
{
	const Spans *numbers = NULL;
	Spans *times = spans_empty();
	int steps = 0;

	if (wants_everything(request))
		return spans_answer_finite(request);

	for (int i = 0; i < request->nknown; i++)
	{
		Span known;

		if (!known_local_times(request, request->known[i], &known))
			return PREIMAGE_DECLINED;
		if (numbers == NULL)
			numbers = wanted_integers(request);

		for (int64 time = known.first, next; time <= known.last; time = next)
		{
			if (++steps > MAX_PERIOD_STEPS || times->count > MAX_PERIOD_SPANS)
				return PREIMAGE_DECLINED;
			next = grid_ceiling(grid, time + 1);
			if (spans_contain(numbers, periodic_field(field, time)))
				spans_add(times, time, next - 1);
		}
	}
	return spans_answer_local(request, times, zone_of_session());
}

static Datum
extract_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int field = unit_code(request->args[0], true);
	Grid grid;

	if (years_in_field(field) > 0)
		PG_RETURN_PREIMAGE(years_preimage(request, field));
	if (field == DTK_EPOCH)
		PG_RETURN_PREIMAGE(epoch_preimage(request));

	/* A date has no hour: asking for it is an error. */
	if (!grid_of_periodic_field(field, &grid) ||
		(field == DTK_HOUR && request->input_type == DATEOID))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	PG_RETURN_PREIMAGE(periodic_preimage(request, field, &grid));
}

static int
field_flags(List *args, int argument)
{
	const Const *name = constant_argument(args, 0);
	int field;
	Grid grid;

	if (name == NULL)
		return RULE_RISES | RULE_READS_KNOWN | RULE_GIVES_NULL;
	field = unit_code(name->constvalue, true);
	if (years_in_field(field) > 0 || field == DTK_EPOCH)
		return RULE_RISES;

	/* The other fields of an infinity are NULL. */
	return RULE_GIVES_NULL |
		   (grid_of_periodic_field(field, &grid) ? RULE_PERIODIC | RULE_READS_KNOWN : RULE_NO_HULL);
}

/* Of a timestamptz, only the epoch is the same in every zone. */
static int
zoned_field_flags(List *args, int argument)
{
	const Const *name = constant_argument(args, 0);

	if (name != NULL && unit_code(name->constvalue, true) == DTK_EPOCH)
		return RULE_RISES;
	return field_flags(args, argument) | RULE_FOLLOWS_SETTINGS;
}

/* The planner inlines date_part on a date as date_part on a timestamp. */
const PreimageRule extract_rules[] = {
	RULE(F_EXTRACT_TEXT_DATE, extract_rule, 1, 0, .call_flags = field_flags),
	RULE(F_EXTRACT_TEXT_TIMESTAMP, extract_rule, 1, 0, .call_flags = field_flags),
	RULE(F_EXTRACT_TEXT_TIMESTAMPTZ, extract_rule, 1, 0, .call_flags = zoned_field_flags),
	RULE(F_DATE_PART_TEXT_TIMESTAMP, extract_rule, 1, 0, .call_flags = field_flags),
	RULE(F_DATE_PART_TEXT_TIMESTAMPTZ, extract_rule, 1, 0, .call_flags = zoned_field_flags),
	{0},
};
