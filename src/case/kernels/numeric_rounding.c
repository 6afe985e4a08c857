/*
 * numeric_rounding.c
 *		Kernels that round a numeric: round, trunc, floor, ceil and the casts.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "case/kernels/kernels.h"
#include "case/kernels/leaves.h"
#include "case/vector/decimal_word.h"
#include "case/vector/float_word.h"
#include "common/numeric_layout.h"

/* The divisor is positive.  Only ROUND_NEAREST needs both to be digits of a word. */
static inline int64
rounded_quotient(int64 dividend, int64 divisor, Rounding rounding)
{
	switch (rounding)
	{
		case ROUND_NEAREST:
			return (dividend + (dividend < 0 ? -divisor : divisor) / 2) / divisor;
		case ROUND_FLOOR:
			return floor_quotient(dividend, divisor);
		case ROUND_CEIL:
			return -floor_quotient(-dividend, divisor);
		default:
			return dividend / divisor;
	}
}

/* Gives the digits at another scale, unless they do not fit. */
static inline bool
rescale(int64 word, int scale, Rounding rounding, int64 *digits)
{
	if (decimal_is_boxed(word))
		return false;
	if (scale >= decimal_scale(word))
		return !pg_mul_s64_overflow(decimal_digits(word),
									powers_of_ten[scale - decimal_scale(word)], digits);

	*digits = rounded_quotient(decimal_digits(word), powers_of_ten[decimal_scale(word) - scale],
							   rounding);
	return true;
}

static pg_noinline void
round_in_server(Step *step, size_t row, int64 word, int scale)
{
	static const PGFunction functions[] = {[ROUND_NEAREST] = numeric_round,
										   [ROUND_TRUNC] = numeric_trunc,
										   [ROUND_FLOOR] = numeric_floor,
										   [ROUND_CEIL] = numeric_ceil};
	Datum numeric = decimal_to_numeric(step->program, word);

	if (numeric_is_modest(numeric))
		step->values[row] =
			decimal_from_numeric(step->program, DirectFunctionCall2(functions[step->key.detail],
																	numeric, Int32GetDatum(scale)));
	else
		mask_add(&step->deferred, row);
}

/* The step's detail is the Rounding. */
static void
round_rows(Step *step, Vector words, Vector scales, const Mask *rows)
{
	foreach_row(row, *rows)
	{
		int64 word = vector_at(words, row);
		int scale = (int) vector_at(scales, row);
		int64 digits;

		if (unlikely(scale < 0 || !rescale(word, scale, step->key.detail, &digits) ||
					 !decimal_make(digits, scale, &step->values[row])))
			round_in_server(step, row, word, scale);
	}
}

static void
round_kernel(Step *step, const Mask *rows)
{
	round_rows(step, step_arg(step, 0), step_arg(step, 1), rows);
}

/* floor(a / b) is how reports make bins.  The state is the division's step, for the other rows. */
static void
whole_quotient_kernel(Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, 1);
	int64 limit = powers_of_ten[QUOTIENT_EXACT_DIGITS];
	Step *quotient = step->state;
	Mask others = NO_ROWS;

	foreach_row(row, *rows)
	{
		int64 a;
		int64 b;

		if (likely(decimal_align(vector_at(left, row), vector_at(right, row), &a, &b) >= 0 &&
				   b > 0 && a < limit && a > -limit))
			decimal_make(rounded_quotient(a, b, step->key.detail), 0, &step->values[row]);
		else
			mask_add(&others, row);
	}
	if (mask_is_empty(&others))
		return;

	step_run(quotient, &others);
	step->deferred |= others & quotient->deferred;
	others &= ~quotient->deferred;
	round_rows(step, step_vector(quotient), scalar_of(&(int64){0}), &others);
}

/* A second argument is the scale. */
Step *
build_numeric_round(const Call *call)
{
	Step *arg = step_decode(call->args[0]);
	Step *scale = call->nargs > 1 ? call->args[1] : step_integer(call->program, 0);
	StepKey key = {
		.kernel = round_kernel, .form = FORM_DECIMAL, .nargs = 2, .detail = call->detail};
	Step *step;

	if (step_is_quotient(arg) && !arg->scalar && call->detail != ROUND_NEAREST &&
		step_constant(scale) != NULL && scale->scalar_value == 0)
	{
		key.kernel = whole_quotient_kernel;
		key.args = arg->key.args;
		step = step_make(call->program, &key);
		step->state = arg;
		return step;
	}
	key.args = (Step *[]){arg, step_within(scale, -DECIMAL_MAX_SCALE, DECIMAL_MAX_SCALE)};
	return step_make(call->program, &key);
}

/* The detail is the typmod. */
static void
cast_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int64 bound =
		powers_of_ten[Min(numeric_precision_of((int32) step->key.detail), DECIMAL_MAX_SCALE)];
	int scale = numeric_scale_of((int32) step->key.detail);

	foreach_row(row, *rows)
	{
		int64 digits;

		if (unlikely(!rescale(vector_at(arg, row), scale, ROUND_NEAREST, &digits) ||
					 digits >= bound || digits <= -bound ||
					 !decimal_make(digits, scale, &step->values[row])))
			mask_add(&step->deferred, row);
	}
}

/* The cast to numeric(p, s). */
Step *
build_numeric_cast(const Call *call)
{
	const Const *typmod = step_constant(call->args[1]);
	int32 detail = typmod != NULL ? DatumGetInt32(typmod->constvalue) : -1;
	Step *arg;

	if (detail < VARHDRSZ || numeric_scale_of(detail) < 0 ||
		numeric_scale_of(detail) > DECIMAL_MAX_SCALE)
		return NULL;

	arg = step_decode(call->args[0]);
	return step_make(
		call->program,
		&(StepKey){.kernel = cast_kernel, .form = FORM_DECIMAL, STEP_ARGS(arg), .detail = detail});
}

static void
to_integer_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	foreach_row(row, *rows)
	{
		mask_add_if(&step->deferred, row,
					!rescale(vector_at(arg, row), 0, ROUND_NEAREST, &step->values[row]));
	}
}

/* The detail is the bits in the result's type. */
Step *
build_numeric_to_integer(const Call *call)
{
	Step *rounded =
		step_make(call->program, &(StepKey){.kernel = to_integer_kernel, STEP_ARGS(call->args[0])});

	return build_integer_narrow(
		&(Call){.program = call->program, STEP_ARGS(rounded), .detail = call->detail});
}

/*
 * The server prints the numeric and reads it back, which gives the nearest
 * float.  So does one division, where the digits and the unit are exact floats.
 */
static void
to_float_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	foreach_row(row, *rows)
	{
		int64 word = vector_at(arg, row);
		Datum numeric;

		if (likely(!decimal_is_boxed(word) && llabs(decimal_digits(word)) <= INT64CONST(1) << 53))
			step->values[row] = word_from_float(
				(float8) decimal_digits(word) / (float8) powers_of_ten[decimal_scale(word)], false);
		else if (numeric_is_modest(numeric = decimal_to_numeric(step->program, word)))
			step->values[row] = (int64) DirectFunctionCall1(numeric_float8, numeric);
		else
			mask_add(&step->deferred, row);
	}
}

Step *
build_numeric_to_float(const Call *call)
{
	return step_make(call->program,
					 &(StepKey){.kernel = to_float_kernel, STEP_ARGS(call->args[0])});
}
