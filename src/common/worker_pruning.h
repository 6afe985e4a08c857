/*
 * worker_pruning.h
 *		Which tests may be added to the filters that prune a partitioned table.
 */
#ifndef CASEOPT_COMMON_WORKER_PRUNING_H
#define CASEOPT_COMMON_WORKER_PRUNING_H

#include "nodes/pathnodes.h"

/* Could a worker prune for any table of the statement, which has code that it must not run? */
extern bool worker_pruning_is_a_risk(const PlannerInfo *root);

/* Unlike is_parallel_safe(), this lets parameters pass, which start-up pruning does not read. */
extern bool worker_can_prune_by(Expr *test);

#endif /* CASEOPT_COMMON_WORKER_PRUNING_H */
