/*
 * dates.c
 *		Kernels for the functions of dates and timestamps.
 *
 * These functions raise only near the ends of their types.  So rows outside
 * the years 1 to 9999, the infinities among them, are deferred.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"

#include "case/kernels/kernels.h"

static Step *
step_ordinary(Step *arg, Oid type)
{
	int64 unit = type == DATEOID ? 1 : USECS_PER_DAY;

	return step_within(arg, (date2j(1, 1, 1) - POSTGRES_EPOCH_JDATE) * unit,
					   (date2j(9999, 12, 31) - POSTGRES_EPOCH_JDATE) * unit);
}

Step *
build_date_add(const Call *call)
{
	Call days = {.program = call->program,
				 .nargs = 2,
				 .args = (Step *[]){step_ordinary(call->args[0], DATEOID), call->args[1]},
				 .detail = 32};

	return step_ordinary(call->detail > 0 ? build_integer_add(&days) : build_integer_subtract(&days),
						 DATEOID);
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

/* Is it a unit that the function takes?  Any other is left for the interpreter to judge. */
static bool
unit_is_valid(const Call *call)
{
	const Const *constant = step_constant(call->args[0]);
	bool truncates = call->function == F_DATE_TRUNC_TEXT_TIMESTAMP ||
					 call->function == F_DATE_TRUNC_TEXT_TIMESTAMPTZ;
	char *name;
	int unit;

	if (constant == NULL)
		return false;
	name = TextDatumGetCString(constant->constvalue);
	for (char *c = name; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower((unsigned char) *c);
	if (DecodeUnits(0, name, &unit) != UNITS && (truncates || DecodeSpecial(0, name, &unit) != UNITS))
		return false;

	switch (unit)
	{
		case DTK_YEAR:
		case DTK_QUARTER:
		case DTK_MONTH:
		case DTK_WEEK:
		case DTK_DAY:
			return true;
		case DTK_HOUR:
		case DTK_MINUTE:
			return call->detail != DATEOID;
		case DTK_DOW:
		case DTK_ISODOW:
		case DTK_DOY:
		case DTK_ISOYEAR:
			return !truncates;
		default:
			return false;
	}
}

/* extract, date_part and date_trunc.  The gain is that the arms of a pivot share one call. */
Step *
build_date_field(const Call *call)
{
	return unit_is_valid(call) ? step_call(call, step_ordinary(call->args[1], call->detail)) : NULL;
}
