/*
 * zone_name.h
 *		The time zone that a name, or the session, stands for.
 */
#ifndef CASEOPT_ZONE_NAME_H
#define CASEOPT_ZONE_NAME_H

#include "pgtime.h"

typedef struct Zone
{
	pg_tz *rules; /* NULL for a fixed offset */
	int64 offset; /* microseconds east of UTC, if fixed */

	/* Set for one such as MSK, whose meaning has changed along with "rules". */
	const char *abbreviation;
} Zone;

extern Zone zone_of_session(void);

/* Reads a name as AT TIME ZONE does.  Returns false if that would fail. */
extern bool zone_of_name(Datum name, Zone *zone);

#endif /* CASEOPT_ZONE_NAME_H */
