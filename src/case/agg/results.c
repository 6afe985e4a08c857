/*
 * results.c
 *		What an aggregate returns for a group: its value, or its state if it is partial.
 *
 * This does the work of finalize_aggregate() and finalize_partialaggregate()
 * in nodeAgg.c.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "parser/parse_agg.h"
#include "utils/acl.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "case/agg/results.h"
#include "common/compat.h"

static Oid
last_function(const Aggref *aggref, const AggregateFunctions *functions)
{
	if (!DO_AGGSPLIT_SKIPFINAL(aggref->aggsplit))
		return functions->final;
	return DO_AGGSPLIT_SERIALIZE(aggref->aggsplit) ? functions->serialize : InvalidOid;
}

static void
check_privilege(Oid function, Oid role, ObjectType type)
{
	AclResult result;

	if (!OidIsValid(function))
		return;
	result = function_aclcheck(function, role);
	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

void
agg_result_check_privileges(const Aggref *aggref)
{
	AggregateFunctions functions = aggregate_functions(aggref);
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(aggref->aggfnoid));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for function %u", aggref->aggfnoid);
	owner = ((Form_pg_proc) GETSTRUCT(tuple))->proowner;
	ReleaseSysCache(tuple);

	check_privilege(aggref->aggfnoid, GetUserId(), OBJECT_AGGREGATE);
	check_privilege(last_function(aggref, &functions), owner, OBJECT_FUNCTION);
	check_privilege(functions.transition, owner, OBJECT_FUNCTION);
}

void
agg_result_init(AggResult *result, Aggref *aggref, Accumulator *accumulator)
{
	AggregateFunctions functions = aggregate_functions(aggref);
	Oid function = last_function(aggref, &functions);
	int nargs = 1;
	Expr *call;

	*result = (AggResult){.accumulator = accumulator, .typlen = get_typlen(aggref->aggtype)};
	if (!OidIsValid(function))
		return;

	if (DO_AGGSPLIT_SKIPFINAL(aggref->aggsplit))
		build_aggregate_serialfn_expr(function, &call);
	else
	{
		Oid types[FUNC_MAX_ARGS];
		int ninputs = get_aggregate_argtypes(aggref, types);

		nargs += functions.final_takes_extra ? ninputs : 0;
		build_aggregate_finalfn_expr(types, nargs, aggref->aggtranstype, aggref->aggtype,
									 aggref->inputcollid, function, &call);
		result->shortcut = aggregate_kind(aggref)->value;
	}
	fmgr_info(function, &result->function);
	fmgr_info_set_expr((Node *) call, &result->function);
	result->fcinfo = palloc(SizeForFunctionCallInfo(nargs));
	InitFunctionCallInfoData(*result->fcinfo, &result->function, nargs, aggref->inputcollid,
							 (Node *) accumulator->context, NULL);
}

Datum
agg_result_of(AggResult *result, uint32 group, bool *isnull)
{
	Accumulator *accumulator = result->accumulator;
	const Total *total = &accumulator->totals[group];
	FunctionCallInfo fcinfo = result->fcinfo;
	Datum value = (Datum) 0;

	*isnull = false;
	if (result->shortcut != NULL && result->shortcut(accumulator, total, &value))
		return value;

	*isnull = !accumulator->kind->state(accumulator, total, &value);
	if (fcinfo == NULL)
		return value;

	fcinfo->args[0] = (NullableDatum){value, *isnull};
	for (int i = 1; i < fcinfo->nargs; i++)
		fcinfo->args[i] = (NullableDatum){.isnull = true};
	*isnull = result->function.fn_strict && (*isnull || fcinfo->nargs > 1);
	if (*isnull)
		return (Datum) 0;

	fcinfo->isnull = false;
	value = FunctionCallInvoke(fcinfo);
	*isnull = fcinfo->isnull;
	return MakeExpandedObjectReadOnly(value, *isnull, result->typlen);
}
