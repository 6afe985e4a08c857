/*
 * calendar.h
 *		The units of date_trunc() and the fields of extract(), by their DTK_ codes.
 *
 * This repeats what timestamp_trunc(), timestamp_part_common() and
 * extract_date() do in utils/adt/timestamp.c and date.c, where it cannot be
 * had without the risk of an error.  sql/core_formats.sql compares the two.
 */
#ifndef CASEOPT_CALENDAR_H
#define CASEOPT_CALENDAR_H

#include "catalog/pg_type.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

/* The boundaries to which a time is truncated. */
typedef struct Grid
{
	int64 width;
	int64 origin;
	bool in_months; /* since January of 1 BC, rather than in microseconds */
} Grid;

/* The code of a unit's name, which is a text, or -1.  extract() knows more than date_trunc(). */
extern int unit_code(Datum name, bool for_extract);

/* The boundaries of a unit, as date_trunc() has them.  False if it has none. */
extern bool grid_of_unit(int unit, Grid *grid);

/* The boundaries at which a field that comes round again changes, down to the hour. */
extern bool grid_of_periodic_field(int field, Grid *grid);

/* How many years a field counts at a time, or 0 if it does not count years. */
extern int years_in_field(int field);

typedef struct FieldValues
{
	int min;
	int max;
} FieldValues;

/* The values of a field that comes round again, down to the minute.  Both are 0 for any other. */
extern FieldValues values_of_field(int field);

/* For a field named below, and for the years only if they are after Christ. */
static inline int
calendar_field(const struct pg_tm *tm, int field)
{
	switch (field)
	{
		case DTK_YEAR:
			return tm->tm_year;
		case DTK_ISOYEAR:
			return date2isoyear(tm->tm_year, tm->tm_mon, tm->tm_mday);
		case DTK_QUARTER:
			return (tm->tm_mon + 2) / 3;
		case DTK_MONTH:
			return tm->tm_mon;
		case DTK_WEEK:
			return date2isoweek(tm->tm_year, tm->tm_mon, tm->tm_mday);
		case DTK_DAY:
			return tm->tm_mday;
		case DTK_DOY:
			return date2j(tm->tm_year, tm->tm_mon, tm->tm_mday) - date2j(tm->tm_year, 1, 0);
		case DTK_DOW:
			return j2day(date2j(tm->tm_year, tm->tm_mon, tm->tm_mday));
		case DTK_ISODOW:
			return j2day(date2j(tm->tm_year, tm->tm_mon, tm->tm_mday) - 1) + 1;
		case DTK_HOUR:
			return tm->tm_hour;
		default:
			Assert(field == DTK_MINUTE);
			return tm->tm_min;
	}
}

static inline bool
is_calendar_type(Oid type)
{
	return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

#endif /* CASEOPT_CALENDAR_H */
