/*
 * compat.h
 *		The differences between PostgreSQL versions that preimages meet.
 */
#ifndef CASEOPT_PREIMAGE_COMPAT_H
#define CASEOPT_PREIMAGE_COMPAT_H

#include "utils/datetime.h"
#include "utils/pg_locale.h"

#include "../compat.h"

#if PG_VERSION_NUM >= 180000
#define lc_collate_is_c(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#endif

/* Before 15, LIKE is the only prefix test that reaches a btree index. */
#define STARTS_WITH_USES_BTREE (PG_VERSION_NUM >= 150000)

/* Before 16, the difference of two timestamps is not checked for overflow. */
#define TIMESTAMP_DIFFERENCE_WRAPS (PG_VERSION_NUM < 160000)

/* From 18, the session's zone defines abbreviations: under 'UTC+3', even UTC. */
#define SESSION_ZONE_DEFINES_ABBREVIATIONS (PG_VERSION_NUM >= 180000)

/* Returns TZ, DTZ, DYNTZ or UNKNOWN_FIELD, or -1 if the abbreviation file is at fault. */
static inline int
decode_zone_abbreviation(char *lowercase, int *offset, pg_tz **zone)
{
#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;
	int type;

	return DecodeTimezoneAbbrev(0, lowercase, &type, offset, zone, &extra) == 0 ? type : -1;
#else
	return DecodeTimezoneAbbrev(0, lowercase, offset, zone);
#endif
}

#ifndef INTERVAL_NOT_FINITE
#define INTERVAL_NOT_FINITE(interval) false
#endif

#endif /* CASEOPT_PREIMAGE_COMPAT_H */
