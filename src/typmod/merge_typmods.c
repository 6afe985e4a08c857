/*
 * merge_typmods.c
 *		Finding the typmod that admits the values of two others.
 *
 * Only a type's author knows what its typmod means.  So two typmods of an
 * unknown type merge when they are equal, and conflict otherwise.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "common/numeric_layout.h"
#include "common/symbol.h"
#include "typmod/merge_typmods.h"

/* PostGIS's layout, which is fixed because pg_attribute stores it. */
#define POSTGIS_DIMENSIONS 0x00000003
#define POSTGIS_SHAPE 0x000000FC
#define POSTGIS_SRID 0x1FFFFF00

pg_attribute_hot Oid
typmod_input_function(Oid type)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));
	Oid function;

	if (!HeapTupleIsValid(tuple))
		return InvalidOid;
	function = ((Form_pg_type) GETSTRUCT(tuple))->typmodin;
	ReleaseSysCache(tuple);
	return function;
}

static bool
is_postgis_input(Oid function)
{
	char *symbol = function_symbol(function, "postgis");

	return symbol != NULL && (strcmp(symbol, "geometry_typmod_in") == 0 ||
							  strcmp(symbol, "geography_typmod_in") == 0);
}

/* Shape zero admits every shape, and SRID zero every SRID. */
static MergeResult
merge_postgis(int32 a, int32 b, int32 *merged)
{
	if ((a ^ b) & POSTGIS_DIMENSIONS)
		return MERGE_CONFLICT;
	if (!(a & POSTGIS_SRID) || !(b & POSTGIS_SRID))
		return MERGE_NONE;
	if ((a ^ b) & POSTGIS_SRID)
		return MERGE_CONFLICT;

	*merged = a & ~POSTGIS_SHAPE;
	return MERGE_OK;
}

pg_attribute_hot MergeResult
typmod_merge(Oid type, int32 a, int32 b, int32 *merged)
{
	/* An array type has its element's input function, and so follows its rule. */
	Oid input = a == b ? InvalidOid : typmod_input_function(type);
	bool widens;

	switch (input)
	{
		case InvalidOid:
			widens = a == b;
			break;
		case F_VARCHARTYPMODIN:
		case F_VARBITTYPMODIN:
		case F_TIMETYPMODIN:
		case F_TIMETZTYPMODIN:
		case F_TIMESTAMPTYPMODIN:
		case F_TIMESTAMPTZTYPMODIN:
			widens = true;
			break;
		case F_NUMERICTYPMODIN:
			widens = numeric_scale_of(a) == numeric_scale_of(b);
			break;
		case F_INTERVALTYPMODIN:
			widens = INTERVAL_RANGE(a) == INTERVAL_RANGE(b);
			break;
		case F_BPCHARTYPMODIN:
		case F_BITTYPMODIN:
			widens = false;
			break;
		default:
			return is_postgis_input(input) ? merge_postgis(a, b, merged) : MERGE_CONFLICT;
	}
	if (!widens)
		return MERGE_NONE;

	*merged = Max(a, b);
	return MERGE_OK;
}
