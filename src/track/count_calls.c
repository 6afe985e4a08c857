/*
 * count_calls.c
 *		Timing a statement's execution, and counting it when it has finished.
 *
 * A call is counted when the executor's memory goes away.  A hook at the end
 * of the executor would do the same, but every query would pay for it, with
 * tracking off too.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/instrument.h"
#include "miscadmin.h"

#include "common/compat.h"
#include "track/count_calls.h"
#include "track/statement_table.h"

typedef struct Call
{
	MemoryContextCallback on_end;
	const EState *estate;
	Instrumentation *timer;
	StatementKey key;
	PlanNote note;
} Call;

/* This also runs while a transaction aborts, so it must not raise or read the catalogs. */
static pg_attribute_hot void
end_call(void *arg)
{
	Call *call = arg;

	if (call->estate->es_finished)
		statement_table_add(&call->key, &call->note, query_timer_milliseconds(call->timer));
}

pg_attribute_hot void
count_call(QueryDesc *query, int eflags, bool enclosed)
{
	MemoryContext caller;
	Call *call;

	if (query->plannedstmt->queryId == 0 || (eflags & EXEC_FLAG_EXPLAIN_ONLY))
		return;

	caller = MemoryContextSwitchTo(query->estate->es_query_cxt);

	/* pg_stat_statements and auto_explain take this if it exists, and need more than the time. */
	if (query_timer(query) == NULL)
		query_timer(query) = query_timer_allocate(enclosed ? INSTRUMENT_ALL : INSTRUMENT_TIMER);

	call = palloc(sizeof(Call));
	call->on_end = (MemoryContextCallback){.func = end_call, .arg = call};
	call->estate = query->estate;
	call->timer = query_timer(query);
	call->key = (StatementKey){GetUserId(), MyDatabaseId, query->plannedstmt->queryId};
	plan_note_read(query->plannedstmt, &call->note);
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &call->on_end);
	MemoryContextSwitchTo(caller);
}
