/*
 * to_char.c
 *		Rules for printing a date or a timestamp, by to_char or by a cast to text.
 *
 *		to_char(t, 'YYYY-MM') = '2023-01'	t is in January 2023, or in January 2023 BC
 *		to_char(t, 'YYYYMM')::int = 202301	the same
 *		t::text LIKE '2023-01%'				t is in January 2023, before the year 1
 *											or after 9999, and the test stays
 *
 * The format must have the year and each field below it down to some unit.  A
 * single string is read far more strictly than by to_date(), which accepts
 * '2023-1' although to_char() never prints that.
 *
 * Any other set of strings needs the fields in descending order.  From the year
 * 1 to 9999 the strings then have one shape, and differ only in their digits,
 * so every collation orders them by time.  The other years are left to the test.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "common/compat.h"
#include "preimage/rules/clock_search.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"

typedef enum Field
{
	FIELD_YEAR,
	FIELD_MONTH,
	FIELD_DAY,
	FIELD_HOUR,
	FIELD_MINUTE,
	FIELD_SECOND,
	FIELD_COUNT
} Field;

static const struct
{
	const char *upper;
	const char *lower;
	int unit;
	int min;
	int max;
} fields[FIELD_COUNT] = {
	{"YYYY", "yyyy", DTK_YEAR, 1, 999999}, {"MM", "mm", DTK_MONTH, 1, MONTHS_PER_YEAR},
	{"DD", "dd", DTK_DAY, 1, 31},		   {"HH24", "hh24", DTK_HOUR, 0, HOURS_PER_DAY - 1},
	{"MI", "mi", DTK_MINUTE, 0, 59},	   {"SS", "ss", DTK_SECOND, 0, 59},
};

/* A year is padded to four digits and may have six.  Every other field has two. */
#define MIN_YEAR_DIGITS 4
#define MAX_YEAR_DIGITS 6
#define FIELD_DIGITS 2

#define SEPARATORS " -/.:_,"

/* How the output functions start, under DateStyle ISO. */
#define ISO_DATE "YYYY-MM-DD"
#define ISO_TIMESTAMP "YYYY-MM-DD HH24:MI:SS"

/* Each item is a Field, or FIELD_COUNT plus a byte that is printed as it is. */
typedef struct Format
{
	List *items;
	int length; /* of the output, with a year of four digits */
	Field finest;
	bool descends; /* from the year to the finest field */
} Format;

static Field
field_at(const char *pattern)
{
	Field field = FIELD_YEAR;

	while (field < FIELD_COUNT &&
		   strncmp(pattern, fields[field].upper, strlen(fields[field].upper)) != 0 &&
		   strncmp(pattern, fields[field].lower, strlen(fields[field].lower)) != 0)
		field++;
	return field;
}

static bool
parse_format(const char *pattern, Format *format)
{
	bool quoted = false;
	int seen = 0;

	*format = (Format){.descends = true};
	while (*pattern != '\0')
	{
		Field field = quoted ? FIELD_COUNT : field_at(pattern);

		if (field != FIELD_COUNT && !(seen & (1 << field)))
		{
			format->descends &= seen == (1 << field) - 1;
			seen |= 1 << field;
			format->items = lappend_int(format->items, field);
			format->length += field == FIELD_YEAR ? MIN_YEAR_DIGITS : FIELD_DIGITS;
			format->finest = Max(format->finest, field);
			pattern += strlen(fields[field].upper);
		}
		else if (*pattern == '"')
		{
			quoted = !quoted;
			pattern++;
		}
		else if (quoted ? *pattern != '\\' : strchr(SEPARATORS, *pattern) != NULL)
		{
			format->items = lappend_int(format->items, FIELD_COUNT + (unsigned char) *pattern++);
			format->length++;
		}
		else
			return false;
	}
	return seen == (2 << format->finest) - 1;
}

/* Reads the fields of a string.  Returns false if the format could not have printed it. */
static bool
parse_output(const Format *format, const char *string, int values[FIELD_COUNT])
{
	int year_digits = MIN_YEAR_DIGITS + (int) strlen(string) - format->length;
	ListCell *cell;

	if (year_digits < MIN_YEAR_DIGITS || year_digits > MAX_YEAR_DIGITS)
		return false;
	foreach(cell, format->items)
	{
		int item = lfirst_int(cell);
		int digits = item == FIELD_YEAR ? year_digits : FIELD_DIGITS;

		if (item >= FIELD_COUNT)
		{
			if ((unsigned char) *string++ != item - FIELD_COUNT)
				return false;
			continue;
		}
		if (digits > MIN_YEAR_DIGITS && *string == '0')
			return false;
		for (values[item] = 0; digits > 0; digits--, string++)
		{
			if (*string < '0' || *string > '9')
				return false;
			values[item] = values[item] * 10 + (*string - '0');
		}
		if (values[item] < fields[item].min || values[item] > fields[item].max)
			return false;
	}
	return true;
}

/* Adds the period that has these fields, in a year that counts 1 BC as 0. */
static void
add_period(Spans *times, Field finest, int year, const int values[FIELD_COUNT])
{
	int64 month = (int64) year * MONTHS_PER_YEAR + values[FIELD_MONTH] - 1;
	int64 day = month_start_day(month);
	int64 next_month = month + (finest == FIELD_YEAR ? MONTHS_PER_YEAR : 1);
	int64 start;
	Grid grid;

	if (finest <= FIELD_MONTH)
	{
		spans_add(times, time_of_day_start(day),
				  time_add(time_of_day_start(month_start_day(next_month)), -1));
		return;
	}
	if (day == SPAN_LOW || values[FIELD_DAY] > day_tab[isleap(year)][values[FIELD_MONTH] - 1])
		return;
	start = time_add(time_of_day_start(day + values[FIELD_DAY] - 1),
					 values[FIELD_HOUR] * USECS_PER_HOUR + values[FIELD_MINUTE] * USECS_PER_MINUTE +
						 values[FIELD_SECOND] * USECS_PER_SEC);
	grid_of_unit(fields[finest].unit, &grid);
	spans_add(times, start, time_add(start, grid.width - 1));
}

/* Adds the times that are printed as this string. */
static void
add_periods(Spans *times, const Format *format, const char *string)
{
	int values[FIELD_COUNT] = {[FIELD_MONTH] = 1, [FIELD_DAY] = 1};

	if (!parse_output(format, string, values))
		return;
	add_period(times, format->finest, 1 - values[FIELD_YEAR], values);
	add_period(times, format->finest, values[FIELD_YEAR], values);
}

static char *
print_fields(const Format *format, const struct pg_tm *tm)
{
	int values[FIELD_COUNT] = {tm->tm_year, tm->tm_mon, tm->tm_mday,
							   tm->tm_hour, tm->tm_min, tm->tm_sec};
	char *string = palloc0(format->length + 1);
	char *end = string;
	ListCell *cell;

	foreach(cell, format->items)
	{
		int item = lfirst_int(cell);

		if (item >= FIELD_COUNT)
			*end++ = (char) (item - FIELD_COUNT);
		else
			end = pg_ultostr_zeropad(end, values[item],
									 item == FIELD_YEAR ? MIN_YEAR_DIGITS : FIELD_DIGITS);
	}
	return string;
}

static Datum
call_as_text(const struct pg_tm *tm, const void *format)
{
	return CStringGetTextDatum(print_fields(format, tm));
}

/* Adds the times of the years 1 to 9999 that give these outputs. */
static void
add_ordered(PreimageRequest *request, Spans *times, PreimageInterval outputs, const Format *format,
			ClockFunction function)
{
	Span span;

	function.reads_time = format->finest > FIELD_DAY;
	span = clock_search(request, outputs, &function);
	spans_add(times, span.first, span.last);
	times->exact = false;
}

/* Answers with the times, and unless they are exact with all the years that were not searched. */
static PreimageAnswer
answer_times(PreimageRequest *request, Spans *times)
{
	if (!times->exact)
	{
		spans_add(times, SPAN_LOW, four_digit_years().first - 1);
		spans_add(times, four_digit_years().last + 1, SPAN_HIGH);
	}
	return spans_answer_local(request, times, zone_of_session());
}

static Datum
to_char_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Spans *times = spans_empty();
	Format format;

	if (!parse_format(TextDatumGetCString(request->args[1]), &format))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	if (wants_everything(request))
		PG_RETURN_PREIMAGE(spans_answer_finite(request));

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageInterval outputs = request->outputs[i];

		if (is_one_output(request, outputs))
			add_periods(times, &format, TextDatumGetCString(outputs.from.value));
		else if (format.descends)
			add_ordered(request, times, outputs, &format,
						(ClockFunction){.call = call_as_text, .arg = &format});
		else
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	}
	PG_RETURN_PREIMAGE(answer_times(request, times));
}

static int
format_flags(List *args, int argument)
{
	const Const *pattern = constant_argument(args, 1);
	Format format;

	if (pattern == NULL)
		return RULE_SCATTERS;
	if (!parse_format(TextDatumGetCString(pattern->constvalue), &format))
		return RULE_NO_HULL;
	return format.descends ? RULE_RISES | RULE_ANY_COLLATION : RULE_SCATTERS;
}

typedef struct DateKey
{
	Format format;
	const ValueOrder *order;
} DateKey;

/* The cast fails for a number that is too large, so any output will do that keeps the order. */
static Datum
call_as_number(const struct pg_tm *tm, const void *arg)
{
	const DateKey *key = arg;
	double number = strtod(print_fields(&key->format, tm), NULL);

	return order_value(key->order, order_ordinal_near(key->order, number));
}

static Datum
number_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	DateKey key = {.order = order_of_type(request->output_type)};
	Spans *times = spans_empty();

	parse_format(TextDatumGetCString(request->args[1]), &key.format);
	if (wants_everything(request))
		PG_RETURN_PREIMAGE(spans_answer_finite(request));

	for (int i = 0; i < request->noutputs; i++)
	{
		int64 first;
		int64 last;

		order_ordinals(key.order, request->outputs[i], &first, &last);
		if (first == last)
			add_periods(times, &key.format,
						psprintf("%0*lld", key.format.length, (long long) first));
		else
			add_ordered(request, times, request->outputs[i], &key.format,
						(ClockFunction){.call = call_as_number, .arg = &key});
	}
	PG_RETURN_PREIMAGE(answer_times(request, times));
}

bool
date_key_rule(const FuncExpr *call, PreimageRule *rule)
{
	const PreimageRule *printing = builtin_rule(call->funcid);
	const Const *pattern;
	Format format;

	if (printing == NULL || printing->support != to_char_rule)
		return false;

	/* Nothing but the digits of the fields. */
	pattern = constant_argument(call->args, 1);
	if (pattern == NULL || !parse_format(TextDatumGetCString(pattern->constvalue), &format) ||
		!format.descends || list_length(format.items) != (int) format.finest + 1)
		return false;

	*rule = (PreimageRule){
		.function = call->funcid, .support = number_rule, .flags = printing->flags | RULE_RISES};
	return true;
}

static void
add_printed_infinities(PreimageRequest *request)
{
	const ValueOrder *input = order_of_type(request->input_type);

	if (preimage_is_wanted(request, CStringGetTextDatum(EARLY)))
		request->add(request, preimage_first(), preimage_after(order_value(input, input->min)));
	if (preimage_is_wanted(request, CStringGetTextDatum(LATE)))
		request->add(request, preimage_before(order_value(input, input->max)), preimage_last());
}

/* A timestamp's text can go on after the format's, with a fraction and a zone. */
static PreimageCut
before_start_of(PreimageCut cut, int length)
{
	const text *value = preimage_has_value(cut) ? DatumGetTextPP(cut.value) : NULL;

	if (value == NULL || (int) VARSIZE_ANY_EXHDR(value) < length)
		return cut;
	return preimage_before(PointerGetDatum(cstring_to_text_with_len(VARDATA_ANY(value), length)));
}

static Datum
output_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	bool is_date = request->input_type == DATEOID;
	Spans *times = spans_empty();
	Format format;

	if (wants_everything(request))
	{
		request->add(request, preimage_first(), preimage_last());
		PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
	}
	if (DateStyle != USE_ISO_DATES)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	parse_format(is_date ? ISO_DATE : ISO_TIMESTAMP, &format);
	add_printed_infinities(request);
	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageInterval outputs = request->outputs[i];

		if (is_one_output(request, outputs))
		{
			char *string = TextDatumGetCString(outputs.from.value);

			times->exact &= strspn(string, "0123456789") <= MIN_YEAR_DIGITS;
			add_periods(times, &format, pnstrdup(string, format.length));
			continue;
		}
		if (!is_date)
			outputs.from = before_start_of(outputs.from, format.length);
		add_ordered(request, times, outputs, &format,
					(ClockFunction){.call = call_as_text, .arg = &format});
	}
	answer_times(request, times);
	PG_RETURN_PREIMAGE(request->noutputs > 0 ? PREIMAGE_OUTER : PREIMAGE_EXACT);
}

static int
date_style_flags(List *args, int argument)
{
	return DateStyle == USE_ISO_DATES ? 0 : RULE_NO_HULL;
}

#define OUTPUT_RULE(oid, flags) \
	RULE(oid, output_rule, 0, RULE_DROPS_ERA | RULE_RISES | RULE_FOLLOWS_SETTINGS | (flags), \
		 .call_flags = date_style_flags)

/* to_char prints an infinity as NULL.  A cast to text is listed as the type's output function. */
const PreimageRule to_char_rules[] = {
	RULE(F_TO_CHAR_TIMESTAMP_TEXT, to_char_rule, 0, RULE_DROPS_ERA | RULE_GIVES_NULL,
		 .call_flags = format_flags),
	RULE(F_TO_CHAR_TIMESTAMPTZ_TEXT, to_char_rule, 0,
		 RULE_DROPS_ERA | RULE_GIVES_NULL | RULE_FOLLOWS_SETTINGS, .call_flags = format_flags),
	OUTPUT_RULE(F_DATE_OUT, RULE_ANY_COLLATION),
	OUTPUT_RULE(F_TIMESTAMP_OUT, 0),
	OUTPUT_RULE(F_TIMESTAMPTZ_OUT, 0),
	{0},
};
