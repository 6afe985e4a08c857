/*
 * observe.c
 *		Finding out what caseopt would do with a statement that keeps stock's plan.
 *
 * A range changes the plan, and the plan decides about the CASE nodes, so the
 * only way to know is to plan again.  That happens after stock's planning has
 * succeeded, in a subtransaction that is always rolled back: it can neither
 * fail the statement nor leave a lock behind.
 */
#include "postgres.h"

#include "common/decision.h"
#include "common/guarded.h"
#include "track/observe.h"

typedef struct Trial
{
	planner_hook_type planner;
	Query *parse;
	const char *query_string;
	int cursor_options;
	ParamListInfo params;
} Trial;

static void
plan_and_discard(void *arg)
{
	const Trial *trial = arg;

	(void) trial->planner(trial->parse, trial->query_string, trial->cursor_options, trial->params);
}

Reason
observe_planning(planner_hook_type planner, Query *parse, const char *query_string,
				 int cursor_options, ParamListInfo params)
{
	Trial trial = {planner, parse, query_string, cursor_options, params};
	GuardedResult result = guarded_trial(plan_and_discard, &trial);

	if (result == GUARDED_RETURNED)
		return REASON_OBSERVED;
	if (result == GUARDED_NOT_RUN)
		return REASON_TRIAL_NOT_RUN;
	decisions_revoke(REASON_TRIAL_RAISED);
	return REASON_TRIAL_RAISED;
}
