/*
 * function_traits.c
 *		What the server's source shows about when a built-in function raises.
 *
 * Being leakproof says nothing of that: the comparisons of circles overflow.
 * So a function is listed only after reading it in each supported version.
 *
 * may_raise.c trusts any btree comparison.  Those that are listed here all the
 * same are the ones that a CASE node may call directly.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "common/function_traits.h"

/* clang-format off */

#define ORDERING(type, suffix) \
	case F_##type##LT##suffix: case F_##type##LE##suffix: \
	case F_##type##GT##suffix: case F_##type##GE##suffix

#define COMPARISONS(type, suffix) \
	case F_##type##EQ##suffix: case F_##type##NE##suffix: ORDERING(type, suffix)

Raising
function_raising(Oid function)
{
	switch (function)
	{
		/* Casts that only widen */
		case F_INT4_INT2: case F_INT8_INT2: case F_INT8_INT4: case F_INT8_OID:
		case F_FLOAT4_INT2: case F_FLOAT4_INT4: case F_FLOAT4_INT8:
		case F_FLOAT8_INT2: case F_FLOAT8_INT4: case F_FLOAT8_INT8: case F_FLOAT8_FLOAT4:
		case F_NUMERIC_INT2: case F_NUMERIC_INT4: case F_NUMERIC_INT8:
		case F_NUMERIC_FLOAT4: case F_NUMERIC_FLOAT8:
		case F_INT4_BOOL: case F_INTERVAL_TIME: case F_MACADDR8:
		case F_TEXT_NAME: case F_VARCHAR_NAME:

		/* Casts that cut silently */
		case F_BOOL_INT4: case F_TEXT_BPCHAR:
		case F_NAME_TEXT: case F_NAME_VARCHAR: case F_NAME_BPCHAR:

		/* Numbers */
		case F_INT2AND: case F_INT4AND: case F_INT8AND:
		case F_INT2OR: case F_INT4OR: case F_INT8OR:
		case F_FLOAT4UM: case F_FLOAT4ABS: case F_ABS_FLOAT4:
		case F_FLOAT8UM: case F_FLOAT8ABS: case F_ABS_FLOAT8:
		case F_NUMERIC_UMINUS: case F_NUMERIC_ABS: case F_ABS_NUMERIC:
		case F_FLOOR_FLOAT8: case F_CEIL_FLOAT8: case F_CEILING_FLOAT8: case F_ROUND_FLOAT8:

		/* Strings */
		case F_LENGTH_TEXT: case F_CHAR_LENGTH_TEXT: case F_LENGTH_BPCHAR:
		case F_LEFT: case F_RIGHT: case F_SUBSTR_TEXT_INT4: case F_SUBSTRING_TEXT_INT4:
		case F_BTRIM_TEXT: case F_LTRIM_TEXT: case F_RTRIM_TEXT:
		case F_BTRIM_TEXT_TEXT: case F_LTRIM_TEXT_TEXT: case F_RTRIM_TEXT_TEXT:
		case F_CHARACTER_LENGTH_TEXT: case F_OCTET_LENGTH_TEXT: case F_TEXT_BOOL:

		ORDERING(ENUM_, ):
		COMPARISONS(BIT, ):
		COMPARISONS(BYTEA, ):
		COMPARISONS(CHAR, ):
		COMPARISONS(INTERVAL_, ):
		COMPARISONS(MACADDR_, ):
		COMPARISONS(MACADDR8_, ):
		COMPARISONS(NETWORK_, ):
		COMPARISONS(OID, ):
		COMPARISONS(PG_LSN_, ):
		COMPARISONS(TIMETZ_, ):
		COMPARISONS(UUID_, ):
		COMPARISONS(VARBIT, ):
		COMPARISONS(DATE_, _TIMESTAMP):
		COMPARISONS(DATE_, _TIMESTAMPTZ):
		COMPARISONS(TIMESTAMP_, _DATE):
		COMPARISONS(TIMESTAMP_, _TIMESTAMPTZ):
		COMPARISONS(TIMESTAMPTZ_, _DATE):
		COMPARISONS(TIMESTAMPTZ_, _TIMESTAMP):
			return RAISES_NEVER;

		case F_LOWER_TEXT: case F_UPPER_TEXT: case F_INITCAP:
		ORDERING(TEXT_, ):
		ORDERING(BPCHAR, ):
		COMPARISONS(NAME, ):
		COMPARISONS(NAME, TEXT):
		COMPARISONS(TEXT, NAME):
			return RAISES_WITHOUT_COLLATION;

		case F_STARTS_WITH:
			return RAISES_UNLESS_BYTEWISE;

		case F_TEXTLIKE: case F_BPCHARLIKE: case F_TEXTICLIKE:
		case F_TEXTNLIKE: case F_BPCHARNLIKE: case F_TEXTICNLIKE:
			return RAISES_FOR_PATTERN;

		case F_INT2DIV: case F_INT24DIV: case F_INT28DIV: case F_INT2MOD: case F_MOD_INT2_INT2:
		case F_INT4DIV: case F_INT42DIV: case F_INT48DIV: case F_INT4MOD: case F_MOD_INT4_INT4:
		case F_INT8DIV: case F_INT82DIV: case F_INT84DIV: case F_INT8MOD: case F_MOD_INT8_INT8:
			return RAISES_FOR_DIVISOR;

		case F_NUMERIC_ADD: case F_NUMERIC_SUB: case F_NUMERIC_MUL:
		case F_ROUND_NUMERIC_INT4: case F_TRUNC_NUMERIC_INT4:
		case F_FLOOR_NUMERIC: case F_CEIL_NUMERIC: case F_CEILING_NUMERIC:
			return RAISES_IF_HUGE;

		default:
			return RAISES_SOMETIMES;
	}
}

/* clang-format on */

bool
collation_is_bytewise(Oid collation)
{
	return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

static bool
is_positive(const Const *integer)
{
	if (integer->consttype == INT8OID)
		return DatumGetInt64(integer->constvalue) > 0;
	if (integer->consttype == INT4OID)
		return DatumGetInt32(integer->constvalue) > 0;
	return DatumGetInt16(integer->constvalue) > 0;
}

bool
function_may_raise(Oid function, Oid collation, const Const *last)
{
	switch (function_raising(function))
	{
		case RAISES_NEVER:
			return false;
		case RAISES_WITHOUT_COLLATION:
			return !OidIsValid(collation);
		case RAISES_UNLESS_BYTEWISE:
			return !collation_is_bytewise(collation);
		case RAISES_FOR_PATTERN:
			return last == NULL || !collation_is_bytewise(collation) ||
				   pg_str_endswith(TextDatumGetCString(last->constvalue), "\\");
		case RAISES_FOR_DIVISOR:
			return last == NULL || !is_positive(last);
		default:
			return true;
	}
}
