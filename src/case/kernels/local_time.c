/*
 * local_time.c
 *		Kernels that turn instants into local times, and back.
 *
 * On all but a few days of a year, either direction only adds a constant.  So
 * a zone remembers the offset of each day that it has seen, and the server's
 * routines get just the rows near a change of the clocks.
 */
#include "postgres.h"

#include "case/kernels/kernels.h"
#include "common/calendar.h"
#include "common/zone_name.h"

/* No two days within eleven years share a slot. */
#define DAY_SLOTS 4096
#define CHANGING_OFFSET PG_INT32_MIN

typedef struct DayOffset
{
	int32 julian_day;
	int32 offset; /* seconds east of UTC, or CHANGING_OFFSET */
} DayOffset;

typedef struct ZoneDays
{
	Zone zone;
	bool usable;
	DayOffset days[DAY_SLOTS];
} ZoneDays;

static bool
find_zone(const Step *name, Zone *zone)
{
	*zone = zone_of_session();
	return name == NULL ||
		   (zone_of_name((Datum) name->scalar_value, zone) && zone->abbreviation == NULL);
}

/* A scalar, whose value is the address of its ZoneDays. */
static void
zone_kernel(Step *step, const Mask *rows)
{
	ZoneDays *zone = step->scan_state;

	if (zone == NULL)
	{
		zone = step->scan_state =
			MemoryContextAllocZero(step->program->scan_memory, sizeof(ZoneDays));
		zone->usable = find_zone(step->key.nargs > 0 ? step->key.args[0] : NULL, &zone->zone);
	}
	step->scalar_value = (int64) PointerGetDatum(zone);
	mask_add_if(&step->deferred, 0, !zone->usable);
}

Step *
step_session_zone(Program *program)
{
	return step_make(program, &(StepKey){.kernel = zone_kernel});
}

/* A name can be an abbreviation, and so follow settings, though its functions are "immutable". */
Step *
step_named_zone(Step *name)
{
	Zone zone;

	if (!name->scalar || (step_constant(name) != NULL && !find_zone(name, &zone)) ||
		!program_may_read_settings(name->program))
		return NULL;
	return step_make(name->program, &(StepKey){.kernel = zone_kernel, STEP_ARGS(name)});
}

/*
 * The offset that holds from a day before this one until a day after it, which
 * serves both for the day in UTC and for the local one.
 */
static pg_noinline int32
steady_offset(const Zone *zone, int32 julian_day)
{
	pg_time_t start = (pg_time_t) (julian_day - UNIX_EPOCH_JDATE) * SECS_PER_DAY;
	const struct pg_tm *local;
	long before = 0;

	if (zone->rules == NULL)
		return (int32) (zone->offset / USECS_PER_SEC);

	/* On the last transition in its table the server reports no more, so it is asked twice. */
	for (pg_time_t after = start - SECS_PER_DAY - 1; after <= start - SECS_PER_DAY; after++)
	{
		pg_time_t boundary;
		long later;
		int is_dst;
		int found =
			pg_next_dst_boundary(&after, &before, &is_dst, &boundary, &later, &is_dst, zone->rules);

		if (found < 0 || labs(before) >= SECS_PER_DAY ||
			(found > 0 && (boundary <= start + 2 * SECS_PER_DAY || labs(later) >= SECS_PER_DAY)))
			return CHANGING_OFFSET;
	}
	local = pg_localtime(&start, zone->rules);
	return local != NULL && local->tm_gmtoff == before ? (int32) before : CHANGING_OFFSET;
}

static pg_noinline int32
exact_offset(pg_tz *rules, int64 time, bool is_instant)
{
	struct pg_tm tm = {0};
	fsec_t fsec;
	int west = 0;

	timestamp2tm(time, is_instant ? &west : NULL, &tm, &fsec, NULL, rules);
	return is_instant ? -west : -DetermineTimeZoneOffset(&tm, rules);
}

/* The detail is 1 toward local time, and -1 from it. */
static void
shift_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	ZoneDays *zone = (ZoneDays *) DatumGetPointer((Datum) step->key.args[1]->scalar_value);
	int64 per_second = step->key.detail * USECS_PER_SEC;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		int64 time = vector_at(arg, row);
		int32 julian_day = (int32) floor_quotient(time, USECS_PER_DAY) + POSTGRES_EPOCH_JDATE;
		DayOffset *day = &zone->days[(uint32) julian_day % DAY_SLOTS];
		int32 offset;

		if (unlikely(day->julian_day != julian_day))
			*day = (DayOffset){julian_day, steady_offset(&zone->zone, julian_day)};
		offset = day->offset;
		if (unlikely(offset == CHANGING_OFFSET))
			offset = exact_offset(zone->zone.rules, time, per_second > 0);
		values[row] = time + offset * per_second;
	}
}

Step *
step_local_time(Step *instant, Step *zone)
{
	return step_make(zone->program,
					 &(StepKey){.kernel = shift_kernel, STEP_ARGS(instant, zone), .detail = 1});
}

Step *
step_instant(Step *local_time, Step *zone)
{
	return step_make(zone->program,
					 &(StepKey){.kernel = shift_kernel, STEP_ARGS(local_time, zone), .detail = -1});
}

/* AT TIME ZONE */
Step *
build_at_time_zone(const Call *call)
{
	Step *zone = step_named_zone(call->args[0]);
	Step *time;

	if (zone == NULL)
		return NULL;
	time = step_ordinary(call->args[1], call->detail);
	return call->detail == TIMESTAMPTZOID ? step_local_time(time, zone) : step_instant(time, zone);
}
