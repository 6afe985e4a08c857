/*
 * zone.h
 *		Takes spans backwards through a change of time zone.
 */
#ifndef CASEOPT_ZONE_H
#define CASEOPT_ZONE_H

#include "nodes/pg_list.h"

#include "common/zone_name.h"
#include "preimage/spans.h"

typedef struct Transition
{
	int64 time; /* SPAN_HIGH if there is none */
	int64 offset_before;
	int64 offset_after;
} Transition;

/* The first one after an instant.  Returns false if the server cannot tell. */
extern bool zone_next_transition(const pg_tz *rules, int64 after, Transition *next);

/* zone_of_name(), for functions that take a changing abbreviation to mean its whole zone. */
extern bool zone_underlying_name(Datum name, Zone *zone);

/* RULE_FOLLOWS_SETTINGS, unless the argument at this position always names the same zone. */
extern int zone_name_flags(const List *args, int position);

/* As in spans.h, the next four may overwrite the spans that they are given. */

/* The instants whose local time is in the spans. */
extern Spans *spans_before_localizing(Spans *local_times, const Zone *zone);

/* The local times that are read as an instant in the spans. */
extern Spans *spans_before_resolving(Spans *instants, const Zone *zone);

/* The instants that fall in the spans when truncated to an hour or less on the local clock. */
extern Spans *spans_before_truncating_clock(Spans *instants, const Zone *zone, const Grid *grid);

/* Answers with the inputs, of any of the three types, whose local time is in the spans. */
extern PreimageAnswer spans_answer_local(PreimageRequest *request, Spans *local_times, Zone zone);

/* The instant as which the session reads a local time. */
extern int64 zone_session_instant(int64 local_time);

#endif /* CASEOPT_ZONE_H */
