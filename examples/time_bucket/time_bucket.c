/*
 * time_bucket.c
 *		A function, and the rule that turns filters on it into ranges.
 *
 *		time_bucket('15 minutes', ts) = '2024-03-10 08:15Z'
 *
 * becomes ts >= '2024-03-10 08:15Z' AND ts < '2024-03-10 08:30Z'.
 */
#include "postgres.h"

#include "common/int.h"
#include "extension/caseopt/preimage.h"
#include "fmgr.h"
#include "utils/timestamp.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(time_bucket);
PG_FUNCTION_INFO_V1(time_bucket_preimage);

/* The width in microseconds, a day being 24 hours.  Returns false if it is not a valid one. */
static bool
read_width(const Interval *interval, int64 *width)
{
	return interval->month == 0 && !pg_mul_s64_overflow(interval->day, USECS_PER_DAY, width) &&
		   !pg_add_s64_overflow(*width, interval->time, width) && *width > 0;
}

/* This never fails, but the result may precede the first valid timestamp. */
static TimestampTz
bucket_start(int64 width, TimestampTz time)
{
	int64 offset = time % width;

	if (TIMESTAMP_NOT_FINITE(time))
		return time;
	return time - (offset < 0 ? offset + width : offset);
}

Datum
time_bucket(PG_FUNCTION_ARGS)
{
	int64 width;
	TimestampTz start;

	if (!read_width(PG_GETARG_INTERVAL_P(0), &width))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid bucket width"),
						errhint("Give a positive interval without months or years.")));

	start = bucket_start(width, PG_GETARG_TIMESTAMPTZ(1));
	if (!TIMESTAMP_NOT_FINITE(start) && !IS_VALID_TIMESTAMP(start))
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE), errmsg("timestamp out of range")));
	PG_RETURN_TIMESTAMPTZ(start);
}

typedef struct Target
{
	int64 width;
	PreimageCut cut;
} Target;

/* Buckets never go backwards, so this is false up to some time and true from there on. */
static bool
bucket_is_beyond(PreimageRequest *request, Datum time, void *arg)
{
	const Target *target = arg;
	TimestampTz start = bucket_start(target->width, DatumGetTimestampTz(time));

	return preimage_is_beyond(request, TimestampTzGetDatum(start), target->cut);
}

/* The place among the times at which their buckets pass a cut. */
static PreimageCut
crossing(PreimageRequest *request, int64 width, PreimageCut cut)
{
	Target target = {width, cut};
	PreimageCut place = cut;

	if (preimage_has_value(cut))
		request->search(request, bucket_is_beyond, &target, &place);
	return place;
}

Datum
time_bucket_preimage(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int64 width;

	/* The column must be the time.  A bad width is for time_bucket() itself to report. */
	if (request->argument != 1 || !read_width(DatumGetIntervalP(request->args[0]), &width))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	/* This lets an index on the time serve ORDER BY, min, max and DISTINCT on its bucket. */
	request->order = PREIMAGE_NEVER_DECREASES;

	for (int i = 0; i < request->noutputs; i++)
		request->add(request, crossing(request, width, request->outputs[i].from),
					 crossing(request, width, request->outputs[i].to));
	PG_RETURN_PREIMAGE(PREIMAGE_EXACT);
}
