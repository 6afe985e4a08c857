/*
 * typmod_hooks.c
 *		Deciding, in each hook, how a statement gets its typmods.
 *
 *		a client's SELECT; PREPARE		labels in the query and the plan (label.c)
 *		a client's cursor				labels on its portal
 *		a table							labels on the executor's result
 *		a view, a materialized view		casts (new_relation.c)
 *		other SQL inside functions		none, or record fields would start to round
 *
 * For that last reason, a function that runs a prepared statement or reads a
 * client's cursor gets the rows without their labels.
 */
#include "postgres.h"

#include "tcop/pquery.h"

#include "common/extension.h"
#include "common/query_ids.h"
#include "common/settings.h"
#include "typmod/call_arguments.h"
#include "typmod/describe_switch.h"
#include "typmod/label.h"
#include "typmod/prepared_typmods.h"
#include "typmod/new_relation.h"
#include "typmod/typmod_hooks.h"

typedef enum Purpose
{
	PURPOSE_INTERNAL,
	PURPOSE_RESULT,		 /* a client's query, or a prepared one at any level */
	PURPOSE_UNDESCRIBED, /* inside a client's COPY or EXPLAIN */
	PURPOSE_LABELLED,	 /* inside a statement that was labelled before it ran */
	PURPOSE_VIEW
} Purpose;

static Node *
utility_inside(Node *query)
{
	return castNode(Query, query)->utilityStmt;
}

static Node *
unwrap_explain(Node *statement)
{
	if (IsA(statement, ExplainStmt) && utility_inside(((ExplainStmt *) statement)->query) != NULL)
		return utility_inside(((ExplainStmt *) statement)->query);
	return statement;
}

/* The EXECUTE of CREATE TABLE AS EXECUTE, or NULL. */
static ExecuteStmt *
table_as_execute(Node *statement)
{
	if (!IsA(statement, CreateTableAsStmt))
		return NULL;
	return castNode(ExecuteStmt, utility_inside(((CreateTableAsStmt *) statement)->query));
}

static pg_attribute_hot Purpose
query_purpose(const char *query_string)
{
	TypmodUtility *utility = owning_utility();

	if (utility == NULL)
		return is_from_client(query_string) ? PURPOSE_RESULT : PURPOSE_INTERNAL;

	switch (nodeTag(utility->statement))
	{
		case T_PrepareStmt:
		case T_ExecuteStmt:
			return PURPOSE_RESULT;
		case T_CreateTableAsStmt:
			return table_as_execute(utility->statement) ? PURPOSE_RESULT : PURPOSE_LABELLED;
		case T_RefreshMatViewStmt:
			return PURPOSE_LABELLED;
		case T_DeclareCursorStmt:
			return utility->from_client ? PURPOSE_LABELLED : PURPOSE_INTERNAL;
		case T_CopyStmt:
		case T_ExplainStmt:
			return utility->from_client ? PURPOSE_UNDESCRIBED : PURPOSE_INTERNAL;
		case T_ViewStmt:
			return PURPOSE_VIEW;
		default:
			return PURPOSE_INTERNAL;
	}
}

/* False for the commonest queries, which select only columns of tables. */
static inline bool
may_need_labels(const Query *query)
{
	ListCell *lc;

	if (query->commandType != CMD_SELECT)
		return false;

	foreach(lc, query->targetList)
	{
		if (!IsA(lfirst_node(TargetEntry, lc)->expr, Var))
			return true;
	}
	foreach(lc, query->rtable)
	{
		if (lfirst_node(RangeTblEntry, lc)->rtekind != RTE_RELATION)
			return true;
	}
	return false;
}

static inline bool
wants_stock_types(const Query *query)
{
	return caseopt_observe || query_is_skipped(query->queryId);
}

/* Padding and conflicts follow their own settings, even where no typmod is described. */
static List *
result_labels(Query *query, bool described)
{
	List *labels;

	if (!described && !caseopt_pad_literals && caseopt_on_typmod_conflict == TYPMOD_CONFLICT_IGNORE)
		return NIL;

	labels = labels_infer(query, NIL, true, NULL);
	return described ? labels : NIL;
}

static inline void
label_result(const ParseState *pstate, Query *query)
{
	bool stock = prepared_keep_choice(pstate, wants_stock_types(query));
	List *labels = stock ? NIL : result_labels(query, describes_typmods());

	if (describes_typmods())
		prepared_follow_labels(pstate, query, labels);
	labels_attach(query, labels);
}

pg_attribute_hot void
typmod_after_analysis(const ParseState *pstate, Query *query)
{
	const char *query_string = pstate->p_sourcetext;

	if (is_new_from_client(query_string) && current_utility == NULL)
		describe_decide();

	/* A view that selects only columns may still replace one with other typmods. */
	if (!may_need_labels(query) && (current_utility == NULL || query->commandType != CMD_SELECT))
		return;

	switch (query_purpose(query_string))
	{
		case PURPOSE_RESULT:
			label_result(pstate, query);
			break;
		case PURPOSE_UNDESCRIBED:
			if (!wants_stock_types(query))
				result_labels(query, false);
			break;
		case PURPOSE_VIEW:
			cast_view(query, (ViewStmt *) current_utility->statement);
			break;
		default:
			break;
	}
}

pg_attribute_hot List *
typmod_before_planning(Query *query, const char *query_string, bool active)
{
	List *labels;

	if (!may_need_labels(query))
		return NIL;

	labels = labels_detach(query);
	if (active && query_purpose(query_string) != PURPOSE_INTERNAL)
		relabel_arguments(query);
	return labels;
}

pg_attribute_hot void
typmod_after_planning(PlannedStmt *stmt, List *labels)
{
	labels_apply_to_plan(stmt, labels);
}

/* Only now is a prepared statement sure to be up to date. */
static void
label_executor_result(TypmodUtility *utility, QueryDesc *query)
{
	ExecuteStmt *execute = table_as_execute(utility->statement);
	bool executes = IsA(utility->statement, ExecuteStmt);

	if (execute != NULL)
		utility->labels = label_table_as_execute(execute->name);
	else if (executes && !utility->from_client)
		utility->labels = labels_as_planned(query->plannedstmt);

	if (utility->labels != NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

		query->tupDesc = labels_apply_to_descriptor(query->tupDesc, utility->labels);
		MemoryContextSwitchTo(caller);
		utility->labels = NIL;

		/* A query that writes in a CTE starts after its own portal has been described. */
		if (ActivePortal != NULL && PortalGetPrimaryStmt(ActivePortal) == query->plannedstmt)
			prepared_update_portal(ActivePortal, query->tupDesc);
	}
	if (executes && describes_typmods())
		prepared_describe(utility->portal, ((ExecuteStmt *) utility->statement)->name,
						  utility->from_client);
}

pg_attribute_hot void
typmod_after_executor_start(QueryDesc *query)
{
	TypmodUtility *utility = owning_utility();

	if (utility != NULL && !IsA(utility->statement, DeclareCursorStmt))
		label_executor_result(utility, query);
}

static bool
creates_or_drops_caseopt(Node *statement)
{
	if (IsA(statement, CreateExtensionStmt))
		return strcmp(((CreateExtensionStmt *) statement)->extname, "caseopt") == 0;
	return IsA(statement, DropStmt) && ((DropStmt *) statement)->removeType == OBJECT_EXTENSION &&
		   list_member(((DropStmt *) statement)->objects, makeString("caseopt"));
}

/*
 * These statements are labelled as they run, not as they are analyzed, so a
 * cached one follows today's settings.  That takes a copy of the cached tree.
 */
static PlannedStmt *
label_utility(TypmodUtility *utility, PlannedStmt *stmt)
{
	stmt = copyObject(stmt);
	utility->statement = unwrap_explain(stmt->utilityStmt);

	if (IsA(utility->statement, CreateTableAsStmt))
		utility->labels = label_table_as((CreateTableAsStmt *) utility->statement);
	else if (!caseopt_observe)
	{
		DeclareCursorStmt *cursor = (DeclareCursorStmt *) utility->statement;

		/* A held cursor has one descriptor for all its readers, functions included. */
		bool described = describes_typmods() && !(cursor->options & CURSOR_OPT_HOLD);

		utility->labels = result_labels(castNode(Query, cursor->query), described);
	}
	return stmt;
}

/* The statement's own portal, or NULL if a function runs it without one. */
static Portal
portal_of(const PlannedStmt *stmt)
{
	const PlannedStmt *primary = ActivePortal != NULL ? PortalGetPrimaryStmt(ActivePortal) : NULL;

	return primary != NULL && primary->utilityStmt == stmt->utilityStmt ? ActivePortal : NULL;
}

PlannedStmt *
typmod_enter_utility(TypmodUtility *utility, PlannedStmt *stmt, bool from_client)
{
	Node *statement = unwrap_explain(stmt->utilityStmt);

	*utility = (TypmodUtility){
		.statement = statement, .from_client = from_client, .portal = portal_of(stmt)};

	if ((IsA(statement, CreateTableAsStmt) && extension_exists()) ||
		(IsA(statement, DeclareCursorStmt) && from_client))
		stmt = label_utility(utility, stmt);
	else if (creates_or_drops_caseopt(statement))
		describe_reopen();
	else if (IsA(statement, FetchStmt) && describes_typmods())
		utility->description = prepared_blank_portal(utility->portal);

	utility_push(utility);
	return stmt;
}

/*
 * A client learns a cursor's columns from its portal (UtilityTupleDescriptor()
 * in tcop/utility.c), and a function from its executor (standard_ExecutorRun()).
 * sql/typmod_results.sql reads one cursor in both ways.
 */
static TupleDesc
fetched_columns(const TypmodUtility *utility)
{
	Portal cursor = GetPortalByName(castNode(FetchStmt, utility->statement)->portalname);

	if (utility->from_client || cursor == NULL)
		return utility->description;
	return cursor->queryDesc != NULL ? cursor->queryDesc->tupDesc : cursor->tupDesc;
}

void
typmod_after_utility(const TypmodUtility *utility, const PlannedStmt *stmt)
{
	const Node *statement = stmt->utilityStmt;

	if (IsA(statement, DeclareCursorStmt) && utility->labels != NIL)
	{
		Portal cursor = GetPortalByName(((const DeclareCursorStmt *) statement)->portalname);
		MemoryContext caller = MemoryContextSwitchTo(cursor->portalContext);

		cursor->tupDesc = labels_apply_to_descriptor(cursor->tupDesc, utility->labels);
		MemoryContextSwitchTo(caller);
	}
	else if (utility->description != NULL)
		prepared_update_portal(utility->portal, fetched_columns(utility));
}

void
typmod_enter_explain(TypmodUtility *utility)
{
	*utility = (TypmodUtility){.statement = (Node *) makeNode(ExplainStmt), .from_client = true};
	utility_push(utility);
}

void
typmod_leave_utility(const TypmodUtility *utility)
{
	utility_pop(utility);
}
