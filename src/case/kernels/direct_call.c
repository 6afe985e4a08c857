/*
 * direct_call.c
 *		The kernel that calls a built-in function which is known not to raise.
 *
 * The call costs what it does in the interpreter.  But it is shared, it keeps
 * the rest of the expression in kernels, and where only one argument varies its
 * results are remembered.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"
#include "case/kernels/memo.h"
#include "common/bytes.h"
#include "common/function_traits.h"

#define MAX_CALL_ARGS 4

typedef struct CallState
{
	FmgrInfo function;
	FunctionCallInfo fcinfo;
	bool is_varlena[MAX_CALL_ARGS];
	int16 result_typlen;
	bool result_typbyval;
	Memoized memoized; /* without "compute" if results are not remembered */
} CallState;

/* Returns false if an argument is toasted, or so long that a result could be too long. */
static inline bool
set_arguments(const Step *step, CallState *state, size_t row)
{
	for (int i = 0; i < state->fcinfo->nargs; i++)
	{
		Datum value = (Datum) vector_at(step_arg(step, i), row);
		Bytes bytes;

		if (state->is_varlena[i] && (!bytes_in_place(value, &bytes) || bytes.length > BLCKSZ))
			return false;
		state->fcinfo->args[i] = (NullableDatum){value, false};
	}
	return true;
}

static inline void
call_for_row(Step *step, size_t row)
{
	CallState *state = step->state;
	Datum result;

	if (unlikely(program_batch_is_full(step->program) || !set_arguments(step, state, row)))
	{
		mask_add(&step->deferred, row);
		return;
	}

	state->fcinfo->isnull = false;
	result = FunctionCallInvoke(state->fcinfo);
	if (unlikely(state->fcinfo->isnull))
		mask_add(&step->nulls, row);
	else if (step->key.form == FORM_MASK)
		mask_add_if(&step->truth, row, DatumGetBool(result));
	else
		step->values[row] = word_from_datum(result, state->result_typlen, state->result_typbyval);
}

static void
call_kernel(Step *step, const Mask *rows)
{
	CallState *state = step->state;

	if (state->memoized.compute != NULL)
	{
		memo_run(step, rows, &state->memoized);
		return;
	}
	foreach_row(row, *rows)
	{
		call_for_row(step, row);
	}
}

/* A function from words to words costs little more than a lookup, unless it knows the calendar. */
static void
consider_memo(CallState *state, const Call *call, const Oid *types)
{
	Memoized memoized = {.compute = call_for_row, .result_is_varlena = state->result_typlen == -1};
	int varying = 0;

	for (int i = 0; i < call->nargs; i++)
	{
		if (!call->args[i]->scalar)
		{
			memoized.input = i;
			varying++;
		}
	}
	memoized.input_is_varlena = state->is_varlena[memoized.input];

	if (varying == 1 && (memoized.input_is_varlena || get_typbyval(types[memoized.input])) &&
		(memoized.result_is_varlena || state->result_typbyval) &&
		(memoized.input_is_varlena || memoized.result_is_varlena ||
		 types[memoized.input] == DATEOID))
		state->memoized = memoized;
}

Step *
step_call(const Call *call, Step *guard)
{
	Step *args[MAX_CALL_ARGS + 1];
	StepKey key = {.kernel = call_kernel,
				   .args = args,
				   .detail = (int64) call->function << 32 | call->collation};
	Oid *types;
	int ntypes;
	Oid result_type = get_func_signature(call->function, &types, &ntypes);
	CallState *state;
	Step *step;

	if (call->nargs == 0 || call->nargs > MAX_CALL_ARGS || call->nargs != ntypes)
		return NULL;
	for (; key.nargs < call->nargs; key.nargs++)
		args[key.nargs] = call->args[key.nargs];
	if (guard != NULL)
		args[key.nargs++] = guard;
	key.form = result_type == BOOLOID ? FORM_MASK : FORM_DATUM;

	step = step_make(call->program, &key);
	if (step->state != NULL)
		return step;

	step->state = state = palloc0(sizeof(CallState));
	fmgr_info(call->function, &state->function);
	state->fcinfo = palloc0(SizeForFunctionCallInfo(call->nargs));
	InitFunctionCallInfoData(*state->fcinfo, &state->function, call->nargs, call->collation, NULL,
							 NULL);
	for (int i = 0; i < call->nargs; i++)
		state->is_varlena[i] = get_typlen(types[i]) == -1;
	get_typlenbyval(result_type, &state->result_typlen, &state->result_typbyval);
	consider_memo(state, call, types);
	return step;
}

bool
call_may_raise(const Call *call)
{
	return function_may_raise(call->function, call->collation,
							  step_constant(call->args[call->nargs - 1]));
}

Step *
build_call(const Call *call)
{
	return call_may_raise(call) ? NULL : step_call(call, NULL);
}

/* For a function that raises only if its result is too long, which set_arguments() rules out. */
Step *
build_short_call(const Call *call)
{
	return step_call(call, NULL);
}
