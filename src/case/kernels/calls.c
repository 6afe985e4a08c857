/*
 * calls.c
 *		The kernel that calls a built-in function which is known not to raise.
 *
 * The call costs what it does in the interpreter.  But it is shared, and it
 * keeps the rest of the expression in kernels.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "utils/lsyscache.h"

#include "case/kernels/kernels.h"
#include "compat.h"

#define MAX_CALL_ARGS 3

typedef struct CallState
{
	FmgrInfo function;
	FunctionCallInfo fcinfo;
	bool is_varlena[MAX_CALL_ARGS];
	int16 result_typlen;
	bool result_typbyval;
} CallState;

/* Returns false if an argument would have to be detoasted. */
static inline bool
set_arguments(const Step *step, CallState *state, size_t row)
{
	for (int i = 0; i < state->fcinfo->nargs; i++)
	{
		Datum value = (Datum) vector_at(step_arg(step, i), row);

		if (state->is_varlena[i] && (VARATT_IS_EXTERNAL(DatumGetPointer(value)) ||
									 VARATT_IS_COMPRESSED(DatumGetPointer(value))))
			return false;
		state->fcinfo->args[i] = (NullableDatum){value, false};
	}
	return true;
}

static void
call_kernel(Step *step, const Mask *rows)
{
	CallState *state = step->state;

	foreach_row(row, *rows)
	{
		Datum result;

		if (unlikely(!set_arguments(step, state, row)))
		{
			mask_add(&step->deferred, row);
			continue;
		}

		state->fcinfo->isnull = false;
		result = FunctionCallInvoke(state->fcinfo);
		if (unlikely(state->fcinfo->isnull))
			mask_add(&step->nulls, row);
		else if (step->key.form == FORM_MASK)
			mask_add_if(&step->truth, row, DatumGetBool(result));
		else
			step->values[row] =
				word_from_datum(result, state->result_typlen, state->result_typbyval);
	}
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
	{
		/* A function raises if it needs a collation and has none. */
		if (type_is_collatable(types[key.nargs]) && !OidIsValid(call->collation))
			return NULL;
		args[key.nargs] = call->args[key.nargs];
	}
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
	return step;
}

Step *
build_call(const Call *call)
{
	return step_call(call, NULL);
}
