/*
 * protocol.c
 *		How the client sent the statement at hand.
 *
 * The server tells no hook, so each answer is read off a trace that the routine
 * in tcop/postgres.c leaves.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/params.h"
#include "tcop/pquery.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "range/protocol.h"

/*
 * exec_simple_query() passes the planner the client's message itself, which
 * lies in MessageContext.  The plan cache passes a copy of its own.
 */
bool
protocol_is_simple(const char *query_string)
{
	return MyBackendType == B_BACKEND && query_string != NULL &&
		   query_string == debug_query_string &&
		   (uintptr_t) query_string == MAXALIGN(query_string) &&
		   GetMemoryChunkContext(unconstify(char *, query_string)) == MessageContext;
}

/* exec_bind_message() gives the portal's name only to its error callback. */
bool
protocol_plans_named_portal(void)
{
	for (ErrorContextCallback *frame = error_context_stack; frame != NULL; frame = frame->previous)
	{
		const ParamsErrorCbData *bind = frame->arg;

		if (frame->callback == ParamsErrorCallback && bind->portalName != NULL &&
			bind->portalName[0] != '\0')
			return true;
	}
	return false;
}

/* PortalStart() makes the portal active, and marks it ready only after ExecutorStart(). */
bool
protocol_starts_named_portal(void)
{
	return ActivePortal != NULL && ActivePortal->status == PORTAL_DEFINED &&
		   ActivePortal->visible && ActivePortal->name[0] != '\0';
}

/* PortalStart() gives the executor the portal's string itself. */
bool
protocol_is_portal_text(const char *query_string)
{
	return ActivePortal != NULL && ActivePortal->sourceText == query_string;
}
