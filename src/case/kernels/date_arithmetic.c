/*
 * date_arithmetic.c
 *		Kernels for adding to dates and timestamps, and for the casts among them.
 *
 * These functions raise only near the ends of their types.  So rows outside
 * the years 2 to 9999, the infinities among them, are deferred.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"
#include "case/kernels/leaves.h"
#include "common/calendar.h"

Step *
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
build_timestamp_difference(const Call *call)
{
	Call guarded = *call;

	guarded.args = (Step *[]){step_ordinary(call->args[0], TIMESTAMPOID),
							  step_ordinary(call->args[1], TIMESTAMPOID)};
	return step_call(&guarded, NULL);
}

static void
day_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		values[row] = floor_quotient(vector_at(arg, row), USECS_PER_DAY);
	}
}

Step *
step_day(Step *timestamp)
{
	return step_make(timestamp->program, &(StepKey){.kernel = day_kernel, STEP_ARGS(timestamp)});
}

Step *
step_midnight(Step *date)
{
	return step_with_integer(build_integer_multiply, date, USECS_PER_DAY);
}

Step *
step_time_of_day(Step *timestamp)
{
	return step_with_step(build_integer_subtract, timestamp, step_midnight(step_day(timestamp)));
}

Step *
step_wall_clock(Step *arg, Oid type)
{
	arg = step_ordinary(arg, type);
	if (type == TIMESTAMPTZOID)
		return step_local_time(arg, step_session_zone(arg->program));
	return type == DATEOID ? step_midnight(arg) : arg;
}

/* Every cast goes by way of the local time. */
Step *
build_time_cast(const Call *call)
{
	Step *local = step_wall_clock(call->args[0], call->detail);

	switch (get_func_rettype(call->function))
	{
		case DATEOID:
			return step_day(local);
		case TIMEOID:
			return step_time_of_day(local);
		case TIMESTAMPTZOID:
			return step_instant(local, step_session_zone(call->program));
		default:
			return local;
	}
}

/* Takes a constant interval whose parts are each at most a century. */
static const Interval *
modest_interval(const Step *step)
{
	const Const *constant = step_constant(step);
	const Interval *interval = constant != NULL ? DatumGetIntervalP(constant->constvalue) : NULL;

	if (interval == NULL || llabs(interval->month) > 1200 || llabs(interval->day) > 36500 ||
		llabs(interval->time / USECS_PER_DAY) > 36500)
		return NULL;
	return interval;
}

/* Days are added on the local clock, and then the time to the instant.  Months are the server's. */
static Step *
shift_by_interval(const Call *call, KernelBuilder operation)
{
	const Interval *interval = modest_interval(call->args[1]);
	Step *time;

	if (interval == NULL)
		return NULL;
	time = step_ordinary(call->args[0], call->detail);
	if (interval->month != 0)
		return step_call(call, time);

	if (interval->day != 0 || call->detail == DATEOID)
	{
		time = step_with_integer(operation, step_wall_clock(call->args[0], call->detail),
								 interval->day * USECS_PER_DAY);
		if (call->detail == TIMESTAMPTZOID)
			time = step_instant(time, step_session_zone(call->program));
	}
	return interval->time != 0 ? step_with_integer(operation, time, interval->time) : time;
}

Step *
build_interval_add(const Call *call)
{
	return shift_by_interval(call, build_integer_add);
}

Step *
build_interval_subtract(const Call *call)
{
	return shift_by_interval(call, build_integer_subtract);
}

/* Minor versions differ over the times before the origin, and the function costs little. */
Step *
build_date_bin(const Call *call)
{
	const Interval *stride = modest_interval(call->args[0]);
	Call guarded = *call;

	if (stride == NULL || stride->month != 0 || stride->day * USECS_PER_DAY + stride->time <= 0)
		return NULL;
	guarded.args = (Step *[]){call->args[0], step_ordinary(call->args[1], TIMESTAMPOID),
							  step_ordinary(call->args[2], TIMESTAMPOID)};
	return step_call(&guarded, NULL);
}

/* to_timestamp(double precision), for some three thousand years around 1970. */
Step *
build_epoch_to_timestamp(const Call *call)
{
	return step_call(call, step_float_guard(call->args[0], 1e11));
}
