/*
 * transition.c
 *		Aggregates without a kernel, through their own transition functions.
 *
 * A state is kept as advance_transition_function() in nodeAgg.c keeps it.
 */
#include "postgres.h"

#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"

#include "case/agg/aggregates.h"

/* What a Total's "best" is. */
typedef enum StateKind
{
	STATE_UNSET, /* nothing: the state is the initial one */
	STATE_NULL,
	STATE_VALUE
} StateKind;

struct Transition
{
	int16 typlen; /* of the state */
	bool typbyval;
	NullableDatum initial;
	FunctionCallInfo fcinfo;
};

void
transition_init(Accumulator *accumulator, NullableDatum initial_text)
{
	Transition *transition = palloc0(sizeof(Transition));
	Aggref *aggref = accumulator->aggref;
	Oid types[FUNC_MAX_ARGS];
	int nargs = get_aggregate_argtypes(aggref, types);
	Expr *call;

	build_aggregate_transfn_expr(types, nargs, 0, aggref->aggvariadic, aggref->aggtranstype,
								 aggref->inputcollid, accumulator->transition.fn_oid, InvalidOid,
								 &call, NULL);
	fmgr_info_set_expr((Node *) call, &accumulator->transition);
	transition->fcinfo = palloc(SizeForFunctionCallInfo(nargs + 1));
	InitFunctionCallInfoData(*transition->fcinfo, &accumulator->transition, nargs + 1,
							 aggref->inputcollid, (Node *) accumulator->context, NULL);

	get_typlenbyval(aggref->aggtranstype, &transition->typlen, &transition->typbyval);
	transition->initial.isnull = initial_text.isnull;
	if (!initial_text.isnull)
	{
		Oid input;
		Oid parameter;

		getTypeInputInfo(aggref->aggtranstype, &input, &parameter);
		transition->initial.value =
			OidInputFunctionCall(input, TextDatumGetCString(initial_text.value), parameter, -1);
	}
	accumulator->by_rows = transition;
}

static bool
is_expanded(const Transition *transition, Datum state)
{
	return DatumIsReadWriteExpandedObject(state, false, transition->typlen);
}

static void
keep_state(Accumulator *accumulator, Total *total, Datum state)
{
	const Transition *transition = accumulator->by_rows;
	MemoryContext caller = MemoryContextSwitchTo(accumulator->values);

	if (!is_expanded(transition, state) ||
		MemoryContextGetParent(DatumGetEOHP(state)->eoh_context) != accumulator->values)
		state = datumCopy(state, transition->typbyval, transition->typlen);
	MemoryContextSwitchTo(caller);
	total->best = (int64) state;
	total->count = STATE_VALUE;
}

static void
replace_state(Accumulator *accumulator, Total *total, NullableDatum state)
{
	const Transition *transition = accumulator->by_rows;
	Datum old = total->count == STATE_VALUE ? (Datum) total->best : (Datum) 0;

	if (state.isnull)
		total->count = STATE_NULL;
	else if (total->count == STATE_VALUE && state.value == old)
		return;
	else
		keep_state(accumulator, total, state.value);

	if (transition->typbyval || old == (Datum) 0)
		return;
	if (is_expanded(transition, old))
		DeleteExpandedObject(old);
	else
		pfree(DatumGetPointer(old));
}

void
transition_advance(Accumulator *accumulator, Total *total, const Field *arguments, size_t row)
{
	const Transition *transition = accumulator->by_rows;
	FunctionCallInfo fcinfo = transition->fcinfo;
	bool strict = accumulator->transition.fn_strict;
	NullableDatum state;

	for (int i = 1; i < fcinfo->nargs; i++)
	{
		bool isnull = mask_has(&arguments[i - 1].nulls, row);

		if (isnull && strict)
			return;
		fcinfo->args[i] = (NullableDatum){isnull ? 0 : arguments[i - 1].values[row], isnull};
	}

	if (total->count == STATE_UNSET && !transition->initial.isnull)
		keep_state(accumulator, total, transition->initial.value);
	if (strict && total->count != STATE_VALUE)
	{
		if (total->count == STATE_UNSET)
			keep_state(accumulator, total, fcinfo->args[1].value);
		return;
	}

	fcinfo->args[0].isnull = total->count != STATE_VALUE;
	fcinfo->args[0].value = fcinfo->args[0].isnull ? (Datum) 0 : (Datum) total->best;
	fcinfo->isnull = false;
	state.value = FunctionCallInvoke(fcinfo);
	state.isnull = fcinfo->isnull;
	replace_state(accumulator, total, state);
	discard_garbage();
}

static bool
transition_state(Accumulator *accumulator, const Total *total, Datum *state)
{
	const Transition *transition = accumulator->by_rows;

	if (total->count == STATE_UNSET && !transition->initial.isnull)
		*state = datumCopy(transition->initial.value, transition->typbyval, transition->typlen);
	else if (total->count == STATE_VALUE)
		*state = MakeExpandedObjectReadOnly((Datum) total->best, false, transition->typlen);
	else
		return false;
	return true;
}

const AggregateKind transition_kind = {.state = transition_state, .form = FORM_DATUM};
