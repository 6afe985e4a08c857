/*
 * date_trunc.c
 *		Rules for date_trunc and date_bin.
 *
 *		date_trunc('day', t) = '2024-03-10'		t >= '2024-03-10' AND t < '2024-03-11'
 *		date_trunc('day', t) >= '2024-03-10 08:00'	t >= '2024-03-11'
 *
 * Both ends of a span move up to a boundary, so a span that holds none is empty.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"

#include "common/compat.h"
#include "preimage/rules/rules.h"
#include "preimage/zone.h"
#include "preimage/zone_order.h"

/*
 * For a day or more, the server truncates the local time and reads the result
 * afresh in the zone.  Below that, the result keeps the offset of the input.
 */
static Datum
date_trunc_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Zone zone = zone_of_session();
	Grid grid;
	Spans *spans;

	if (!grid_of_unit(unit_code(request->args[0], false), &grid) ||
		(request->nargs == 3 && !zone_underlying_name(request->args[2], &zone)))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);

	zone_claim_truncation(request, &zone, &grid);
	spans = spans_of_outputs(request);
	if (request->input_type == TIMESTAMPOID)
		spans = spans_before_truncating(spans, &grid);
	else if (!grid.in_months && grid.width < USECS_PER_DAY)
		spans = spans_before_truncating_clock(spans, &zone, &grid);
	else
	{
		spans = spans_before_resolving(spans, &zone);
		spans = spans_before_truncating(spans, &grid);
		spans = spans_before_localizing(spans, &zone);
	}
	PG_RETURN_PREIMAGE(spans_answer(request, spans));
}

static int
named_zone_flags(List *args, int argument)
{
	return zone_name_flags(args, 2);
}

/* A day of the stride is 24 hours, so no zone is involved. */
static Datum
date_bin_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	const Interval *stride = DatumGetIntervalP(request->args[0]);
	Grid grid = {.origin = DatumGetTimestamp(request->args[2])};

	if (stride->month != 0 || TIMESTAMP_NOT_FINITE(grid.origin) ||
		pg_mul_s64_overflow(stride->day, USECS_PER_DAY, &grid.width) ||
		pg_add_s64_overflow(grid.width, stride->time, &grid.width) || grid.width <= 0)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	zone_claim_cells(request, &(Zone){0}, &grid);
	PG_RETURN_PREIMAGE(
		spans_answer(request, spans_before_truncating(spans_of_outputs(request), &grid)));
}

const PreimageRule date_trunc_rules[] = {
	RULE(F_DATE_TRUNC_TEXT_TIMESTAMP, date_trunc_rule, 1, RULE_RISES),
	RULE(F_DATE_TRUNC_TEXT_TIMESTAMPTZ, date_trunc_rule, 1, RULE_RISES | RULE_FOLLOWS_SETTINGS),
	RULE(F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT, date_trunc_rule, 1, RULE_RISES,
		 .call_flags = named_zone_flags),
	RULE(F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, date_bin_rule, 1, RULE_RISES),
	RULE(F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, date_bin_rule, 1, RULE_RISES),
	{0},
};
