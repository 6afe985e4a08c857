/*
 * typmod.c
 *		Deciding which kind of label each statement gets.
 *
 *		a client's SELECT; PREPARE		labels in the query and the plan (label.c)
 *		a client's cursor; a table		labels on the executor's result
 *		a view, a materialized view		casts (stored.c)
 *		other SQL inside functions		none, or record fields would start to round
 *
 * The hooks are not told whom they work for.  But SPI and SQL functions always
 * push an error context before they analyze, plan or run a query.  So while
 * that stack is as a utility statement found it, the query is that statement's
 * own.  Unlike a nesting counter, this also holds in deferred triggers, and
 * when a function is what loads the library.
 */
#include "postgres.h"

#include "tcop/pquery.h"
#include "tcop/tcopprot.h"

#include "extension.h"
#include "settings.h"
#include "typmod/arguments.h"
#include "typmod/describe.h"
#include "typmod/label.h"
#include "typmod/stored.h"
#include "typmod/typmod.h"

typedef enum Purpose
{
	PURPOSE_INTERNAL,
	PURPOSE_RESULT,		 /* a client's query, or a prepared one at any level */
	PURPOSE_UNDESCRIBED, /* inside a client's COPY or EXPLAIN */
	PURPOSE_LABELLED,	 /* inside a statement that was labelled before it ran */
	PURPOSE_VIEW
} Purpose;

static TypmodUtility *current_utility = NULL;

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

/* The utility statement that the present query belongs to, or NULL. */
static TypmodUtility *
owning_utility(void)
{
	if (current_utility != NULL && current_utility->error_context == error_context_stack)
		return current_utility;
	return NULL;
}

static bool
is_from_client(const char *source)
{
	if (current_utility != NULL)
		return false;
	if (source == debug_query_string)
		return true;

	/* Describing a prepared statement, or the result of EXECUTE, can analyze it again. */
	return error_context_stack == NULL &&
		   (ActivePortal == NULL || ActivePortal->strategy == PORTAL_UTIL_SELECT);
}

static pg_attribute_hot Purpose
query_purpose(const char *source)
{
	TypmodUtility *utility = owning_utility();

	if (utility == NULL)
		return is_from_client(source) ? PURPOSE_RESULT : PURPOSE_INTERNAL;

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

/* Padding and conflicts follow their own settings, even where no typmod is described. */
static List *
result_labels(Query *query, bool described)
{
	List *labels;

	if (!described && !caseopt_pad_literals && caseopt_on_typmod_conflict == TYPMOD_CONFLICT_IGNORE)
		return NIL;

	labels = labels_infer(query, NIL, true);
	return described ? labels : NIL;
}

pg_attribute_hot void
typmod_after_analysis(Query *query, const char *source)
{
	/* A new statement from the client, as opposed to a prepared one during Bind. */
	if (source == debug_query_string && error_context_stack == NULL && current_utility == NULL)
		describe_decide();

	if (!may_need_labels(query))
		return;

	switch (query_purpose(source))
	{
		case PURPOSE_RESULT:
			labels_attach(query, result_labels(query, describes_typmods()));
			break;
		case PURPOSE_UNDESCRIBED:
			result_labels(query, false);
			break;
		case PURPOSE_VIEW:
			label_view(query, (ViewStmt *) current_utility->statement);
			break;
		default:
			break;
	}
}

pg_attribute_hot List *
typmod_before_planning(Query *query, const char *source, bool active)
{
	List *labels;

	if (!may_need_labels(query))
		return NIL;

	labels = labels_detach(query);
	if (active && query_purpose(source) != PURPOSE_INTERNAL)
		label_arguments(query);
	return labels;
}

pg_attribute_hot void
typmod_after_planning(PlannedStmt *stmt, List *labels)
{
	labels_apply_to_plan(stmt, labels);
}

pg_attribute_hot void
typmod_after_executor_start(QueryDesc *query)
{
	TypmodUtility *utility = owning_utility();
	ExecuteStmt *execute;
	MemoryContext caller;

	if (utility == NULL)
		return;

	/* Only now is the prepared statement sure to be up to date. */
	execute = table_as_execute(utility->statement);
	if (execute != NULL)
		utility->labels = label_table_as_execute(execute->name);
	if (utility->labels == NIL)
		return;

	caller = MemoryContextSwitchTo(query->estate->es_query_cxt);
	query->tupDesc = labels_apply_to_descriptor(query->tupDesc, utility->labels);
	MemoryContextSwitchTo(caller);
	utility->labels = NIL;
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
	else
		utility->labels =
			result_labels(castNode(Query, ((DeclareCursorStmt *) utility->statement)->query),
						  describes_typmods());
	return stmt;
}

PlannedStmt *
typmod_enter_utility(TypmodUtility *utility, PlannedStmt *stmt, bool from_client)
{
	Node *statement = unwrap_explain(stmt->utilityStmt);

	*utility = (TypmodUtility){.statement = statement,
							   .from_client = from_client,
							   .error_context = error_context_stack,
							   .outer = current_utility};

	if ((IsA(statement, CreateTableAsStmt) && extension_exists()) ||
		(IsA(statement, DeclareCursorStmt) && from_client))
		stmt = label_utility(utility, stmt);
	else if (creates_or_drops_caseopt(statement))
		describe_reopen();

	current_utility = utility;
	return stmt;
}

void
typmod_leave_utility(const TypmodUtility *utility)
{
	current_utility = utility->outer;
}
