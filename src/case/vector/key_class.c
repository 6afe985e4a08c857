/*
 * key_class.c
 *		How a hash table can tell that two keys are equal, for groups and lookups.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "case/vector/key_class.h"
#include "common/function_traits.h"

KeyClass
key_class_of(Oid equality, Oid collation)
{
	switch (equality)
	{
		case F_INT2EQ:
		case F_INT24EQ:
		case F_INT28EQ:
		case F_INT4EQ:
		case F_INT42EQ:
		case F_INT48EQ:
		case F_INT8EQ:
		case F_INT82EQ:
		case F_INT84EQ:
		case F_BOOLEQ:
		case F_CHAREQ:
		case F_DATE_EQ:
		case F_ENUM_EQ:
		case F_OIDEQ:
		case F_TIME_EQ:
		case F_TIMESTAMP_EQ:
		case F_TIMESTAMPTZ_EQ:
			return KEY_WORD;
		case F_BYTEAEQ:
		case F_UUID_EQ:
			return KEY_BYTES;
		case F_TEXTEQ:
			return collation_is_bytewise(collation) ? KEY_BYTES : KEY_OTHER;
		case F_BPCHAREQ:
			return collation_is_bytewise(collation) ? KEY_PADDED : KEY_OTHER;
		case F_NUMERIC_EQ:
			return KEY_NUMERIC;
		default:
			return KEY_OTHER;
	}
}
