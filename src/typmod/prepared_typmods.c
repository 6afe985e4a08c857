/*
 * prepared_typmods.c
 *		Letting a prepared statement's inferred typmods follow its tables.
 *
 * After ALTER TABLE the server analyzes a prepared statement again, and fails
 * it if a result column has another typmod.  SELECT COALESCE(name, '') survives
 * a wider name in stock PostgreSQL, where it has no typmod before or after.  So
 * the description that the server compares with is brought up to date first.
 */
#include "postgres.h"

#include "commands/prepare.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/tuplestore.h"

#include "typmod/arms.h"
#include "typmod/label.h"
#include "typmod/prepared_typmods.h"
#include "typmod/query_owner.h"

/* The server's table of them is private, so this asks the function behind the system view. */
List *
prepared_statements(void)
{
	LOCAL_FCINFO(call, 0);
	FmgrInfo function;
	ReturnSetInfo rows = {.type = T_ReturnSetInfo,
						  .econtext = CreateStandaloneExprContext(),
						  .allowedModes = SFRM_Materialize};
	TupleTableSlot *row;
	List *statements = NIL;
	bool isnull;

	fmgr_info(F_PG_PREPARED_STATEMENT, &function);
	InitFunctionCallInfoData(*call, &function, 0, InvalidOid, NULL, (Node *) &rows);
	FunctionCallInvoke(call);

	row = MakeSingleTupleTableSlot(rows.setDesc, &TTSOpsMinimalTuple);
	while (tuplestore_gettupleslot(rows.setResult, true, false, row))
	{
		char *name = TextDatumGetCString(slot_getattr(row, 1, &isnull));

		statements = lappend(statements, FetchPreparedStatement(name, true)->plansource);
	}
	ExecDropSingleTupleTableSlot(row);
	tuplestore_end(rows.setResult);
	FreeExprContext(rows.econtext, true);
	return statements;
}

Query *
prepared_select(const char *name)
{
	PreparedStatement *prepared = FetchPreparedStatement(name, false);
	Query *query;

	if (prepared == NULL || list_length(prepared->plansource->query_list) != 1)
		return NULL;
	query = linitial_node(Query, prepared->plansource->query_list);
	return query->commandType == CMD_SELECT ? copyObject(query) : NULL;
}

/* Spares a new statement the search.  Only Parse and PREPARE infer the types of parameters. */
static inline bool
may_be_analyzed_again(const ParseState *pstate)
{
	return pstate->p_coerce_param_hook == NULL && !is_new_from_client(pstate->p_sourcetext);
}

static TupleDesc
stored_description(const char *query_string)
{
	ListCell *lc;

	foreach(lc, prepared_statements())
	{
		const CachedPlanSource *statement = lfirst(lc);

		if (statement->query_string == query_string)
			return statement->resultDesc;
	}
	return NULL;
}

/* The description of the unnamed statement is out of reach, so it must not change. */
pg_attribute_hot bool
prepared_keep_choice(const ParseState *pstate, bool choice)
{
	static bool latest_choice = false;

	if (choice == latest_choice)
		return choice;
	if (is_new_from_client(pstate->p_sourcetext))
		latest_choice = choice;
	else if (may_be_analyzed_again(pstate) && stored_description(pstate->p_sourcetext) == NULL)
		return latest_choice;
	return choice;
}

static int32
described_typmod(const TargetEntry *column, List *labels)
{
	ListCell *lc;

	foreach(lc, labels)
	{
		const Label *label = lfirst(lc);

		if (label->column == column->resno)
			return label->typmod;
	}
	return exprTypmod((Node *) column->expr);
}

/* Any other difference is left for the server to report. */
static void
update_typmod(TupleDesc description, int index, Oid type, int32 typmod)
{
	if (index < description->natts && TupleDescAttr(description, index)->atttypid == type)
		TupleDescAttr(description, index)->atttypmod = typmod;
}

pg_attribute_hot void
prepared_follow_labels(const ParseState *pstate, Query *query, List *labels)
{
	Scope scope = {query, NULL};
	TupleDesc description = NULL;
	ListCell *lc;

	if (!may_be_analyzed_again(pstate))
		return;

	foreach(lc, query->targetList)
	{
		TargetEntry *column = lfirst(lc);
		Arms arms;

		if (!arms_of_column(&arms, &scope, column))
			continue;
		if (description == NULL)
			description = stored_description(pstate->p_sourcetext);
		if (description == NULL)
			return;
		update_typmod(description, column->resno - 1, arms.type, described_typmod(column, labels));
	}
}

void
prepared_update_portal(Portal portal, TupleDesc result)
{
	if (portal == NULL || portal->tupDesc == NULL)
		return;

	for (int i = 0; i < result->natts; i++)
		update_typmod(portal->tupDesc, i, TupleDescAttr(result, i)->atttypid,
					  TupleDescAttr(result, i)->atttypmod);
}

void
prepared_describe(Portal portal, const char *name, bool with_labels)
{
	PreparedStatement *prepared = FetchPreparedStatement(name, false);
	TupleDesc description = prepared != NULL ? prepared->plansource->resultDesc : NULL;
	Query *query;

	if (description == NULL)
		return;
	if (!with_labels && (query = prepared_select(name)) != NULL)
		description = labels_apply_to_descriptor(description,
												 labels_as_declared(labels_detach(query), query));
	prepared_update_portal(portal, description);
}

/*
 * In recent minor releases, FillPortalStore() in tcop/pquery.c has the rows
 * checked against the portal.  They may lack its labels, and
 * build_attrmap_by_position() lets them pass only where it has no typmod.
 */
TupleDesc
prepared_blank_portal(Portal portal)
{
	TupleDesc description;

	if (portal == NULL || portal->tupDesc == NULL)
		return NULL;

	description = CreateTupleDescCopy(portal->tupDesc);
	for (int i = 0; i < description->natts; i++)
		TupleDescAttr(portal->tupDesc, i)->atttypmod = -1;
	return description;
}
