/*
 * offer_log.h
 *		Finding out which of the offered paths a plan has taken.
 */
#ifndef CASEOPT_OFFER_LOG_H
#define CASEOPT_OFFER_LOG_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

#include "common/reason.h"

/* All of these need "planning" to be set. */

/* For a key that follows the order of its column, whether or not an index will serve it. */
extern void note_ordered_key(PlannerInfo *root, RelOptInfo *rel, Expr *key);

/* For each path.  "if_taken" is the reason that the key gets if the plan has it. */
extern void note_offer(PlannerInfo *root, IndexOptInfo *index, Expr *key, Reason if_taken);

/* Records a decision for each of those keys. */
extern void report_offers(PlannedStmt *stmt);

#endif /* CASEOPT_OFFER_LOG_H */
