/*
 * floats.c
 *		Kernels for float4 and float8.
 *
 * A float4 is computed as a float8 and rounded.  For + - * and / that gives
 * the same bits, because a float8 has more than twice the precision.
 */
#include "postgres.h"

#include <float.h>

#include "case/kernels/kernels.h"
#include "case/vector/float_word.h"

#define WIDTH_FLAGS (LEFT_FLOAT4 | RIGHT_FLOAT4 | RESULT_FLOAT4)

static void
rank_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	bool is_float4 = step->key.detail;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		values[row] = float_rank(word_to_float(vector_at(arg, row), is_float4));
	}
}

static Step *
step_rank(Step *arg, bool is_float4)
{
	return step_make(arg->program,
					 &(StepKey){.kernel = rank_kernel, STEP_ARGS(arg), .detail = is_float4});
}

Step *
step_float_guard(Step *arg, float8 limit)
{
	return step_within(step_rank(arg, false), float_rank(-limit), float_rank(limit));
}

/* A column is ranked once, however many conditions compare it. */
Step *
build_float_compare(const Call *call)
{
	return step_compare(call->detail & ~WIDTH_FLAGS,
						step_rank(call->args[0], call->detail & LEFT_FLOAT4),
						step_rank(call->args[1], call->detail & RIGHT_FLOAT4));
}

static pg_attribute_always_inline float8
operate(FloatOperation operation, float8 a, float8 b)
{
	switch (operation)
	{
		case FLOAT_ADD:
			return a + b;
		case FLOAT_SUBTRACT:
			return a - b;
		case FLOAT_MULTIPLY:
			return a * b;
		case FLOAT_DIVIDE:
			return b == 0 ? INFINITY : a / b;
		case FLOAT_NEGATE:
			return -a;
		case FLOAT_ABS:
			return fabs(a);
		case FLOAT_FLOOR:
			return floor(a);
		case FLOAT_CEIL:
			return ceil(a);
		case FLOAT_ROUND:
			return rint(a);
		case FLOAT_TRUNC:
			return trunc(a);
		default:
			return a;
	}
}

/* Defers every result that is not finite, and those near zero that may have underflowed. */
static pg_attribute_always_inline void
operate_on_rows(FloatOperation operation, int64 widths, Step *step, const Mask *rows)
{
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, step->key.nargs - 1);
	float8 largest = widths & RESULT_FLOAT4 ? FLT_MAX : DBL_MAX;
	float8 smallest = widths & RESULT_FLOAT4 ? FLT_MIN : DBL_MIN;
	bool underflows =
		operation == FLOAT_MULTIPLY || operation == FLOAT_DIVIDE || operation == FLOAT_CAST;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		float8 a = word_to_float(vector_at(left, row), widths & LEFT_FLOAT4);
		float8 b = word_to_float(vector_at(right, row), widths & RIGHT_FLOAT4);
		float8 result = operate(operation, a, b);

		if (unlikely(!(fabs(result) <= largest) ||
					 (underflows && fabs(result) < smallest && a != 0 &&
					  (operation != FLOAT_MULTIPLY || b != 0))))
			mask_add(&step->deferred, row);
		else
			values[row] = word_from_float(result, widths & RESULT_FLOAT4);
	}
}

/* A bigint becomes a float4 directly: by way of float8 it would be rounded twice. */
static void
from_integer_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	bool is_float4 = step->key.detail & RESULT_FLOAT4;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		int64 value = vector_at(arg, row);

		values[row] = word_from_float(is_float4 ? (float4) value : (float8) value, is_float4);
	}
}

/* The commonest operations on float8 get a loop of their own. */
static void
operation_kernel(Step *step, const Mask *rows)
{
	FloatOperation operation = step->key.detail & ~WIDTH_FLAGS;

	if (operation == FLOAT_FROM_INTEGER)
		from_integer_kernel(step, rows);
	else if (step->key.detail == FLOAT_ADD)
		operate_on_rows(FLOAT_ADD, 0, step, rows);
	else if (step->key.detail == FLOAT_MULTIPLY)
		operate_on_rows(FLOAT_MULTIPLY, 0, step, rows);
	else if (step->key.detail == FLOAT_DIVIDE)
		operate_on_rows(FLOAT_DIVIDE, 0, step, rows);
	else
		operate_on_rows(operation, step->key.detail, step, rows);
}

Step *
build_float_operation(const Call *call)
{
	return step_make(call->program, &(StepKey){.kernel = operation_kernel,
											   .nargs = call->nargs,
											   .args = call->args,
											   .detail = call->detail});
}

static void
to_integer_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	bool is_float4 = step->key.detail & LEFT_FLOAT4;
	float8 bound = ldexp(1, (int) (step->key.detail & ~WIDTH_FLAGS) - 1);
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		float8 value = rint(word_to_float(vector_at(arg, row), is_float4));

		if (likely(fabs(value) < bound))
			values[row] = (int64) value;
		else
			mask_add(&step->deferred, row);
	}
}

/* The detail holds the bits in the result's type. */
Step *
build_float_to_integer(const Call *call)
{
	return step_make(
		call->program,
		&(StepKey){.kernel = to_integer_kernel, STEP_ARGS(call->args[0]), .detail = call->detail});
}

/* width_bucket(), with constant bounds that are finite and differ. */
Step *
build_float_bucket(const Call *call)
{
	float8 low = word_to_float(call->args[1]->scalar_value, false);
	float8 high = word_to_float(call->args[2]->scalar_value, false);

	if (!has_constant_buckets(call) || !isfinite(low) || !isfinite(high) || low == high)
		return NULL;
	return step_call(call, step_float_guard(call->args[0], INFINITY));
}
