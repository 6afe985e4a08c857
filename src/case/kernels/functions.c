/*
 * functions.c
 *		Which kernel stands in for which built-in function.
 *
 * Every function here is strict.  The EXECUTE checks are not made here but by
 * the interpreter, which is given each expression too.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"

/* clang-format off */

/* The six operators whose functions are named prefix, EQ to GE, suffix. */
#define COMPARISONS(prefix, suffix, build, detail, flags) \
	{prefix##EQ##suffix, build, CMP_EQ | (detail), flags}, \
	{prefix##NE##suffix, build, CMP_NE | (detail), flags}, \
	{prefix##LT##suffix, build, CMP_LT | (detail), flags}, \
	{prefix##LE##suffix, build, CMP_LE | (detail), flags}, \
	{prefix##GT##suffix, build, CMP_GT | (detail), flags}, \
	{prefix##GE##suffix, build, CMP_GE | (detail), flags}

#define WORD_COMPARISONS(prefix) COMPARISONS(prefix, , build_compare, 0, 0)
#define CALLED_COMPARISONS(prefix, suffix) COMPARISONS(prefix, suffix, build_call, 0, 0)

#define INTEGER_OPERATORS(prefix, bits) \
	WORD_COMPARISONS(prefix), \
	{prefix##PL, build_integer_add, bits, MAY_RAISE}, \
	{prefix##MI, build_integer_subtract, bits, MAY_RAISE}, \
	{prefix##MUL, build_integer_multiply, bits, MAY_RAISE}, \
	{prefix##DIV, build_integer_divide, bits, MAY_RAISE}

#define INTEGER_TYPE(type, bits) \
	INTEGER_OPERATORS(F_##type, bits), \
	{F_##type##MOD, build_integer_modulo, bits, MAY_RAISE}, \
	{F_MOD_##type##_##type, build_integer_modulo, bits, MAY_RAISE}, \
	{F_##type##UM, build_integer_negate, bits, MAY_RAISE}, \
	{F_##type##ABS, build_integer_abs, bits, MAY_RAISE}, \
	{F_ABS_##type, build_integer_abs, bits, MAY_RAISE}, \
	{F_FLOAT4_##type, build_float_operation, FLOAT_FROM_INTEGER | RESULT_FLOAT4, 0}, \
	{F_FLOAT8_##type, build_float_operation, FLOAT_FROM_INTEGER, 0}, \
	{F_##type##_FLOAT4, build_float_to_integer, (bits) | LEFT_FLOAT4, MAY_RAISE}, \
	{F_##type##_FLOAT8, build_float_to_integer, bits, MAY_RAISE}, \
	{F_##type##_NUMERIC, build_numeric_to_integer, bits, TAKES_DECIMALS | MAY_RAISE}, \
	{F_##type##AND, build_call, 0, 0}, \
	{F_##type##OR, build_call, 0, 0}, \
	{F_NUMERIC_##type, build_numeric_from_integer, 0, 0}

#define FLOAT_OPERATORS(prefix, widths) \
	COMPARISONS(prefix, , build_float_compare, widths, 0), \
	{prefix##PL, build_float_operation, FLOAT_ADD | (widths), MAY_RAISE}, \
	{prefix##MI, build_float_operation, FLOAT_SUBTRACT | (widths), MAY_RAISE}, \
	{prefix##MUL, build_float_operation, FLOAT_MULTIPLY | (widths), MAY_RAISE}, \
	{prefix##DIV, build_float_operation, FLOAT_DIVIDE | (widths), MAY_RAISE}

#define FLOAT_TYPE(type, widths) \
	FLOAT_OPERATORS(F_##type, widths), \
	{F_##type##UM, build_float_operation, FLOAT_NEGATE | (widths), 0}, \
	{F_##type##ABS, build_float_operation, FLOAT_ABS | (widths), 0}, \
	{F_ABS_##type, build_float_operation, FLOAT_ABS | (widths), 0}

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
	{F_INT4_INT2, build_same, 0, 0},
	{F_INT8_INT2, build_same, 0, 0},
	{F_INT8_INT4, build_same, 0, 0},
	{F_INT4_BOOL, build_same, 0, 0},
	{F_INT2_INT4, build_integer_narrow, 16, MAY_RAISE},
	{F_INT2_INT8, build_integer_narrow, 16, MAY_RAISE},
	{F_INT4_INT8, build_integer_narrow, 32, MAY_RAISE},

	FLOAT_TYPE(FLOAT8, 0),
	FLOAT_TYPE(FLOAT4, LEFT_FLOAT4 | RIGHT_FLOAT4 | RESULT_FLOAT4),
	FLOAT_OPERATORS(F_FLOAT48, LEFT_FLOAT4),
	FLOAT_OPERATORS(F_FLOAT84, RIGHT_FLOAT4),
	{F_FLOAT8_FLOAT4, build_float_operation, FLOAT_CAST | LEFT_FLOAT4, 0},
	{F_FLOAT4_FLOAT8, build_float_operation, FLOAT_CAST | RESULT_FLOAT4, MAY_RAISE},
	{F_FLOOR_FLOAT8, build_float_operation, FLOAT_FLOOR, 0},
	{F_CEIL_FLOAT8, build_float_operation, FLOAT_CEIL, 0},
	{F_CEILING_FLOAT8, build_float_operation, FLOAT_CEIL, 0},
	{F_ROUND_FLOAT8, build_float_operation, FLOAT_ROUND, 0},

	/* A sum or product that overflows needs 131,072 digits, and is not reckoned with. */
	COMPARISONS(F_NUMERIC_, , build_numeric_compare, 0, TAKES_DECIMALS),
	{F_NUMERIC_ADD, build_numeric_add, 1, TAKES_DECIMALS},
	{F_NUMERIC_SUB, build_numeric_add, -1, TAKES_DECIMALS},
	{F_NUMERIC_MUL, build_numeric_multiply, 0, TAKES_DECIMALS},
	{F_NUMERIC_DIV, build_numeric_divide, 0, TAKES_DECIMALS | MAY_RAISE},
	{F_NUMERIC_UMINUS, build_numeric_negate, 0, TAKES_DECIMALS},
	{F_NUMERIC_ABS, build_numeric_negate, 1, TAKES_DECIMALS},
	{F_ABS_NUMERIC, build_numeric_negate, 1, TAKES_DECIMALS},
	{F_NUMERIC_NUMERIC_INT4, build_numeric_cast, 0, MAY_RAISE},
	{F_ROUND_NUMERIC_INT4, build_numeric_call, 0, 0},
	{F_TRUNC_NUMERIC_INT4, build_numeric_call, 0, 0},
	{F_FLOOR_NUMERIC, build_numeric_call, 0, 0},
	{F_CEIL_NUMERIC, build_numeric_call, 0, 0},
	{F_CEILING_NUMERIC, build_numeric_call, 0, 0},
	{F_FLOAT8_NUMERIC, build_numeric_call, 0, MAY_RAISE},

	{F_TEXTEQ, build_string_equal, 0, 0},
	{F_TEXTNE, build_string_equal, STRING_NEGATED, 0},
	{F_BPCHAREQ, build_string_equal, STRING_PADDED, 0},
	{F_BPCHARNE, build_string_equal, STRING_PADDED | STRING_NEGATED, 0},
	{F_TEXTLIKE, build_like, 0, 0},
	{F_TEXTNLIKE, build_like, STRING_NEGATED, 0},
	{F_BPCHARLIKE, build_like, 0, 0},
	{F_BPCHARNLIKE, build_like, STRING_NEGATED, 0},
	{F_TEXTICLIKE, build_like, STRING_ANY_CASE, 0},
	{F_TEXTICNLIKE, build_like, STRING_ANY_CASE | STRING_NEGATED, 0},
	{F_TEXT_BPCHAR, build_call, 0, 0},
	{F_LENGTH_TEXT, build_call, 0, 0},
	{F_CHAR_LENGTH_TEXT, build_call, 0, 0},
	{F_LENGTH_BPCHAR, build_call, 0, 0},
	{F_LEFT, build_call, 0, 0},
	{F_RIGHT, build_call, 0, 0},
	{F_BTRIM_TEXT, build_call, 0, 0},
	{F_LOWER_TEXT, build_call, 0, 0},
	{F_UPPER_TEXT, build_call, 0, 0},

	WORD_COMPARISONS(F_BOOL),
	WORD_COMPARISONS(F_DATE_),
	WORD_COMPARISONS(F_TIME_),
	WORD_COMPARISONS(F_TIMESTAMP_),
	WORD_COMPARISONS(F_TIMESTAMPTZ_),
	WORD_COMPARISONS(F_CASH_),
	{F_ENUM_EQ, build_compare, CMP_EQ, 0},
	{F_ENUM_NE, build_compare, CMP_NE, 0},
	{F_ENUM_LT, build_call, 0, 0},
	{F_ENUM_LE, build_call, 0, 0},
	{F_ENUM_GT, build_call, 0, 0},
	{F_ENUM_GE, build_call, 0, 0},

	CALLED_COMPARISONS(F_DATE_, _TIMESTAMP),
	CALLED_COMPARISONS(F_DATE_, _TIMESTAMPTZ),
	CALLED_COMPARISONS(F_TIMESTAMP_, _DATE),
	CALLED_COMPARISONS(F_TIMESTAMP_, _TIMESTAMPTZ),
	CALLED_COMPARISONS(F_TIMESTAMPTZ_, _DATE),
	CALLED_COMPARISONS(F_TIMESTAMPTZ_, _TIMESTAMP),
	{F_DATE_PLI, build_date_add, 1, MAY_RAISE},
	{F_DATE_MII, build_date_add, -1, MAY_RAISE},
	{F_DATE_MI, build_date_difference, 0, MAY_RAISE},
	{F_TIMESTAMP_DATE, build_date_cast, DATEOID, MAY_RAISE},
	{F_TIMESTAMPTZ_DATE, build_date_cast, DATEOID, MAY_RAISE},
	{F_DATE_TIMESTAMP, build_date_cast, TIMESTAMPOID, MAY_RAISE},
	{F_DATE_TIMESTAMPTZ, build_date_cast, TIMESTAMPTZOID, MAY_RAISE},
	{F_TIMESTAMP_MI, build_timestamp_difference, 0, MAY_RAISE},
	{F_TIMESTAMPTZ_MI, build_timestamp_difference, 0, MAY_RAISE},
	{F_DATE_PL_INTERVAL, build_interval_shift, DATEOID, MAY_RAISE},
	{F_DATE_MI_INTERVAL, build_interval_shift, DATEOID, MAY_RAISE},
	{F_TIMESTAMP_PL_INTERVAL, build_interval_shift, TIMESTAMPOID, MAY_RAISE},
	{F_TIMESTAMP_MI_INTERVAL, build_interval_shift, TIMESTAMPOID, MAY_RAISE},
	{F_TIMESTAMPTZ_PL_INTERVAL, build_interval_shift, TIMESTAMPTZOID, MAY_RAISE},
	{F_TIMESTAMPTZ_MI_INTERVAL, build_interval_shift, TIMESTAMPTZOID, MAY_RAISE},
	{F_EXTRACT_TEXT_DATE, build_date_field, DATEOID, MAY_RAISE},
	{F_EXTRACT_TEXT_TIMESTAMP, build_date_field, TIMESTAMPOID, MAY_RAISE},
	{F_EXTRACT_TEXT_TIMESTAMPTZ, build_date_field, TIMESTAMPTZOID, MAY_RAISE},
	{F_DATE_PART_TEXT_TIMESTAMP, build_date_field, TIMESTAMPOID, MAY_RAISE},
	{F_DATE_PART_TEXT_TIMESTAMPTZ, build_date_field, TIMESTAMPTZOID, MAY_RAISE},
	{F_DATE_TRUNC_TEXT_TIMESTAMP, build_date_trunc, TIMESTAMPOID, MAY_RAISE},
	{F_DATE_TRUNC_TEXT_TIMESTAMPTZ, build_date_trunc, TIMESTAMPTZOID, MAY_RAISE},
};

/* clang-format on */

const FunctionKernel *
function_kernel(Oid function)
{
	/* To be leakproof, a function must not raise an error that depends on its arguments. */
	static const FunctionKernel leakproof = {InvalidOid, build_call, 0, 0};

	if (function >= FirstGenbkiObjectId)
		return NULL;
	for (size_t i = 0; i < lengthof(function_kernels); i++)
		if (function_kernels[i].function == function)
			return &function_kernels[i];

	if (get_func_leakproof(function) && func_strict(function) &&
		func_volatile(function) == PROVOLATILE_IMMUTABLE)
		return &leakproof;
	return NULL;
}
