/*
 * zone_name.c
 *		The time zone that a name, or the session, stands for.
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "common/compat.h"
#include "common/zone_name.h"

Zone
zone_of_session(void)
{
	return (Zone){.rules = session_timezone};
}

bool
zone_of_name(Datum name, Zone *zone)
{
	char given[TZ_STRLEN_MAX + 1];
	int seconds;

	*zone = (Zone){0};
	text_to_cstring_buffer(DatumGetTextPP(name), given, sizeof(given));
	switch (decode_zone_abbreviation(
		downcase_truncate_identifier(given, (int) strlen(given), false), &seconds, &zone->rules))
	{
		case TZ:
		case DTZ:
			*zone = (Zone){.offset = seconds * USECS_PER_SEC};
			return true;
		case DYNTZ:
			zone->abbreviation = pstrdup(given);
			break;
		case UNKNOWN_FIELD:
			zone->rules = pg_tzset(given);
			break;
		default:
			return false;
	}

	/* A zone that counts leap seconds is more than an offset. */
	return zone->rules != NULL && pg_tz_acceptable(zone->rules);
}
