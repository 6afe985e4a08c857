/*
 * audit.c
 *		Showing auditing and access control extensions the query that was sent.
 *
 * Such an extension hears of every table in a plan's range table, and of every
 * function that is prepared for execution.  caseopt adds a table that the plan
 * only locks, and functions that only plans can call.  The user asked for
 * neither, so an entry about them would be false, and a refusal a new error.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "utils/memutils.h"

#include "common/audit.h"
#include "common/extension.h"

static object_access_hook_type prev_object_access = NULL;

static void
pass_on_access(ObjectAccessType access, Oid catalog, Oid object, int column, void *arg)
{
	if (access != OAT_FUNCTION_EXECUTE || !extension_function_is_for_plans(object))
		prev_object_access(access, catalog, object, column, arg);
}

pg_attribute_hot void
audit_filter_calls(void)
{
	if (likely(object_access_hook == NULL) || prev_object_access != NULL)
		return;
	prev_object_access = object_access_hook;
	object_access_hook = pass_on_access;
}

/* The lock is held by now.  The plan may be a cached one, so the executor gets a shallow copy. */
pg_attribute_hot void
audit_start_executor(ExecutorStart_hook_type start, QueryDesc *query, int eflags)
{
	PlannedStmt *stmt = query->plannedstmt;
	MemoryContext context;
	MemoryContext caller;

	if (likely(ExecutorCheckPerms_hook == NULL) || !extension_is_locked_by(stmt))
	{
		start(query, eflags);
		return;
	}

	context = AllocSetContextCreate(CurrentMemoryContext, "caseopt plan", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(context);
	query->plannedstmt = memcpy(palloc(sizeof(PlannedStmt)), stmt, sizeof(PlannedStmt));
	query->plannedstmt->rtable = list_delete_last(list_copy(stmt->rtable));
	MemoryContextSwitchTo(caller);

	start(query, eflags);
	query->plannedstmt = stmt;
	MemoryContextSetParent(context, query->estate->es_query_cxt);
}
