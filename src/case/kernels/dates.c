/*
 * dates.c
 *		Kernels for the functions of dates and timestamps.
 *
 * These functions raise only near the ends of their types.  So rows outside
 * the years 2 to 9999, the infinities among them, are deferred.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"

/* A report is taken to span no more years, and to have no more days, weeks or months. */
#define REPORT_YEARS 20
#define REPORT_PERIODS 200

static Step *
step_ordinary(Step *arg, Oid type)
{
	int64 unit = type == DATEOID ? 1 : USECS_PER_DAY;

	return step_within(arg, (date2j(2, 1, 1) - POSTGRES_EPOCH_JDATE) * unit,
					   (date2j(9999, 12, 31) - POSTGRES_EPOCH_JDATE) * unit);
}

Step *
build_date_add(const Call *call)
{
	Call days = {.program = call->program,
				 .nargs = 2,
				 .args = (Step *[]){step_ordinary(call->args[0], DATEOID), call->args[1]},
				 .detail = 32};

	return step_ordinary(
		call->detail > 0 ? build_integer_add(&days) : build_integer_subtract(&days), DATEOID);
}

Step *
build_date_difference(const Call *call)
{
	return build_integer_subtract(&(Call){.program = call->program,
										  .nargs = 2,
										  .args = (Step *[]){step_ordinary(call->args[0], DATEOID),
															 step_ordinary(call->args[1], DATEOID)},
										  .detail = 32});
}

Step *
build_date_cast(const Call *call)
{
	return step_call(call, step_ordinary(call->args[0], call->detail));
}

Step *
build_timestamp_difference(const Call *call)
{
	Call guarded = *call;

	guarded.args = (Step *[]){step_ordinary(call->args[0], TIMESTAMPOID),
							  step_ordinary(call->args[1], TIMESTAMPOID)};
	return step_call(&guarded, NULL);
}

/* Adding or subtracting a constant interval whose parts are each at most a century. */
Step *
build_interval_shift(const Call *call)
{
	const Const *constant = step_constant(call->args[1]);
	const Interval *interval = constant != NULL ? DatumGetIntervalP(constant->constvalue) : NULL;

	if (interval == NULL || llabs(interval->month) > 1200 || llabs(interval->day) > 36500 ||
		llabs(interval->time / USECS_PER_DAY) > 36500)
		return NULL;
	return build_date_cast(call);
}

/* Returns the unit if the function takes it, or else -1: the interpreter judges any other. */
static int
valid_unit(const Const *constant, Oid type, bool truncates)
{
	char *name;
	int unit;

	if (constant == NULL || !IsA(constant, Const) || constant->constisnull)
		return -1;
	name = TextDatumGetCString(constant->constvalue);
	for (char *c = name; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower((unsigned char) *c);
	if (DecodeUnits(0, name, &unit) != UNITS &&
		(truncates || DecodeSpecial(0, name, &unit) != UNITS))
		return -1;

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
		case DTK_DOW:
		case DTK_ISODOW:
		case DTK_DOY:
		case DTK_ISOYEAR:
			return truncates ? -1 : unit;
		default:
			return -1;
	}
}

Step *
build_date_trunc(const Call *call)
{
	if (valid_unit(step_constant(call->args[0]), call->detail, true) < 0)
		return NULL;
	return step_call(call, step_ordinary(call->args[1], call->detail));
}

/* Seconds and time zones aside, the fields of a date or timestamp within the ordinary years. */
static inline int
field_of(int64 value, Oid type, int unit)
{
	struct pg_tm tm = {0};
	fsec_t fsec;
	int zone;
	int weekday;

	if (type == DATEOID)
		j2date((int) value + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	else
		timestamp2tm(value, type == TIMESTAMPTZOID ? &zone : NULL, &tm, &fsec, NULL, NULL);

	switch (unit)
	{
		case DTK_YEAR:
			return tm.tm_year;
		case DTK_QUARTER:
			return (tm.tm_mon + 2) / 3;
		case DTK_MONTH:
			return tm.tm_mon;
		case DTK_WEEK:
			return date2isoweek(tm.tm_year, tm.tm_mon, tm.tm_mday);
		case DTK_DAY:
			return tm.tm_mday;
		case DTK_HOUR:
			return tm.tm_hour;
		case DTK_MINUTE:
			return tm.tm_min;
		case DTK_DOY:
			return date2j(tm.tm_year, tm.tm_mon, tm.tm_mday) - date2j(tm.tm_year, 1, 0);
		case DTK_ISOYEAR:
			return date2isoyear(tm.tm_year, tm.tm_mon, tm.tm_mday);
		default:
			weekday = j2day(date2j(tm.tm_year, tm.tm_mon, tm.tm_mday));
			return unit == DTK_ISODOW && weekday == 0 ? 7 : weekday;
	}
}

/* The detail is the unit in its upper half, and the type in its lower. */
static void
field_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	foreach_row(row, *rows)
	{
		step->values[row] =
			field_of(vector_at(arg, row), (Oid) step->key.detail, (int) (step->key.detail >> 32));
	}
}

/* extract gives a numeric, and date_part a float8. */
Step *
build_date_field(const Call *call)
{
	int unit = valid_unit(step_constant(call->args[0]), call->detail, false);
	Call cast = {.program = call->program, .nargs = 1};
	Step *arg;
	Step *field;

	if (unit < 0)
		return NULL;
	arg = step_ordinary(call->args[1], call->detail);
	field = step_make(call->program, &(StepKey){.kernel = field_kernel,
												STEP_ARGS(arg),
												.detail = (int64) unit << 32 | call->detail});
	cast.args = &field;
	if (get_func_rettype(call->function) == NUMERICOID)
		return build_numeric_from_integer(&cast);
	cast.detail = FLOAT_FROM_INTEGER;
	return build_float_operation(&cast);
}

static double
count_field_values(int unit)
{
	switch (unit)
	{
		case DTK_QUARTER:
			return 4;
		case DTK_DOW:
		case DTK_ISODOW:
			return 7;
		case DTK_MONTH:
			return MONTHS_PER_YEAR;
		case DTK_YEAR:
		case DTK_ISOYEAR:
			return REPORT_YEARS;
		case DTK_HOUR:
			return HOURS_PER_DAY;
		case DTK_DAY:
			return 31;
		default:
			return unit >= 0 ? REPORT_PERIODS : INFINITY;
	}
}

double
date_function_periods(const FuncExpr *expr)
{
	const FunctionKernel *kernel = function_kernel(expr->funcid);

	if (kernel == NULL)
		return INFINITY;
	if (kernel->build == build_date_field)
		return count_field_values(valid_unit(linitial(expr->args), kernel->detail, false));
	if (kernel->build == build_date_trunc)
		return valid_unit(linitial(expr->args), DATEOID, true) >= 0 ? REPORT_PERIODS : INFINITY;
	return kernel->build == build_date_cast ? REPORT_PERIODS : INFINITY;
}
