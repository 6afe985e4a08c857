/*
 * list.c
 *		The rows of the view caseopt.rules.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "preimage/registration/cache.h"
#include "preimage/rules/rules.h"

PG_FUNCTION_INFO_V1(caseopt_list_rules);

/* An argument of 0 stands for any, and is shown as NULL. */
static HeapTuple
make_row(TupleDesc desc, const char *kind, Registration rule)
{
	Datum values[] = {ObjectIdGetDatum(rule.function), CStringGetTextDatum(kind),
					  Int32GetDatum(rule.argument), ObjectIdGetDatum(rule.support)};
	bool nulls[] = {false, false, rule.argument == 0, !OidIsValid(rule.support)};

	return heap_form_tuple(desc, values, nulls);
}

static List *
make_rows(TupleDesc desc)
{
	int count;
	const PreimageRule *builtin = builtin_rules(&count);
	List *rows = NIL;
	ListCell *lc;

	for (int i = 0; i < count; i++)
	{
		Registration rule = {
			.function = builtin[i].function,
			.argument = builtin[i].argument == RULE_ANY_ARGUMENT ? 0 : builtin[i].argument + 1};

		rows = lappend(rows, make_row(desc, "built-in", rule));
	}
	foreach(lc, registration_candidates())
	{
		Registration rule;

		if (registration_find(lfirst_oid(lc), &rule))
			rows = lappend(
				rows, make_row(desc, OidIsValid(rule.support) ? "preimage" : "monotonic", rule));
	}
	return rows;
}

Datum
caseopt_list_rules(PG_FUNCTION_ARGS)
{
	FuncCallContext *call;
	HeapTuple row;

	if (SRF_IS_FIRSTCALL())
	{
		MemoryContext caller;
		TupleDesc desc;

		call = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(call->multi_call_memory_ctx);
		if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		call->user_fctx = make_rows(BlessTupleDesc(desc));
		call->max_calls = list_length(call->user_fctx);
		MemoryContextSwitchTo(caller);
	}

	call = SRF_PERCALL_SETUP();
	if (call->call_cntr == call->max_calls)
		SRF_RETURN_DONE(call);
	row = list_nth(call->user_fctx, (int) call->call_cntr);
	SRF_RETURN_NEXT(call, HeapTupleGetDatum(row));
}
