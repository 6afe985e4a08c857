/*
 * rounding.c
 *		Rules for floor, ceil, round and trunc.
 *
 *		floor(x) = 3	x >= 3 AND x < 4
 *		trunc(x) = 0	x > -1 AND x < 1
 *		round(x) = 3	x >= 2.5 AND x < 3.5 for numeric, which rounds halves away
 *						from zero, but x > 2.5 AND x < 3.5 for float8, which rounds
 *						them to even
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "preimage/rules/monotonic.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"

/* The float8 forms fail for no input, so the search calls the server's own. */
static Datum
call_float_rounding(const Monotonic *self, Datum input, bool *fails)
{
	return DirectFunctionCall1(*(const PGFunction *) self->arg, input);
}

static PreimageAnswer
rounding_preimage(PreimageRequest *request, PGFunction for_float, Rounding for_numeric)
{
	request->order = PREIMAGE_NEVER_DECREASES;
	if (request->input_type == FLOAT8OID)
		return monotonic_preimage(request,
								  (Monotonic){.call = call_float_rounding, .arg = &for_float});
	return decimal_rounding_preimage(request, for_numeric,
									 request->nargs > 1 ? DatumGetInt32(request->args[1]) : 0);
}

static Datum
floor_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(rounding_preimage(PG_GETARG_PREIMAGE_REQUEST(), dfloor, ROUND_DOWN));
}

static Datum
ceil_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(rounding_preimage(PG_GETARG_PREIMAGE_REQUEST(), dceil, ROUND_UP));
}

static Datum
round_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(rounding_preimage(PG_GETARG_PREIMAGE_REQUEST(), dround, ROUND_HALF_AWAY));
}

static Datum
trunc_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(rounding_preimage(PG_GETARG_PREIMAGE_REQUEST(), dtrunc, ROUND_TOWARD_ZERO));
}

/* The planner inlines round(numeric) and trunc(numeric) as the forms with a scale. */
const PreimageRule rounding_rules[] = {
	RULE(F_FLOOR_FLOAT8, floor_rule, 0, RULE_RISES),
	RULE(F_FLOOR_NUMERIC, floor_rule, 0, RULE_RISES),
	RULE(F_CEIL_FLOAT8, ceil_rule, 0, RULE_RISES),
	RULE(F_CEIL_NUMERIC, ceil_rule, 0, RULE_RISES),
	RULE(F_CEILING_FLOAT8, ceil_rule, 0, RULE_RISES),
	RULE(F_CEILING_NUMERIC, ceil_rule, 0, RULE_RISES),
	RULE(F_ROUND_FLOAT8, round_rule, 0, RULE_RISES),
	RULE(F_ROUND_NUMERIC_INT4, round_rule, 0, RULE_RISES),
	RULE(F_TRUNC_FLOAT8, trunc_rule, 0, RULE_RISES),
	RULE(F_TRUNC_NUMERIC_INT4, trunc_rule, 0, RULE_RISES),
	{0},
};
