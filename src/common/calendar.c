/*
 * calendar.c
 *		The units of date_trunc() and the fields of extract(), by their DTK_ codes.
 */
#include "postgres.h"

#include "parser/scansup.h"

#include "common/calendar.h"
#include "common/compat.h"

bool
grid_of_unit(int unit, Grid *grid)
{
	static const struct
	{
		int unit;
		Grid grid;
	} grids[] = {
		{DTK_DAY, {USECS_PER_DAY, 0, false}},
		{DTK_MONTH, {1, 0, true}},
		{DTK_HOUR, {USECS_PER_HOUR, 0, false}},
		{DTK_WEEK, {7 * USECS_PER_DAY, 2 * USECS_PER_DAY, false}}, /* 2000-01-03 is a Monday */
		{DTK_QUARTER, {3, 0, true}},
		{DTK_YEAR, {MONTHS_PER_YEAR, 0, true}},
		{DTK_MINUTE, {USECS_PER_MINUTE, 0, false}},
		{DTK_SECOND, {USECS_PER_SEC, 0, false}},
		{DTK_MILLISEC, {1000, 0, false}},
		{DTK_MICROSEC, {1, 0, false}},
		{DTK_DECADE, {INT64CONST(10) * MONTHS_PER_YEAR, 0, true}},
		{DTK_CENTURY, {INT64CONST(100) * MONTHS_PER_YEAR, MONTHS_PER_YEAR, true}},
		{DTK_MILLENNIUM, {INT64CONST(1000) * MONTHS_PER_YEAR, MONTHS_PER_YEAR, true}},
	};

	for (size_t i = 0; i < lengthof(grids); i++)
	{
		if (grids[i].unit == unit)
		{
			*grid = grids[i].grid;
			return true;
		}
	}
	return false;
}

int
unit_code(Datum name, bool for_extract)
{
	const text *given = DatumGetTextPP(name);
	char *lowercase =
		downcase_truncate_identifier(VARDATA_ANY(given), VARSIZE_ANY_EXHDR(given), false);
	int code;
	int type = DecodeUnits(0, lowercase, &code);

	if (type == UNKNOWN_FIELD && for_extract)
		type = DecodeSpecial(0, lowercase, &code);
	return type == UNITS || (type == RESERV && code == DTK_EPOCH) ? code : -1;
}

bool
grid_of_periodic_field(int field, Grid *grid)
{
	switch (field)
	{
		case DTK_DOW:
		case DTK_ISODOW:
		case DTK_DOY:
			return grid_of_unit(DTK_DAY, grid);
		case DTK_QUARTER:
		case DTK_MONTH:
		case DTK_WEEK:
		case DTK_DAY:
		case DTK_HOUR:
			return grid_of_unit(field, grid);
		default:
			return false;
	}
}

int
years_in_field(int field)
{
	switch (field)
	{
		case DTK_YEAR:
		case DTK_ISOYEAR:
			return 1;
		case DTK_DECADE:
			return 10;
		case DTK_CENTURY:
			return 100;
		case DTK_MILLENNIUM:
			return 1000;
		default:
			return 0;
	}
}

FieldValues
values_of_field(int field)
{
	switch (field)
	{
		case DTK_QUARTER:
			return (FieldValues){1, 4};
		case DTK_MONTH:
			return (FieldValues){1, MONTHS_PER_YEAR};
		case DTK_WEEK:
			return (FieldValues){1, 53};
		case DTK_DAY:
			return (FieldValues){1, 31};
		case DTK_DOY:
			return (FieldValues){1, 366};
		case DTK_DOW:
			return (FieldValues){0, 6};
		case DTK_ISODOW:
			return (FieldValues){1, 7};
		case DTK_HOUR:
			return (FieldValues){0, HOURS_PER_DAY - 1};
		case DTK_MINUTE:
			return (FieldValues){0, MINS_PER_HOUR - 1};
		default:
			return (FieldValues){0, 0};
	}
}
