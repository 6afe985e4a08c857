/*
 * integers.c
 *		Kernels for comparing words, and for checked integer arithmetic.
 *
 * All widths are computed in 64 bits.  A row whose result does not fit its
 * type is deferred, and the interpreter raises the error.
 */
#include "postgres.h"

#include "common/int.h"

#include "case/kernels/kernels.h"
#include "case/kernels/leaves.h"

static void
compare_kernel(Step *step, const Mask *rows)
{
	simd_compare(step->key.detail, step_arg(step, 0), step_arg(step, 1), rows, &step->truth);
}

Step *
step_compare(Comparison comparison, Step *left, Step *right)
{
	return step_make(left->program, &(StepKey){.kernel = compare_kernel,
											   .form = FORM_MASK,
											   .calling = CALL_DENSE,
											   STEP_ARGS(left, right),
											   .detail = comparison});
}

Step *
build_compare(const Call *call)
{
	return step_compare(call->detail, call->args[0], call->args[1]);
}

/* A function that leaves the word as it is, such as a widening cast. */
Step *
build_same(const Call *call)
{
	return call->args[0];
}

static void
within_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);

	simd_compare(CMP_LT, arg, step_arg(step, 1), rows, &step->deferred);
	simd_compare(CMP_GT, arg, step_arg(step, 2), rows, &step->deferred);
	if (step->scalar)
		step->scalar_value = vector_at(arg, 0);
	else
		step->values = step->key.args[0]->values;
}

/* The argument, but a row outside the bounds is deferred. */
Step *
step_within(Step *arg, int64 low, int64 high)
{
	Program *program = arg->program;

	return step_make(program, &(StepKey){.kernel = within_kernel,
										 .calling = CALL_DENSE,
										 STEP_ARGS(arg, step_integer(program, low),
												   step_integer(program, high))});
}

Step *
step_with_step(KernelBuilder operation, Step *left, Step *right)
{
	return operation(&(Call){.program = left->program, STEP_ARGS(left, right), .detail = 64});
}

Step *
step_with_integer(KernelBuilder operation, Step *left, int64 right)
{
	return step_with_step(operation, left, step_integer(left->program, right));
}

Step *
build_integer_to_boolean(const Call *call)
{
	return step_compare(CMP_NE, call->args[0], step_integer(call->program, 0));
}

static int64
largest_of_width(int64 bits)
{
	return PG_INT64_MAX >> (64 - bits);
}

Step *
build_integer_narrow(const Call *call)
{
	int64 largest = largest_of_width(call->detail);

	return step_within(call->args[0], -largest - 1, largest);
}

/* Like the server's pg_add_s64_overflow(), these return true if they fail. */
static inline bool
divide_fails(int64 a, int64 b, int64 *result)
{
	if (b == 0 || (b == -1 && a == PG_INT64_MIN))
		return true;
	*result = a / b;
	return false;
}

static inline bool
modulo_fails(int64 a, int64 b, int64 *result)
{
	if (b == 0 || (b == -1 && a == PG_INT64_MIN))
		return true;
	*result = a % b;
	return false;
}

static inline bool
negate_fails(int64 a, int64 unused, int64 *result)
{
	return pg_sub_s64_overflow(0, a, result);
}

static inline bool
abs_fails(int64 a, int64 unused, int64 *result)
{
	return pg_mul_s64_overflow(a, a < 0 ? -1 : 1, result);
}

/* Defines build_integer_NAME() and its kernel.  The step's detail is the largest result. */
#define INTEGER_KERNEL(name, fails) \
	static void name##_kernel(Step *step, const Mask *rows) \
	{ \
		Vector left = step_arg(step, 0); \
		Vector right = step_arg(step, step->key.nargs - 1); \
		int64 largest = step->key.detail; \
		int64 *values = step->values; \
\
		foreach_row(row, *rows) \
		{ \
			int64 result = 0; \
\
			if (unlikely(fails(vector_at(left, row), vector_at(right, row), &result) || \
						 result > largest || result < ~largest)) \
				mask_add(&step->deferred, row); \
			values[row] = result; \
		} \
	} \
\
	Step *build_integer_##name(const Call *call) \
	{ \
		return step_make(call->program, &(StepKey){.kernel = name##_kernel, \
												   .nargs = call->nargs, \
												   .args = call->args, \
												   .detail = largest_of_width(call->detail)}); \
	}

INTEGER_KERNEL(add, pg_add_s64_overflow)
INTEGER_KERNEL(subtract, pg_sub_s64_overflow)
INTEGER_KERNEL(multiply, pg_mul_s64_overflow)
INTEGER_KERNEL(divide, divide_fails)
INTEGER_KERNEL(modulo, modulo_fails)
INTEGER_KERNEL(negate, negate_fails)
INTEGER_KERNEL(abs, abs_fails)
