/*
 * decision.c
 *		The record of what caseopt did with a query, and why.
 */
#include "postgres.h"

#include "lib/ilist.h"

#include "inspect/decision.h"
#include "settings.h"

struct DecisionListener
{
	dlist_node link;
	MemoryContext context;
	MemoryContextCallback on_reset;
	List *logs;
};

DecisionLog *decision_log = NULL;

/* The newest comes first, and it alone hears. */
static dlist_head listeners = DLIST_STATIC_INIT(listeners);

static void
stop_listening(void *arg)
{
	dlist_delete(&((DecisionListener *) arg)->link);
}

DecisionListener *
decision_listen(void)
{
	DecisionListener *listener = palloc0(sizeof(DecisionListener));

	listener->context = CurrentMemoryContext;
	listener->on_reset.func = stop_listening;
	listener->on_reset.arg = listener;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &listener->on_reset);
	dlist_push_head(&listeners, &listener->link);
	return listener;
}

List *
decisions_heard(DecisionListener *listener, const char *query_string)
{
	for (int i = list_length(listener->logs) - 1; i >= 0; i--)
	{
		const DecisionLog *log = list_nth(listener->logs, i);

		if (log->query_string == query_string)
			return log->decisions;
	}
	return NIL;
}

static void
note_switch(DecisionLog *log, const char *kind, const char *name, bool value)
{
	Decision *decision;

	if (value)
		return;
	decision = palloc(sizeof(Decision));
	*decision = (Decision){kind, "(all)", false, psprintf("caseopt.%s is off", name)};
	log->decisions = lappend(log->decisions, decision);
}

/* A part that is switched off records nothing, which would leave the asker puzzled. */
static void
note_switches(DecisionLog *log)
{
	note_switch(log, "predicate", "enabled", caseopt_enabled);
	note_switch(log, "case", "enabled", caseopt_enabled);
	note_switch(log, "predicate", "enable_preimage", caseopt_enable_preimage);
	note_switch(log, "case", "enable_case_node", caseopt_enable_case_node);
	note_switch(log, "case", "enable_case_lookup", caseopt_enable_case_lookup);
}

pg_attribute_hot DecisionLog *
decision_log_open(const char *query_string)
{
	DecisionListener *listener = NULL;
	MemoryContext caller = CurrentMemoryContext;
	DecisionLog *log;

	if (!dlist_is_empty(&listeners))
	{
		listener = dlist_head_element(DecisionListener, link, &listeners);
		MemoryContextSwitchTo(listener->context);
	}
	else if (!caseopt_log_rewrites)
		return NULL;

	log = palloc(sizeof(DecisionLog));
	*log = (DecisionLog){CurrentMemoryContext, query_string, NIL};
	if (listener != NULL)
	{
		listener->logs = lappend(listener->logs, log);
		note_switches(log);
	}
	MemoryContextSwitchTo(caller);
	return log;
}

void
decision_log_close(DecisionLog *log)
{
	ListCell *lc;

	if (log == NULL || !caseopt_log_rewrites)
		return;

	foreach(lc, log->decisions)
	{
		const Decision *decision = lfirst(lc);

		ereport(LOG, (errmsg("caseopt: %s %s: %s", decision->kind,
							 decision->applied ? "rewritten" : "left alone", decision->expression),
					  errdetail_internal("%s", decision->detail)));
	}
}

/* Each partition repeats what the last one said, and each part has its own view of a CASE. */
void
decision_add(const char *kind, const char *expression, bool applied, const char *detail)
{
	MemoryContext caller;
	Decision *decision;
	ListCell *lc;

	foreach(lc, decision_log->decisions)
	{
		decision = lfirst(lc);
		if (strcmp(decision->kind, kind) != 0 || strcmp(decision->expression, expression) != 0)
			continue;
		if (decision->applied == applied ? strcmp(decision->detail, detail) == 0 : !applied)
			return;
		if (applied && !decision->applied)
			decision_log->decisions = foreach_delete_current(decision_log->decisions, lc);
	}

	caller = MemoryContextSwitchTo(decision_log->context);
	decision = palloc(sizeof(Decision));
	*decision = (Decision){kind, pstrdup(expression), applied, pstrdup(detail)};
	decision_log->decisions = lappend(decision_log->decisions, decision);
	MemoryContextSwitchTo(caller);
}
