/*
 * zone.c
 *		Takes spans backwards through a change of time zone.
 *
 * Neither direction keeps the order.  Local time goes back at the end of
 * summer, so 01:15 to 01:30 can be two spans of instants; and in a gap, 02:30
 * is read as a later instant than 03:00.  Between transitions, though, either
 * direction only adds a constant.  Splitting at the server's own transitions
 * therefore gives exact answers, for days that start twice or never as well.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "common/compat.h"
#include "preimage/rule.h"
#include "preimage/zone.h"

bool
zone_underlying_name(Datum name, Zone *zone)
{
	bool found = zone_of_name(name, zone);

	zone->abbreviation = NULL;
	return found;
}

/* Abbreviations come first, and depend on settings, though the functions are marked immutable. */
int
zone_name_flags(const List *args, int position)
{
	const Const *arg = constant_argument(args, position);
	const char *name = arg != NULL ? TextDatumGetCString(arg->constvalue) : "";

	if (strchr(name, '/') != NULL ||
		(pg_strcasecmp(name, "UTC") == 0 && !SESSION_ZONE_DEFINES_ABBREVIATIONS))
		return 0;
	return RULE_FOLLOWS_SETTINGS;
}

static pg_time_t
unix_seconds(int64 time)
{
	return time / USECS_PER_SEC - (time % USECS_PER_SEC < 0) + UNIX_EPOCH_OFFSET;
}

static bool
next_transition(const pg_tz *rules, pg_time_t after, Transition *next)
{
	long before_seconds;
	long after_seconds;
	int is_dst;
	pg_time_t boundary;
	int found = pg_next_dst_boundary(&after, &before_seconds, &is_dst, &boundary, &after_seconds,
									 &is_dst, rules);

	if (found < 0)
		return false;
	next->offset_before = next->offset_after = before_seconds * USECS_PER_SEC;
	next->time = SPAN_HIGH;
	if (found > 0 && boundary - UNIX_EPOCH_OFFSET < SPAN_HIGH / USECS_PER_SEC)
	{
		next->offset_after = after_seconds * USECS_PER_SEC;
		next->time = (boundary - UNIX_EPOCH_OFFSET) * USECS_PER_SEC;
	}
	return true;
}

/*
 * On the very last transition in its table, the server reports no more, even
 * if the rules repeat from there.  A second later it does.
 */
static bool
next_transition_anywhere(const pg_tz *rules, pg_time_t after, Transition *next)
{
	return next_transition(rules, after, next) &&
		   (next->time != SPAN_HIGH || next_transition(rules, after + 1, next));
}

bool
zone_next_transition(const pg_tz *rules, int64 after, Transition *next)
{
	return next_transition_anywhere(rules, unix_seconds(after), next);
}

static bool
localizing_piece(const Shift *self, int64 instant, int64 *offset, int64 *last)
{
	const Zone *zone = self->arg;
	pg_time_t seconds = unix_seconds(instant);
	const struct pg_tm *local = pg_localtime(&seconds, zone->rules);
	Transition next;

	*last = SPAN_HIGH;
	if (local == NULL || !next_transition_anywhere(zone->rules, seconds, &next))
		return false;
	*offset = local->tm_gmtoff * USECS_PER_SEC;
	*last = next.time - 1;
	return true;
}

/*
 * DetermineTimeZoneOffset() looks at the first transition that is less than a
 * day behind the local time, and uses its new offset from the local time at
 * which that offset begins.
 */
static bool
resolving_piece(const Shift *self, int64 local_time, int64 *offset, int64 *last)
{
	const Zone *zone = self->arg;
	Transition next;
	int64 change;

	*last = SPAN_HIGH;
	if (!next_transition_anywhere(zone->rules, unix_seconds(local_time) - SECS_PER_DAY, &next))
		return false;
	change = time_add(next.time, next.offset_after);
	*offset = local_time < change ? -next.offset_before : -next.offset_after;
	*last = time_add(next.time, USECS_PER_DAY) - 1;
	if (local_time < change)
		*last = Min(*last, change - 1);
	*last = Max(*last, local_time);
	return true;
}

/*
 * What a changing abbreviation means near a transition is left to the query's
 * test.  Elsewhere the server tells, and the offset is the same either way.
 */
static bool
abbreviation_offset(const Zone *zone, int64 time, int64 *offset, int64 *last)
{
	const int64 margin = 2 * USECS_PER_DAY;
	Transition next;
	int is_dst;

	*last = SPAN_HIGH;
	if (time < MIN_TIMESTAMP + MAX_ZONE_OFFSET || time > END_TIMESTAMP - MAX_ZONE_OFFSET ||
		!next_transition_anywhere(zone->rules, unix_seconds(time - margin), &next))
		return false;
	if (next.time <= time + margin)
	{
		*last = Max(next.time + margin, time);
		return false;
	}
	*offset = -USECS_PER_SEC *
			  DetermineTimeZoneAbbrevOffsetTS(time, zone->abbreviation, zone->rules, &is_dst);
	*last = next.time - margin - 1;
	return true;
}

static bool
localizing_abbreviation_piece(const Shift *self, int64 instant, int64 *offset, int64 *last)
{
	return abbreviation_offset(self->arg, instant, offset, last);
}

static bool
resolving_abbreviation_piece(const Shift *self, int64 local_time, int64 *offset, int64 *last)
{
	if (!abbreviation_offset(self->arg, local_time, offset, last))
		return false;
	*offset = -*offset;
	return true;
}

Spans *
spans_before_localizing(Spans *local_times, const Zone *zone)
{
	Shift shift = {.piece = zone->abbreviation ? localizing_abbreviation_piece : localizing_piece,
				   .arg = zone};

	return zone->rules != NULL ? spans_before_shifting(local_times, &shift)
							   : spans_before_adding(local_times, zone->offset);
}

Spans *
spans_before_resolving(Spans *instants, const Zone *zone)
{
	Shift shift = {.piece = zone->abbreviation ? resolving_abbreviation_piece : resolving_piece,
				   .arg = zone};

	return zone->rules != NULL ? spans_before_shifting(instants, &shift)
							   : spans_before_adding(instants, -zone->offset);
}

Spans *
spans_before_truncating_clock(Spans *instants, const Zone *zone, const Grid *grid)
{
	Shift shift = {.piece = localizing_piece, .arg = zone, .truncation = grid};

	return zone->rules != NULL
			   ? spans_before_shifting(instants, &shift)
			   : spans_before_truncating(instants,
										 &(Grid){.width = grid->width, .origin = -zone->offset});
}

PreimageAnswer
spans_answer_local(PreimageRequest *request, Spans *local_times, Zone zone)
{
	if (request->input_type == DATEOID)
		return spans_answer(request, spans_days_starting_in(local_times));
	if (request->input_type == TIMESTAMPTZOID)
		return spans_answer(request, spans_before_localizing(local_times, &zone));
	return spans_answer(request, local_times);
}

int64
zone_session_instant(int64 local_time)
{
	struct pg_tm fields;
	fsec_t fraction;

	if (local_time >= END_TIMESTAMP)
		return SPAN_HIGH;
	if (timestamp2tm(local_time, NULL, &fields, &fraction, NULL, NULL) != 0)
		return SPAN_LOW;
	return time_add(local_time, DetermineTimeZoneOffset(&fields, session_timezone) * USECS_PER_SEC);
}
