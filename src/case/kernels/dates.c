/*
 * dates.c
 *		Kernels for the parts of dates and timestamps: date_trunc, extract and to_char.
 *
 * Each is a function of the local time, which is computed once however many
 * parts a query takes.  It lies in the years that step_ordinary() lets through.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"
#include "case/kernels/leaves.h"
#include "case/vector/float_word.h"
#include "common/calendar.h"

/* Returns the unit if the function takes it, or else -1: the interpreter judges any other. */
static int
valid_unit(const Const *constant, Oid type, bool truncates)
{
	int unit;

	if (constant == NULL || !IsA(constant, Const) || constant->constisnull)
		return -1;
	unit = unit_code(constant->constvalue, !truncates);

	switch (unit)
	{
		case DTK_YEAR:
		case DTK_QUARTER:
		case DTK_MONTH:
		case DTK_WEEK:
		case DTK_DAY:
			return unit;
		case DTK_HOUR:
		case DTK_MINUTE:
			return type != DATEOID ? unit : -1;
		case DTK_SECOND:
			return truncates && type != DATEOID ? unit : -1;
		case DTK_EPOCH:
		case DTK_DOW:
		case DTK_ISODOW:
		case DTK_DOY:
		case DTK_ISOYEAR:
			return truncates ? -1 : unit;
		default:
			return -1;
	}
}

/* The second argument is the origin of the grid, and the detail its width. */
static void
grid_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int64 origin = step->key.args[1]->scalar_value;
	int64 width = step->key.detail;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		values[row] = floor_quotient(vector_at(arg, row) - origin, width) * width + origin;
	}
}

/* From a date to the first day of its month, quarter or year.  The detail is the months in one. */
static void
first_day_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int months = (int) step->key.detail;
	int64 last_date = PG_INT64_MIN;
	int64 first_day = 0;

	foreach_row(row, *rows)
	{
		if (vector_at(arg, row) != last_date)
		{
			int year;
			int month;
			int day;

			last_date = vector_at(arg, row);
			j2date((int) last_date + POSTGRES_EPOCH_JDATE, &year, &month, &day);
			first_day = date2j(year, month - (month - 1) % months, 1) - POSTGRES_EPOCH_JDATE;
		}
		step->values[row] = first_day;
	}
}

static Step *
step_truncated(Step *local_time, int unit)
{
	Program *program = local_time->program;
	Grid grid;
	Step *arg;

	grid_of_unit(unit, &grid);
	arg = grid.in_months ? step_day(local_time) : step_integer(program, grid.origin);
	if (grid.in_months)
		return step_midnight(step_make(
			program, &(StepKey){.kernel = first_day_kernel, STEP_ARGS(arg), .detail = grid.width}));
	return step_make(
		program,
		&(StepKey){.kernel = grid_kernel, STEP_ARGS(local_time, arg), .detail = grid.width});
}

/* A third argument names the zone. */
Step *
build_date_trunc(const Call *call)
{
	int unit = valid_unit(step_constant(call->args[0]), call->detail, true);
	Step *time;
	Step *zone;
	Step *local;

	if (unit < 0)
		return NULL;
	time = step_ordinary(call->args[1], call->detail);
	if (call->detail == TIMESTAMPOID)
		return step_truncated(time, unit);

	zone = call->nargs > 2 ? step_named_zone(call->args[2]) : step_session_zone(call->program);
	if (zone == NULL)
		return NULL;
	local = step_local_time(time, zone);

	/* Below a day the server keeps the row's offset, and otherwise finds that of the result. */
	if (unit == DTK_HOUR || unit == DTK_MINUTE || unit == DTK_SECOND)
		return step_with_step(build_integer_add, step_truncated(local, unit),
							  step_with_step(build_integer_subtract, time, local));
	return step_instant(step_truncated(local, unit), zone);
}

/* Takes a date.  The detail is the field. */
static void
field_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int64 last_date = PG_INT64_MIN;
	int field = 0;

	foreach_row(row, *rows)
	{
		if (vector_at(arg, row) != last_date)
		{
			struct pg_tm tm = {0};

			last_date = vector_at(arg, row);
			j2date((int) last_date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
			field = calendar_field(&tm, (int) step->key.detail);
		}
		step->values[row] = field;
	}
}

static Step *
step_field(Step *arg, Oid type, int unit)
{
	Step *time = type == DATEOID ? step_ordinary(arg, type) : step_wall_clock(arg, type);

	if (unit == DTK_HOUR)
		return step_with_integer(build_integer_divide, step_time_of_day(time), USECS_PER_HOUR);
	if (unit == DTK_MINUTE)
		return step_with_integer(
			build_integer_modulo,
			step_with_integer(build_integer_divide, step_time_of_day(time), USECS_PER_MINUTE),
			MINS_PER_HOUR);
	if (type != DATEOID)
		time = step_day(time);
	return step_make(arg->program,
					 &(StepKey){.kernel = field_kernel, STEP_ARGS(time), .detail = unit});
}

/* The seconds since 1970 of a date, and the microseconds of a timestamp. */
static Step *
step_epoch(Step *arg, Oid type)
{
	/* Some 2,900 years from 1970, the server starts to divide in another way. */
	int64 limit = PG_INT64_MAX / 100;
	int64 days = POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE;

	arg = step_ordinary(arg, type);
	if (type == DATEOID)
		return step_with_integer(build_integer_multiply,
								 step_with_integer(build_integer_add, arg, days), SECS_PER_DAY);
	return step_within(step_with_integer(build_integer_add, arg, days * USECS_PER_DAY), -limit,
					   limit);
}

/* extract gives a numeric, and date_part a float8. */
Step *
build_date_field(const Call *call)
{
	int unit = valid_unit(step_constant(call->args[0]), call->detail, false);
	bool in_microseconds = unit == DTK_EPOCH && call->detail != DATEOID;
	Step *field;

	if (unit < 0)
		return NULL;
	field = unit == DTK_EPOCH ? step_epoch(call->args[1], call->detail)
							  : step_field(call->args[1], call->detail, unit);

	if (get_func_rettype(call->function) == NUMERICOID)
		return build_numeric_from_integer(
			&(Call){.program = call->program, STEP_ARGS(field), .detail = in_microseconds ? 6 : 0});
	field = build_float_operation(
		&(Call){.program = call->program, STEP_ARGS(field), .detail = FLOAT_FROM_INTEGER});
	if (!in_microseconds)
		return field;
	return build_float_operation(
		&(Call){.program = call->program,
				.nargs = 2,
				.args = (Step *[]){field, step_integer(call->program, word_from_float(1e6, false))},
				.detail = FLOAT_DIVIDE});
}

/* Could the format, in lower case, have a pattern that contains one of these? */
static bool
mentions(const char *format, const char *const *parts)
{
	for (; *parts != NULL; parts++)
		if (strstr(format, *parts) != NULL)
			return true;
	return false;
}

#define MENTIONS(format, ...) mentions(format, (const char *const[]){__VA_ARGS__, NULL})

/*
 * The server formats the time, truncated to the finest unit that the format
 * may show, so that its answers recur.  Only a translated name can raise.
 */
Step *
build_to_char(const Call *call)
{
	const Const *constant = step_constant(call->args[1]);
	Call local = *call;
	const char *format;
	Step *time;

	if (constant == NULL)
		return NULL;
	format = TextDatumGetCString(constant->constvalue);
	format = asc_tolower(format, strlen(format));
	if (MENTIONS(format, "tm"))
		return NULL;
	if (MENTIONS(format, "tz", "of", "ms", "us", "ff"))
		return step_call(call, step_ordinary(call->args[0], call->detail));

	time = step_truncated(step_wall_clock(call->args[0], call->detail),
						  MENTIONS(format, "ss")							 ? DTK_SECOND
						  : MENTIONS(format, "mi")							 ? DTK_MINUTE
						  : MENTIONS(format, "hh", "am", "pm", "a.m", "p.m") ? DTK_HOUR
																			 : DTK_DAY);
	local.function = F_TO_CHAR_TIMESTAMP_TEXT;
	local.args = (Step *[]){time, call->args[1]};
	return step_call(&local, NULL);
}
