/*
 * strings.c
 *		Kernels for the equality of strings, and for LIKE.
 *
 * Each string is reduced to a code once, and the codes are compared like
 * integers, however many conditions there are.  A kernel does not detoast:
 * such rows are deferred, which keeps a batch's memory small.
 */
#include "postgres.h"

#include "case/kernels/kernels.h"
#include "case/vector/string_word.h"
#include "common/function_traits.h"

/* Enough to tell most strings apart, without reading all of a long one. */
#define HASHED_BYTES 24

static void
code_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	bool padded = step->key.detail;
	int64 *values = step->values;

	foreach_row(row, *rows)
	{
		Bytes bytes;

		if (likely(string_bytes(vector_at(arg, row), padded, &bytes)))
			values[row] = string_code(bytes, HASHED_BYTES);
		else
			mask_add(&step->deferred, row);
	}
}

static Step *
step_code(Step *arg, bool padded)
{
	return step_make(arg->program,
					 &(StepKey){.kernel = code_kernel, STEP_ARGS(arg), .detail = padded});
}

/* Of the rows with equal codes, keeps those with equal bytes. */
static void
verify_kernel(Step *step, const Mask *rows)
{
	Mask candidates = *rows & step->key.args[2]->truth;
	Vector left = step_arg(step, 0);
	Vector right = step_arg(step, 1);
	bool padded = step->key.detail;

	foreach_row(row, candidates)
	{
		Bytes a;
		Bytes b;

		mask_add_if(&step->truth, row,
					string_bytes(vector_at(left, row), padded, &a) &&
						string_bytes(vector_at(right, row), padded, &b) && same_bytes(a, b));
	}
}

static bool
constant_bytes(const Step *step, bool padded, Bytes *bytes)
{
	return step_constant(step) != NULL && string_bytes(step->scalar_value, padded, bytes);
}

static bool
has_exact_code(const Step *step, bool padded)
{
	Bytes bytes;

	return constant_bytes(step, padded, &bytes) && bytes.length <= STRING_EXACT_BYTES;
}

Step *
build_string_equal(const Call *call)
{
	bool padded = call->detail & STRING_PADDED;
	Step *left = call->args[0];
	Step *right = call->args[1];
	Step *equal;

	if (!collation_is_bytewise(call->collation))
		return NULL;

	equal = step_compare(CMP_EQ, step_code(left, padded), step_code(right, padded));
	if (!has_exact_code(left, padded) && !has_exact_code(right, padded))
		equal = step_make(call->program, &(StepKey){.kernel = verify_kernel,
													.form = FORM_MASK,
													STEP_ARGS(left, right, equal),
													.detail = padded});
	return call->detail & STRING_NEGATED ? step_not(equal) : equal;
}

/* The detail is the length of the prefix, with which the second argument starts. */
static void
prefix_kernel(Step *step, const Mask *rows)
{
	Vector arg = step_arg(step, 0);
	const char *prefix = VARDATA_ANY(DatumGetPointer((Datum) step->key.args[1]->scalar_value));
	uint32 length = step->key.detail;

	foreach_row(row, *rows)
	{
		Bytes bytes;
		uint8 difference = 0;

		if (unlikely(!string_bytes(vector_at(arg, row), false, &bytes)))
			mask_add(&step->deferred, row);
		else if (bytes.length >= length)
		{
			/* For a short prefix, a call or an early exit costs more than it saves. */
			if (length > 16)
				difference = memcmp(bytes.data, prefix, length) != 0;
			else
				for (uint32 i = 0; i < length; i++)
					difference |= bytes.data[i] ^ prefix[i];
			mask_add_if(&step->truth, row, difference == 0);
		}
	}
}

/* The server's matcher recurses once for each %. */
#define MAX_PATTERN_BYTES 256

Step *
build_like(const Call *call)
{
	Bytes pattern;
	uint32 literal = 0;
	Step *like;

	if (call_may_raise(call) || !constant_bytes(call->args[1], false, &pattern) ||
		pattern.length > MAX_PATTERN_BYTES)
		return NULL;

	while (literal < pattern.length && strchr("%_\\", pattern.data[literal]) == NULL)
		literal++;
	if ((call->detail & STRING_ANY_CASE) || literal + 1 != pattern.length ||
		pattern.data[literal] != '%')
		return step_call(call, NULL);

	like = step_make(call->program, &(StepKey){.kernel = prefix_kernel,
											   .form = FORM_MASK,
											   STEP_ARGS(call->args[0], call->args[1]),
											   .detail = literal});
	return call->detail & STRING_NEGATED ? step_not(like) : like;
}

/* With a third argument, which must not be negative. */
Step *
build_substring(const Call *call)
{
	return step_call(call, step_within(call->args[2], 0, PG_INT32_MAX));
}

/* For a function that looks for one string in another. */
Step *
build_string_search(const Call *call)
{
	return collation_is_bytewise(call->collation) ? step_call(call, NULL) : NULL;
}

Step *
build_split_part(const Call *call)
{
	if (step_constant(call->args[2]) == NULL || call->args[2]->scalar_value == 0 ||
		call->args[2]->scalar_value == PG_INT32_MIN)
		return NULL;
	return build_string_search(call);
}

/* The cast to varchar(n), which cuts without an error if the third argument says it is explicit. */
Step *
build_varchar_cast(const Call *call)
{
	return step_call(call, step_within(call->args[2], true, true));
}
