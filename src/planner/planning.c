/*
 * planning.c
 *		What is known about the plan being made, and how long it will live.
 *
 * The range for ts::date = '2024-03-10' depends on TimeZone, and SET does not
 * invalidate a cached plan.  So such a range is written into the plan as
 * constants only if the plan is run once, straight away.  Any doubt means
 * bounds that are computed at run time, which are always right.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "planner/barrier.h"
#include "planner/planner.h"
#include "registration/inlined.h"

Planning *planning = NULL;

void
planning_begin(Query *parse, const char *query_string, int cursor_options, ParamListInfo params)
{
	planning = palloc(sizeof(Planning));
	*planning = (Planning){.query_string = query_string,
						   .cursor_options = cursor_options,
						   .has_parameter_values = params != NULL,
						   .inlined = inlined_note_calls(parse)};
	barrier_number_views(parse);
}

/* A cursor is fetched from by later statements, which may run under other settings. */
bool
planning_is_for_cursor(void)
{
	return (planning->cursor_options & CURSOR_OPT_FAST_PLAN) != 0;
}

/*
 * The plan cache hands the planner its own copy of the query string; only the
 * simple protocol passes the client's message itself.
 */
static bool
sent_by_simple_protocol(const char *query_string)
{
	return MyBackendType == B_BACKEND && query_string != NULL &&
		   query_string == debug_query_string &&
		   (uintptr_t) query_string == MAXALIGN(query_string) &&
		   GetMemoryChunkContext(unconstify(char *, query_string)) == MessageContext;
}

/* Will the plan only ever run under the settings that are in force now? */
bool
planning_settings_are_final(PlannerInfo *root)
{
	if (planning_is_for_cursor())
		return false;

	/* The plan cache never keeps a plan that was made for particular values. */
	if (!planning->has_parameter_values && !sent_by_simple_protocol(planning->query_string))
		return false;

	/* The statement itself could call set_config(). */
	while (root->parent_root != NULL)
		root = root->parent_root;
	return !contain_volatile_functions((Node *) root->parse);
}
