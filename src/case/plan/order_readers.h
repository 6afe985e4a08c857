/*
 * order_readers.h
 *		What the nodes of a finished plan make of the order of their input.
 */
#ifndef CASEOPT_ORDER_READERS_H
#define CASEOPT_ORDER_READERS_H

#include "nodes/plannodes.h"

/* Could the order of its input decide more than the order of its own rows? */
extern bool shows_order(const Plan *plan);

/* Could that order decide the value of one of its aggregates, such as a sum of floats? */
extern bool aggregates_in_order(const Plan *plan);

/* Is it a Sort that leaves no two groups of the Aggregate below it tied? */
extern bool sorts_all_groups(const Plan *plan);

/* Do the rows of some CTE reach a node that aggregates in order? */
extern bool aggregates_cte_in_order(PlannedStmt *stmt);

#endif /* CASEOPT_ORDER_READERS_H */
