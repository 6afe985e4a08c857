/*
 * numerics.c
 *		Kernels for numeric, as scaled integers.
 *
 * What does not fit a word goes to the server's own routine if that cannot
 * raise, and is deferred otherwise.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "case/kernels/kernels.h"
#include "case/vector/decimal_word.h"

static void
decode_kernel(Step *step, const Mask *rows)
{
	decimals_from_numerics(step->program, step_arg(step, 0), rows, step->values);
}

static void
encode_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	foreach_row(row, *rows)
	{
		step->values[row] = (int64) decimal_to_numeric(step->program, vector_at(arg, row));
	}
}

Step *
step_decode(Step *arg)
{
	if (arg->key.kernel == encode_kernel)
		return arg->key.args[0];
	return step_make(arg->program,
					 &(StepKey){.kernel = decode_kernel, .form = FORM_DECIMAL, STEP_ARGS(arg)});
}

Step *
step_encode(Step *arg)
{
	if (arg->key.kernel == decode_kernel)
		return arg->key.args[0];
	return step_make(arg->program, &(StepKey){.kernel = encode_kernel, STEP_ARGS(arg)});
}

/* An operand that was decoded still has its numeric. */
static Datum
operand_numeric(const Step *step, int arg, size_t row)
{
	const Step *operand = step->key.args[arg];
	int64 word = vector_at(step_vector(operand), row);

	if (operand->key.kernel == decode_kernel && !decimal_is_boxed(word))
		return (Datum) vector_at(step_arg(operand, 0), row);
	return decimal_to_numeric(step->program, word);
}

/*
 * Calls one of the server's operators for a row that does not fit.  Returns
 * false, having deferred the row, unless both operands are modest.
 */
static pg_noinline bool
call_server(Step *step, size_t row, PGFunction function, Datum *result)
{
	Datum left = operand_numeric(step, 0, row);
	Datum right = operand_numeric(step, 1, row);

	if (!numeric_is_modest(left) || !numeric_is_modest(right))
	{
		mask_add(&step->deferred, row);
		return false;
	}
	*result = DirectFunctionCall2(function, left, right);
	return true;
}

static void
compute_exactly(Step *step, size_t row, PGFunction function)
{
	Datum result;

	if (call_server(step, row, function, &result))
		step->values[row] = decimal_from_numeric(step->program, result);
}

/* Words of one scale compare as integers.  Fails if scales differ, or the constant is finer. */
static bool
compare_with_constant(Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	int64 first = vector_at(left, mask_next(rows, 0));
	int64 differences = 0;
	int64 unused;
	int64 constant;

	if (!step->key.args[1]->scalar ||
		decimal_align(first, step->key.args[1]->scalar_value, &unused, &constant) !=
			decimal_scale(first) ||
		!decimal_make(constant, decimal_scale(first), &constant))
		return false;

	foreach_row(row, *rows)
	{
		differences |= vector_at(left, row) ^ first;
	}
	if (decimal_scale(differences) != 0)
		return false;
	simd_compare(step->key.detail, left, scalar_of(&constant), rows, &step->truth);
	return true;
}

static void
compare_kernel(Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, 1);
	Comparison comparison = step->key.detail;

	if (compare_with_constant(step, rows))
		return;
	foreach_row(row, *rows)
	{
		int64 a;
		int64 b;
		Datum order;

		if (likely(decimal_align(vector_at(left, row), vector_at(right, row), &a, &b) >= 0))
			mask_add_if(&step->truth, row, comparison_holds(comparison, a, b));
		else if (call_server(step, row, numeric_cmp, &order))
			mask_add_if(&step->truth, row, comparison_holds(comparison, DatumGetInt32(order), 0));
	}
}

static void
add_kernel(Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, 1);
	bool subtract = step->key.detail < 0;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		int64 a;
		int64 b;
		int scale = decimal_align(vector_at(left, row), vector_at(right, row), &a, &b);

		if (unlikely(scale < 0 ||
					 (subtract ? pg_sub_s64_overflow(a, b, &a) : pg_add_s64_overflow(a, b, &a)) ||
					 !decimal_make(a, scale, &values[row])))
			compute_exactly(step, row, subtract ? numeric_sub : numeric_add);
	}
}

/* The sum of the scales is too large if either is boxed. */
static void
multiply_kernel(Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, 1);
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		int64 a = vector_at(left, row);
		int64 b = vector_at(right, row);
		int64 digits;

		if (unlikely(pg_mul_s64_overflow(decimal_digits(a), decimal_digits(b), &digits) ||
					 !decimal_make(digits, decimal_scale(a) + decimal_scale(b), &values[row])))
			compute_exactly(step, row, numeric_mul);
	}
}

/* The server chooses a quotient's scale, so it does the division. */
static void
divide_kernel(Step *step, const Mask *rows)
{
	Vector right = step_arg(step, 1);

	foreach_row(row, *rows)
	{
		int64 divisor = vector_at(right, row);

		if (decimal_is_boxed(divisor) || decimal_digits(divisor) == 0)
			mask_add(&step->deferred, row);
		else
			compute_exactly(step, row, numeric_div);
	}
}

/* Negates every value, or with a detail of 1 only the negative ones. */
static void
negate_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	bool absolute = step->key.detail;

	foreach_row(row, *rows)
	{
		int64 word = vector_at(arg, row);
		int64 digits = decimal_digits(word);

		if (!decimal_make(absolute && digits > 0 ? digits : -digits, decimal_scale(word),
						  &step->values[row]))
			mask_add(&step->deferred, row);
	}
}

/* The detail is the scale at which the integer holds the digits. */
static void
from_integer_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int scale = (int) step->key.detail;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		int64 value = vector_at(arg, row);

		if (unlikely(!decimal_make(value, scale, &values[row])))
			values[row] = decimal_from_numeric(step->program, numeric_from_digits(value, scale));
	}
}

#define NUMERIC_BUILDER(name, result_form) \
	Step *build_numeric_##name(const Call *call) \
	{ \
		return step_make(call->program, &(StepKey){.kernel = name##_kernel, \
												   .form = (result_form), \
												   .nargs = call->nargs, \
												   .args = call->args, \
												   .detail = call->detail}); \
	}

NUMERIC_BUILDER(compare, FORM_MASK)
NUMERIC_BUILDER(add, FORM_DECIMAL)
NUMERIC_BUILDER(multiply, FORM_DECIMAL)
NUMERIC_BUILDER(divide, FORM_DECIMAL)
NUMERIC_BUILDER(negate, FORM_DECIMAL)
NUMERIC_BUILDER(from_integer, FORM_DECIMAL)

bool
step_is_quotient(const Step *step)
{
	return step->key.kernel == divide_kernel;
}

static void
modest_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	foreach_row(row, *rows)
	{
		mask_add_if(&step->deferred, row, !numeric_is_modest((Datum) vector_at(arg, row)));
	}
}

static Step *
step_modest_guard(Step *arg)
{
	return step_make(arg->program,
					 &(StepKey){.kernel = modest_kernel, .form = FORM_MASK, STEP_ARGS(arg)});
}

/*
 * The server multiplies by the count before it divides, so its bucket is exact
 * as far as QUOTIENT_EXACT_DIGITS go.  The detail is the count, and the state is
 * the step that calls the server, for the other rows.
 */
static void
bucket_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	int64 low = step->key.args[1]->scalar_value;
	int64 high = step->key.args[2]->scalar_value;
	int64 count = step->key.detail;
	int64 limit = powers_of_ten[QUOTIENT_EXACT_DIGITS] / count / 2;
	Step *server = step->state;
	Mask others = NO_ROWS;

	foreach_row(row, *rows)
	{
		int64 word = vector_at(arg, row);
		int64 value;
		int64 first;
		int64 last;
		int scale = decimal_align(word, low, &value, &first);

		if (unlikely(scale < 0 || decimal_align(word, high, &value, &last) != scale ||
					 first >= last || first < -limit || last > limit))
			mask_add(&others, row);
		else if (value < first || value >= last)
			step->values[row] = value < first ? 0 : count + 1;
		else
			step->values[row] = (value - first) * count / (last - first) + 1;
	}
	if (mask_is_empty(&others))
		return;

	step_run(server, &others);
	step->deferred |= others & server->deferred;
	simd_copy(step->values, step_vector(server), &others);
}

/* width_bucket(), with constant bounds that are modest and differ. */
Step *
build_numeric_bucket(const Call *call)
{
	Datum low = (Datum) call->args[1]->scalar_value;
	Datum high = (Datum) call->args[2]->scalar_value;
	Step *decimals[3];
	Step *server;
	Step *step;

	if (!has_constant_buckets(call) || !numeric_is_modest(low) || !numeric_is_modest(high) ||
		DatumGetBool(DirectFunctionCall2(numeric_eq, low, high)))
		return NULL;
	server = step_call(call, step_modest_guard(call->args[0]));
	if (server->scalar)
		return server;

	for (size_t i = 0; i < lengthof(decimals); i++)
		decimals[i] = step_decode(call->args[i]);
	step = step_make(call->program, &(StepKey){.kernel = bucket_kernel,
											   .nargs = lengthof(decimals),
											   .args = decimals,
											   .detail = call->args[3]->scalar_value});
	step->state = server;
	return step;
}
