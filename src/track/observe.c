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
	Planner planner;
	Query *parse;
	const PlanRequest *request;
} Trial;

static void
plan_and_discard(void *arg)
{
	const Trial *trial = arg;

	(void) trial->planner(trial->parse, trial->request);
}

Reason
observe_planning(Planner planner, Query *parse, const PlanRequest *request)
{
	Trial trial = {planner, parse, request};
	GuardedResult result = guarded_trial(plan_and_discard, &trial);

	if (result == GUARDED_RETURNED)
		return REASON_OBSERVED;
	if (result == GUARDED_NOT_RUN)
		return REASON_TRIAL_NOT_RUN;
	decisions_revoke(REASON_TRIAL_RAISED);
	return REASON_TRIAL_RAISED;
}
