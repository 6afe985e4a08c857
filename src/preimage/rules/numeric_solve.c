/*
 * numeric_solve.c
 *		Preimages of functions of numeric, which has no next value to search for.
 *
 * Each function is solved on paper instead.  This file has what they share:
 * infinities, NaN, direction, and rounding to a scale.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/numeric.h"

#include "preimage/rules/numeric_solve.h"

/* Sums, products and quotients of such numbers are far from every limit of numeric. */
#define MODERATE_MAGNITUDE 1e100
#define MODERATE_SCALE 1000

/* A quotient has at least 16 significant digits.  Around zero, the nudge stops shrinking. */
#define NUDGE_DIGITS 11
#define NUDGE_FLOOR 1e-6

Datum
decimal_from_integer(int64 value)
{
	return NumericGetDatum(int64_to_numeric(value));
}

int
decimal_sign(Datum value)
{
	return decimal_compare(value, decimal_from_integer(0));
}

static double
magnitude(Datum value)
{
	return fabs(order_approximate(order_of_type(NUMERICOID), value));
}

bool
decimal_is_moderate(Datum value)
{
	double size = magnitude(value);

	return size < MODERATE_MAGNITUDE &&
		   (size > 1 / MODERATE_MAGNITUDE || decimal_sign(value) == 0) &&
		   decimal_min_scale(value) <= MODERATE_SCALE;
}

/* digit * 10^exponent */
static Datum
decimal_digit(int digit, int exponent)
{
	char literal[32];

	if (exponent == 0)
		return decimal_from_integer(digit);
	snprintf(literal, sizeof(literal), "%de%d", digit, exponent);
	return DirectFunctionCall3(numeric_in, CStringGetDatum(literal), ObjectIdGetDatum(InvalidOid),
							   Int32GetDatum(-1));
}

/* A decimal place that every quotient near this value has. */
static int
nudge_scale(Datum value)
{
	return NUDGE_DIGITS - (int) floor(log10(fmax(magnitude(value), NUDGE_FLOOR)));
}

Datum
decimal_nudge(Datum value, int direction)
{
	return decimal_add(value, decimal_digit(direction, -nudge_scale(value)));
}

bool
decimal_is_open_end(PreimageCut cut, int outward)
{
	int scale = decimal_min_scale(cut.value);

	return (cut.side == PREIMAGE_BEFORE) == (outward > 0) &&
		   (scale == 0 || scale <= nudge_scale(cut.value));
}

/*
 * Makes a cut on the output type into one on numeric.  Clears *exact for a
 * float, since many numerics round to it.
 */
static PreimageCut
numeric_cut(const ValueOrder *output, PreimageCut cut, int outward, bool *exact)
{
	int64 ordinal;
	double value;

	if (output->kind == ORDER_NUMERIC)
		return cut;
	ordinal = order_ordinal(output, cut.value);
	if (output->kind == ORDER_INTEGER)
		return preimage_before(decimal_from_integer(ordinal));

	/* Overflow is an error, so only an infinity gives one. */
	if (ordinal == output->min + 1)
		return preimage_after(order_nonfinite(order_of_type(NUMERICOID), -get_float8_infinity()));
	value = order_approximate(output, cut.value);
	if (isfinite(value))
	{
		*exact = false;
		value = order_approximate(output, order_value(output, outward < 0 ? ordinal - 1 : ordinal));
	}
	return preimage_before(DirectFunctionCall1(float8_numeric, Float8GetDatum(value)));
}

/*
 * Moves one end of an output interval to the inputs, leaving NaN out.  Returns
 * false if its value is too large to work with.
 */
static bool
solve_cut(const DecimalFunction *function, const ValueOrder *output, PreimageCut *cut, int outward,
		  bool *exact)
{
	const ValueOrder *input = order_of_type(NUMERICOID);
	double infinity = function->falls ? -get_float8_infinity() : get_float8_infinity();

	if (preimage_has_value(*cut))
		*cut = numeric_cut(output, *cut, outward, exact);

	if (cut->side == PREIMAGE_FIRST)
		*cut = preimage_before(order_nonfinite(input, -infinity));
	else if (cut->side == PREIMAGE_LAST || numeric_is_nan(DatumGetNumeric(cut->value)))
		*cut = preimage_after(order_nonfinite(input, infinity));
	else if (numeric_is_inf(DatumGetNumeric(cut->value)))
		cut->value = order_nonfinite(input, decimal_sign(cut->value) > 0 ? infinity : -infinity);
	else if (magnitude(cut->value) < MODERATE_MAGNITUDE)
		*exact &= function->solve(cut, outward, function->arg);
	else
		return false;

	if (function->falls)
		*cut = order_mirror_cut(*cut);
	return true;
}

PreimageAnswer
decimal_preimage(PreimageRequest *request, DecimalFunction function)
{
	const ValueOrder *output = order_of_type(request->output_type);
	bool exact = true;

	for (int i = 0; i < request->noutputs; i++)
	{
		PreimageCut from = request->outputs[i].from;
		PreimageCut to = request->outputs[i].to;

		if (to.side == PREIMAGE_LAST)
			request->add(
				request,
				preimage_before(order_nonfinite(order_of_type(NUMERICOID), get_float8_nan())),
				preimage_last());

		/* Past either end of an integer type the call fails, which the query's test reports. */
		if (output->kind == ORDER_INTEGER && !(preimage_has_value(from) && preimage_has_value(to)))
			exact = false;

		if (!solve_cut(&function, output, &from, -1, &exact) ||
			!solve_cut(&function, output, &to, 1, &exact))
			return PREIMAGE_DECLINED;
		request->add(request, function.falls ? to : from, function.falls ? from : to);
	}
	return exact ? PREIMAGE_EXACT : PREIMAGE_OUTER;
}

/* Finds the first output beyond the cut, and then where the inputs start to round to that. */
PreimageCut
decimal_before_rounding(PreimageCut cut, Rounding rounding, int scale)
{
	Datum step = decimal_digit(1, -scale);
	Datum output = DirectFunctionCall2(numeric_trunc, cut.value, Int32GetDatum(scale));
	int order = decimal_compare(output, cut.value);
	Datum half_way;

	if (order < 0 || (order == 0 && cut.side == PREIMAGE_AFTER))
		output = decimal_add(output, step);

	if (rounding == ROUND_TOWARD_ZERO)
		rounding = decimal_sign(output) > 0 ? ROUND_DOWN : ROUND_UP;
	if (rounding == ROUND_DOWN)
		return preimage_before(output);
	if (rounding == ROUND_UP)
		return preimage_after(decimal_subtract(output, step));
	half_way = decimal_subtract(output, decimal_digit(5, -scale - 1));
	return decimal_sign(output) > 0 ? preimage_before(half_way) : preimage_after(half_way);
}

typedef struct RoundingCall
{
	Rounding rounding;
	int scale;
} RoundingCall;

static bool
solve_rounding(PreimageCut *cut, int outward, const void *arg)
{
	const RoundingCall *call = arg;

	*cut = decimal_before_rounding(*cut, call->rounding, call->scale);
	return true;
}

PreimageAnswer
decimal_rounding_preimage(PreimageRequest *request, Rounding rounding, int scale)
{
	RoundingCall call = {rounding, scale};

	if (scale < -MODERATE_SCALE || scale > MODERATE_SCALE)
		return PREIMAGE_DECLINED;
	return decimal_preimage(request, (DecimalFunction){.solve = solve_rounding, .arg = &call});
}
