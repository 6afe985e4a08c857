/*
 * number_casts.c
 *		Rules for the casts among smallint, integer, bigint, float4, float8 and numeric.
 *
 *		i::float8 >= 2.5	i >= 3
 *		x::integer = 2		x >= 1.5 AND x <= 2.5, for a float8 x
 *
 * Every one of them keeps the order, though most merge neighbouring values.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "common/numeric_layout.h"
#include "preimage/rules/monotonic.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"

static Datum
cast_integer(const Monotonic *self, Datum input, bool *fails)
{
	int64 value = order_ordinal(self->input, input);

	switch (self->output->type)
	{
		case FLOAT4OID:
			return Float4GetDatum((float4) value);
		case FLOAT8OID:
			return Float8GetDatum((float8) value);
		case NUMERICOID:
			return decimal_from_integer(value);
		default:
			return monotonic_clamp(self, value, fails);
	}
}

static Datum
cast_float(const Monotonic *self, Datum input, bool *fails)
{
	double value = order_approximate(self->input, input);

	switch (self->output->type)
	{
		case FLOAT4OID:
			*fails |= isinf((float4) value);
			return Float4GetDatum((float4) value);
		case FLOAT8OID:
			return Float8GetDatum(value);
		case NUMERICOID:
			return DirectFunctionCall1(
				self->input->type == FLOAT4OID ? float4_numeric : float8_numeric, input);
		default:
			value = rint(value);
			*fails |= !(value >= (double) self->output->min && value < -(double) self->output->min);
			return order_value(self->output, order_ordinal_near(self->output, value));
	}
}

/* The cut is already at the neighbouring float, but as a numeric of only 15 digits. */
static bool
solve_numeric_to_float(PreimageCut *cut, int outward, const void *arg)
{
	cut->value = decimal_nudge(cut->value, outward);
	return false;
}

static Datum
cast_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	OrderKind from = order_of_type(request->input_type)->kind;

	claim_order(request, false,
				from == ORDER_INTEGER && order_of_type(request->output_type)->kind != ORDER_FLOAT);
	if (from != ORDER_NUMERIC)
		PG_RETURN_PREIMAGE(monotonic_preimage(
			request, (Monotonic){.call = from == ORDER_INTEGER ? cast_integer : cast_float}));
	if (order_of_type(request->output_type)->kind == ORDER_FLOAT)
		PG_RETURN_PREIMAGE(
			decimal_preimage(request, (DecimalFunction){.solve = solve_numeric_to_float}));
	PG_RETURN_PREIMAGE(decimal_rounding_preimage(request, ROUND_HALF_AWAY, 0));
}

/* x::numeric(p, s) rounds.  It also fails for large values, so the query's test stays. */
static Datum
numeric_typmod_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	int32 typmod = DatumGetInt32(request->args[1]);

	if (typmod < VARHDRSZ ||
		decimal_rounding_preimage(request, ROUND_HALF_AWAY, numeric_scale_of(typmod)) ==
			PREIMAGE_DECLINED)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	request->order = PREIMAGE_NEVER_DECREASES;
	PG_RETURN_PREIMAGE(PREIMAGE_OUTER);
}

#define CAST(oid) RULE(oid, cast_rule, 0, RULE_RISES)

/* clang-format off */
const PreimageRule number_cast_rules[] = {
	CAST(F_INT2_INT4), CAST(F_INT2_INT8), CAST(F_INT2_FLOAT4), CAST(F_INT2_FLOAT8), CAST(F_INT2_NUMERIC),
	CAST(F_INT4_INT2), CAST(F_INT4_INT8), CAST(F_INT4_FLOAT4), CAST(F_INT4_FLOAT8), CAST(F_INT4_NUMERIC),
	CAST(F_INT8_INT2), CAST(F_INT8_INT4), CAST(F_INT8_FLOAT4), CAST(F_INT8_FLOAT8), CAST(F_INT8_NUMERIC),
	CAST(F_FLOAT4_INT2), CAST(F_FLOAT4_INT4), CAST(F_FLOAT4_INT8), CAST(F_FLOAT4_FLOAT8), CAST(F_FLOAT4_NUMERIC),
	CAST(F_FLOAT8_INT2), CAST(F_FLOAT8_INT4), CAST(F_FLOAT8_INT8), CAST(F_FLOAT8_FLOAT4), CAST(F_FLOAT8_NUMERIC),
	CAST(F_NUMERIC_INT2), CAST(F_NUMERIC_INT4), CAST(F_NUMERIC_INT8), CAST(F_NUMERIC_FLOAT4), CAST(F_NUMERIC_FLOAT8),
	RULE(F_NUMERIC_NUMERIC_INT4, numeric_typmod_rule, 0, RULE_RISES),
	{0},
};
/* clang-format on */
