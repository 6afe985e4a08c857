/*
 * kernel_table.c
 *		Which kernel stands in for which built-in function.
 *
 * Every function here is strict.  The EXECUTE checks are not made here but by
 * the interpreter, which is given each expression too.
 *
 * A function that is not listed is called directly if function_traits.c knows
 * it not to raise.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"

#include "case/kernels/kernels.h"
#include "common/function_traits.h"

/* clang-format off */

/* The six operators whose functions are named prefix, EQ to GE, suffix. */
#define COMPARISONS(prefix, suffix, build, detail, form) \
	{prefix##EQ##suffix, build, CMP_EQ | (detail), form}, \
	{prefix##NE##suffix, build, CMP_NE | (detail), form}, \
	{prefix##LT##suffix, build, CMP_LT | (detail), form}, \
	{prefix##LE##suffix, build, CMP_LE | (detail), form}, \
	{prefix##GT##suffix, build, CMP_GT | (detail), form}, \
	{prefix##GE##suffix, build, CMP_GE | (detail), form}

#define WORD_COMPARISONS(prefix) COMPARISONS(prefix, , build_compare, 0, FORM_DATUM)

#define INTEGER_OPERATORS(prefix, bits) \
	WORD_COMPARISONS(prefix), \
	{prefix##PL, build_integer_add, bits, FORM_DATUM}, \
	{prefix##MI, build_integer_subtract, bits, FORM_DATUM}, \
	{prefix##MUL, build_integer_multiply, bits, FORM_DATUM}, \
	{prefix##DIV, build_integer_divide, bits, FORM_DATUM}

#define INTEGER_TYPE(type, bits) \
	INTEGER_OPERATORS(F_##type, bits), \
	{F_##type##MOD, build_integer_modulo, bits, FORM_DATUM}, \
	{F_MOD_##type##_##type, build_integer_modulo, bits, FORM_DATUM}, \
	{F_##type##UM, build_integer_negate, bits, FORM_DATUM}, \
	{F_##type##ABS, build_integer_abs, bits, FORM_DATUM}, \
	{F_ABS_##type, build_integer_abs, bits, FORM_DATUM}, \
	{F_FLOAT4_##type, build_float_operation, FLOAT_FROM_INTEGER | RESULT_FLOAT4, FORM_DATUM}, \
	{F_FLOAT8_##type, build_float_operation, FLOAT_FROM_INTEGER, FORM_DATUM}, \
	{F_##type##_FLOAT4, build_float_to_integer, (bits) | LEFT_FLOAT4, FORM_DATUM}, \
	{F_##type##_FLOAT8, build_float_to_integer, bits, FORM_DATUM}, \
	{F_##type##_NUMERIC, build_numeric_to_integer, bits, FORM_DECIMAL}, \
	{F_NUMERIC_##type, build_numeric_from_integer, 0, FORM_DATUM}

#define FLOAT_OPERATORS(prefix, widths) \
	COMPARISONS(prefix, , build_float_compare, widths, FORM_DATUM), \
	{prefix##PL, build_float_operation, FLOAT_ADD | (widths), FORM_DATUM}, \
	{prefix##MI, build_float_operation, FLOAT_SUBTRACT | (widths), FORM_DATUM}, \
	{prefix##MUL, build_float_operation, FLOAT_MULTIPLY | (widths), FORM_DATUM}, \
	{prefix##DIV, build_float_operation, FLOAT_DIVIDE | (widths), FORM_DATUM}

#define FLOAT_TYPE(type, widths) \
	FLOAT_OPERATORS(F_##type, widths), \
	{F_##type##UM, build_float_operation, FLOAT_NEGATE | (widths), FORM_DATUM}, \
	{F_##type##ABS, build_float_operation, FLOAT_ABS | (widths), FORM_DATUM}, \
	{F_ABS_##type, build_float_operation, FLOAT_ABS | (widths), FORM_DATUM}

static const FunctionKernel function_kernels[] = {
	INTEGER_TYPE(INT4, 32),
	INTEGER_TYPE(INT8, 64),
	INTEGER_TYPE(INT2, 16),
	INTEGER_OPERATORS(F_INT24, 32),
	INTEGER_OPERATORS(F_INT42, 32),
	INTEGER_OPERATORS(F_INT28, 64),
	INTEGER_OPERATORS(F_INT82, 64),
	INTEGER_OPERATORS(F_INT48, 64),
	INTEGER_OPERATORS(F_INT84, 64),
	{F_INT4_INT2, build_same, 0, FORM_DATUM},
	{F_INT8_INT2, build_same, 0, FORM_DATUM},
	{F_INT8_INT4, build_same, 0, FORM_DATUM},
	{F_INT4_BOOL, build_same, 0, FORM_DATUM},
	{F_BOOL_INT4, build_integer_to_boolean, 0, FORM_DATUM},
	{F_INT2_INT4, build_integer_narrow, 16, FORM_DATUM},
	{F_INT2_INT8, build_integer_narrow, 16, FORM_DATUM},
	{F_INT4_INT8, build_integer_narrow, 32, FORM_DATUM},

	FLOAT_TYPE(FLOAT8, 0),
	FLOAT_TYPE(FLOAT4, LEFT_FLOAT4 | RIGHT_FLOAT4 | RESULT_FLOAT4),
	FLOAT_OPERATORS(F_FLOAT48, LEFT_FLOAT4),
	FLOAT_OPERATORS(F_FLOAT84, RIGHT_FLOAT4),
	{F_FLOAT8_FLOAT4, build_float_operation, FLOAT_CAST | LEFT_FLOAT4, FORM_DATUM},
	{F_FLOAT4_FLOAT8, build_float_operation, FLOAT_CAST | RESULT_FLOAT4, FORM_DATUM},
	{F_FLOOR_FLOAT8, build_float_operation, FLOAT_FLOOR, FORM_DATUM},
	{F_CEIL_FLOAT8, build_float_operation, FLOAT_CEIL, FORM_DATUM},
	{F_CEILING_FLOAT8, build_float_operation, FLOAT_CEIL, FORM_DATUM},
	{F_ROUND_FLOAT8, build_float_operation, FLOAT_ROUND, FORM_DATUM},
	{F_TRUNC_FLOAT8, build_float_operation, FLOAT_TRUNC, FORM_DATUM},
	{F_WIDTH_BUCKET_FLOAT8_FLOAT8_FLOAT8_INT4, build_float_bucket, 0, FORM_DATUM},

	COMPARISONS(F_NUMERIC_, , build_numeric_compare, 0, FORM_DECIMAL),
	{F_NUMERIC_ADD, build_numeric_add, 1, FORM_DECIMAL},
	{F_NUMERIC_SUB, build_numeric_add, -1, FORM_DECIMAL},
	{F_NUMERIC_MUL, build_numeric_multiply, 0, FORM_DECIMAL},
	{F_NUMERIC_DIV, build_numeric_divide, 0, FORM_DECIMAL},
	{F_NUMERIC_UMINUS, build_numeric_negate, 0, FORM_DECIMAL},
	{F_NUMERIC_ABS, build_numeric_negate, 1, FORM_DECIMAL},
	{F_ABS_NUMERIC, build_numeric_negate, 1, FORM_DECIMAL},
	{F_NUMERIC_NUMERIC_INT4, build_numeric_cast, 0, FORM_DATUM},
	{F_ROUND_NUMERIC_INT4, build_numeric_round, ROUND_NEAREST, FORM_DATUM},
	{F_TRUNC_NUMERIC_INT4, build_numeric_round, ROUND_TRUNC, FORM_DATUM},
	{F_FLOOR_NUMERIC, build_numeric_round, ROUND_FLOOR, FORM_DATUM},
	{F_CEIL_NUMERIC, build_numeric_round, ROUND_CEIL, FORM_DATUM},
	{F_CEILING_NUMERIC, build_numeric_round, ROUND_CEIL, FORM_DATUM},
	{F_FLOAT8_NUMERIC, build_numeric_to_float, 0, FORM_DECIMAL},
	{F_WIDTH_BUCKET_NUMERIC_NUMERIC_NUMERIC_INT4, build_numeric_bucket, 0, FORM_DATUM},

	{F_TEXTEQ, build_string_equal, 0, FORM_DATUM},
	{F_TEXTNE, build_string_equal, STRING_NEGATED, FORM_DATUM},
	{F_BPCHAREQ, build_string_equal, STRING_PADDED, FORM_DATUM},
	{F_BPCHARNE, build_string_equal, STRING_PADDED | STRING_NEGATED, FORM_DATUM},
	{F_TEXTLIKE, build_like, 0, FORM_DATUM},
	{F_TEXTNLIKE, build_like, STRING_NEGATED, FORM_DATUM},
	{F_BPCHARLIKE, build_like, 0, FORM_DATUM},
	{F_BPCHARNLIKE, build_like, STRING_NEGATED, FORM_DATUM},
	{F_TEXTICLIKE, build_like, STRING_ANY_CASE, FORM_DATUM},
	{F_TEXTICNLIKE, build_like, STRING_ANY_CASE | STRING_NEGATED, FORM_DATUM},
	{F_SUBSTR_TEXT_INT4_INT4, build_substring, 0, FORM_DATUM},
	{F_SUBSTRING_TEXT_INT4_INT4, build_substring, 0, FORM_DATUM},
	{F_STRPOS, build_string_search, 0, FORM_DATUM},
	{F_POSITION_TEXT_TEXT, build_string_search, 0, FORM_DATUM},
	{F_REPLACE, build_string_search, 0, FORM_DATUM},
	{F_SPLIT_PART, build_split_part, 0, FORM_DATUM},
	{F_TEXTCAT, build_short_call, 0, FORM_DATUM},
	{F_VARCHAR_VARCHAR_INT4_BOOL, build_varchar_cast, 0, FORM_DATUM},

	WORD_COMPARISONS(F_BOOL),
	WORD_COMPARISONS(F_DATE_),
	WORD_COMPARISONS(F_TIME_),
	WORD_COMPARISONS(F_TIMESTAMP_),
	WORD_COMPARISONS(F_TIMESTAMPTZ_),
	WORD_COMPARISONS(F_CASH_),
	{F_ENUM_EQ, build_compare, CMP_EQ, FORM_DATUM},
	{F_ENUM_NE, build_compare, CMP_NE, FORM_DATUM},

	{F_DATE_PLI, build_date_add, 1, FORM_DATUM},
	{F_DATE_MII, build_date_add, -1, FORM_DATUM},
	{F_DATE_MI, build_date_difference, 0, FORM_DATUM},
	{F_TIMESTAMP_DATE, build_time_cast, DATEOID, FORM_DATUM},
	{F_TIMESTAMPTZ_DATE, build_time_cast, DATEOID, FORM_DATUM},
	{F_DATE_TIMESTAMP, build_time_cast, TIMESTAMPOID, FORM_DATUM},
	{F_DATE_TIMESTAMPTZ, build_time_cast, TIMESTAMPTZOID, FORM_DATUM},
	{F_TIMESTAMP_TIMESTAMPTZ, build_time_cast, TIMESTAMPTZOID, FORM_DATUM},
	{F_TIMESTAMPTZ_TIMESTAMP, build_time_cast, TIMESTAMPOID, FORM_DATUM},
	{F_TIME_TIMESTAMP, build_time_cast, TIMESTAMPOID, FORM_DATUM},
	{F_TIME_TIMESTAMPTZ, build_time_cast, TIMESTAMPTZOID, FORM_DATUM},
	{F_TIMEZONE_TEXT_TIMESTAMP, build_at_time_zone, TIMESTAMPOID, FORM_DATUM},
	{F_TIMEZONE_TEXT_TIMESTAMPTZ, build_at_time_zone, TIMESTAMPTZOID, FORM_DATUM},
	{F_TO_TIMESTAMP_FLOAT8, build_epoch_to_timestamp, 0, FORM_DATUM},
	{F_TIMESTAMP_MI, build_timestamp_difference, 0, FORM_DATUM},
	{F_TIMESTAMPTZ_MI, build_timestamp_difference, 0, FORM_DATUM},
	{F_DATE_PL_INTERVAL, build_interval_add, DATEOID, FORM_DATUM},
	{F_DATE_MI_INTERVAL, build_interval_subtract, DATEOID, FORM_DATUM},
	{F_TIMESTAMP_PL_INTERVAL, build_interval_add, TIMESTAMPOID, FORM_DATUM},
	{F_TIMESTAMP_MI_INTERVAL, build_interval_subtract, TIMESTAMPOID, FORM_DATUM},
	{F_TIMESTAMPTZ_PL_INTERVAL, build_interval_add, TIMESTAMPTZOID, FORM_DATUM},
	{F_TIMESTAMPTZ_MI_INTERVAL, build_interval_subtract, TIMESTAMPTZOID, FORM_DATUM},
	{F_EXTRACT_TEXT_DATE, build_date_field, DATEOID, FORM_DATUM},
	{F_EXTRACT_TEXT_TIMESTAMP, build_date_field, TIMESTAMPOID, FORM_DATUM},
	{F_EXTRACT_TEXT_TIMESTAMPTZ, build_date_field, TIMESTAMPTZOID, FORM_DATUM},
	{F_DATE_PART_TEXT_TIMESTAMP, build_date_field, TIMESTAMPOID, FORM_DATUM},
	{F_DATE_PART_TEXT_TIMESTAMPTZ, build_date_field, TIMESTAMPTZOID, FORM_DATUM},
	{F_DATE_TRUNC_TEXT_TIMESTAMP, build_date_trunc, TIMESTAMPOID, FORM_DATUM},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ, build_date_trunc, TIMESTAMPTZOID, FORM_DATUM},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT, build_date_trunc, TIMESTAMPTZOID, FORM_DATUM},
	{F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP, build_date_bin, TIMESTAMPOID, FORM_DATUM},
	{F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ, build_date_bin, TIMESTAMPTZOID, FORM_DATUM},
	{F_TO_CHAR_TIMESTAMP_TEXT, build_to_char, TIMESTAMPOID, FORM_DATUM},
	{F_TO_CHAR_TIMESTAMPTZ_TEXT, build_to_char, TIMESTAMPTZOID, FORM_DATUM},
};

/* clang-format on */

const FunctionKernel *
function_kernel(Oid function)
{
	static const FunctionKernel direct_call = {InvalidOid, build_call, 0, FORM_DATUM};

	if (function >= FirstGenbkiObjectId)
		return NULL;
	for (size_t i = 0; i < lengthof(function_kernels); i++)
		if (function_kernels[i].function == function)
			return &function_kernels[i];
	return function_raising(function) != RAISES_SOMETIMES ? &direct_call : NULL;
}
