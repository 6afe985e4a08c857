/*
 * observe.h
 *		Finding out what caseopt would do with a statement that keeps stock's plan.
 */
#ifndef CASEOPT_TRACK_OBSERVE_H
#define CASEOPT_TRACK_OBSERVE_H

#include "optimizer/planner.h"

#include "common/compat.h"
#include "common/reason.h"

/*
 * Plans the query only to fill the decision log, which must be open.  Returns
 * REASON_OBSERVED, or why that could not be done.
 */
extern Reason observe_planning(Planner planner, Query *parse, const PlanRequest *request);

#endif /* CASEOPT_TRACK_OBSERVE_H */
