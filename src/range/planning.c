/*
 * planning.c
 *		What is known about the plan being made, and how long it will live.
 *
 * The range for ts::date = '2024-03-10' depends on TimeZone, and SET does not
 * invalidate a cached plan.  So such a range is written into the plan as
 * constants only if the plan is run once, straight away.  Otherwise its bounds
 * are computed when the scan starts; and if the zone can change even while the
 * scan runs, there is no range.
 */
#include "postgres.h"

#include "range/planning.h"
#include "range/protocol.h"

Planning *planning = NULL;

/* The plan cache never keeps a plan that was made for particular values. */
static bool
runs_once_and_now(void)
{
	return (planning->has_parameter_values || protocol_is_simple(planning->query_string)) &&
		   (planning->cursor_options & CURSOR_OPT_PARALLEL_OK) && !protocol_plans_named_portal();
}

/*
 * Other statements run between the fetches of a cursor, and in the body of a
 * FOR loop.  From 18 a SQL function is NO SCROLL too, but may have workers.
 */
static bool
is_fetched_in_pieces(int options)
{
	return (options & (CURSOR_OPT_FAST_PLAN | CURSOR_OPT_SCROLL)) ||
		   ((options & CURSOR_OPT_NO_SCROLL) && !(options & CURSOR_OPT_PARALLEL_OK));
}

bool
planning_runs_at_once(void)
{
	return planning != NULL && !is_fetched_in_pieces(planning->cursor_options) &&
		   runs_once_and_now();
}

SettingsHold
planning_settings_hold(void)
{
	Steadiness steadiness;

	if (is_fetched_in_pieces(planning->cursor_options))
		return HOLD_NEVER;

	steadiness = statement_steadiness(planning->survey);
	if (steadiness != STEADY)
		return steadiness == STEADY_IN_SCANS ? HOLD_FROM_SCAN : HOLD_NEVER;
	return runs_once_and_now() ? HOLD_FROM_PLANNING : HOLD_FROM_START;
}
