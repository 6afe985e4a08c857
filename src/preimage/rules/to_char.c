/*
 * to_char.c
 *		The rule for equality on to_char of a timestamp.
 *
 *		to_char(t, 'YYYY-MM') = '2023-01'	t is in January 2023, or in January 2023 BC
 *
 * The format must have the year and each field below it down to some unit, in
 * any order.  The string is read far more strictly than by to_date(), which
 * accepts '2023-1' although to_char() never prints that.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "compat.h"
#include "preimage/rules/rules.h"
#include "preimage/rules/zone.h"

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

/* Each item is a Field, or FIELD_COUNT plus a byte that is printed as it is. */
typedef struct Format
{
	List *items;
	int length; /* of the output, with a year of four digits */
	Field finest;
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

	*format = (Format){0};
	while (*pattern != '\0')
	{
		Field field = quoted ? FIELD_COUNT : field_at(pattern);

		if (field != FIELD_COUNT && !(seen & (1 << field)))
		{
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
		PreimageInterval output = request->outputs[i];
		int values[FIELD_COUNT] = {[FIELD_MONTH] = 1, [FIELD_DAY] = 1};

		if (output.from.side != PREIMAGE_BEFORE || output.to.side != PREIMAGE_AFTER ||
			request->compare_outputs(request, output.from.value, output.to.value) != 0)
			PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
		if (!parse_output(&format, TextDatumGetCString(output.from.value), values))
			continue;
		add_period(times, format.finest, 1 - values[FIELD_YEAR], values);
		add_period(times, format.finest, values[FIELD_YEAR], values);
	}
	PG_RETURN_PREIMAGE(spans_answer_local(request, times, zone_of_session()));
}

static int
format_flags(List *args, int argument)
{
	const Const *pattern = constant_argument(args, 1);
	Format format;

	return pattern == NULL || parse_format(TextDatumGetCString(pattern->constvalue), &format)
			   ? 0
			   : RULE_NO_HULL;
}

/* An infinity is printed as NULL. */
const PreimageRule to_char_rules[] = {
	RULE(F_TO_CHAR_TIMESTAMP_TEXT, to_char_rule, 0, RULE_DROPS_ERA | RULE_GIVES_NULL,
		 .call_flags = format_flags),
	RULE(F_TO_CHAR_TIMESTAMPTZ_TEXT, to_char_rule, 0,
		 RULE_DROPS_ERA | RULE_GIVES_NULL | RULE_FOLLOWS_SETTINGS, .call_flags = format_flags),
	{0},
};
