/*
 * explain.c
 *		caseopt.explain(): plans a query, and lists the decisions about it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "parser/analyze.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/tuplestore.h"

#include "common/compat.h"
#include "common/decision.h"
#include "typmod/typmod_hooks.h"

PG_FUNCTION_INFO_V1(caseopt_explain);

/* Positions in errors refer to the text that was passed, not to the calling statement. */
static void
point_into_query(void *query_string)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(query_string);
	}
}

/* Sets *nulls to a NULL of the right type for each $n. */
static Query *
analyze_statement(const char *query_string, ParamListInfo *nulls)
{
	List *statements = pg_parse_query(query_string);
	Oid *types = NULL;
	int count = 0;
	Query *query;

	if (list_length(statements) != 1)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("cannot explain %d statements", list_length(statements)),
						errhint("Pass exactly one statement.")));

	query = analyze_with_parameters(linitial(statements), query_string, &types, &count);
	if (query->commandType == CMD_UTILITY)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot explain a utility statement"),
						errhint("Pass the SELECT, INSERT, UPDATE, DELETE or MERGE itself.")));

	*nulls = makeParamList(count);
	for (int i = 0; i < count; i++)
	{
		if (!OidIsValid(types[i]) || types[i] == UNKNOWNOID)
			ereport(ERROR, (errcode(ERRCODE_INDETERMINATE_DATATYPE),
							errmsg("could not determine data type of parameter $%d", i + 1),
							errhint("Add a cast, as in $%d::date.", i + 1)));
		(*nulls)->params[i] = (ParamExternData){.isnull = true, .ptype = types[i]};
	}
	return query;
}

/* Starting the executor is what checks privileges on tables, columns and functions. */
static void
check_privileges(PlannedStmt *stmt, const char *query_string, ParamListInfo params)
{
	QueryDesc *desc = CreateQueryDesc(stmt, query_string, GetActiveSnapshot(), InvalidSnapshot,
									  None_Receiver, params, NULL, 0);

	ExecutorStart(desc, EXEC_FLAG_EXPLAIN_ONLY);
	ExecutorEnd(desc);
	FreeQueryDesc(desc);
}

static List *
decisions_about(const char *query_string)
{
	DecisionListener *listener = decision_listen();
	List *decisions = NIL;
	ParamListInfo nulls;
	ListCell *lc;

	foreach(lc, QueryRewrite(analyze_statement(query_string, &nulls)))
	{
		/* With parameters the plan is a generic one; without, one that is used once. */
		PlanRequest request = {.query_string = query_string,
							   .cursor_options = CURSOR_OPT_PARALLEL_OK,
							   .params = nulls->numParams > 0 ? NULL : nulls};
		PlannedStmt *stmt;

		/* A rule can add a NOTIFY. */
		if (lfirst_node(Query, lc)->commandType == CMD_UTILITY)
			continue;

		stmt = call_planner(pg_plan_query, lfirst(lc), &request);
		decisions = list_concat(decisions, decisions_heard(listener, query_string));
		check_privileges(stmt, query_string, nulls);
	}
	return decisions;
}

/* Function arguments and padded literals are treated as in a client's own query. */
static List *
decisions_for_client(const char *query_string)
{
	TypmodUtility utility;
	List *volatile decisions = NIL;

	typmod_enter_explain(&utility);
	PG_TRY();
	{
		decisions = decisions_about(query_string);
	}
	PG_FINALLY();
	{
		typmod_leave_utility(&utility);
	}
	PG_END_TRY();
	return decisions;
}

Datum
caseopt_explain(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	char *query_string = text_to_cstring(PG_GETARG_TEXT_PP(0));
	ErrorContextCallback position = {error_context_stack, point_into_query, query_string};
	MemoryContext work;
	MemoryContext caller;
	ListCell *lc;

	InitMaterializedSRF(fcinfo, 0);
	work = AllocSetContextCreate(CurrentMemoryContext, "caseopt explain", ALLOCSET_DEFAULT_SIZES);
	caller = MemoryContextSwitchTo(work);
	error_context_stack = &position;

	foreach(lc, decisions_for_client(query_string))
	{
		const Decision *decision = lfirst(lc);
		Datum values[] = {CStringGetTextDatum(reason_kind(decision->verdict.reason)),
						  CStringGetTextDatum(decision->expression),
						  BoolGetDatum(reason_is_applied(decision->verdict.reason)),
						  CStringGetTextDatum(verdict_text(&decision->verdict))};
		bool nulls[lengthof(values)] = {0};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}

	error_context_stack = position.previous;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(work);
	return (Datum) 0;
}
