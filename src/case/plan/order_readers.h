/*
 * order_readers.h
 *		Which readers of a row set make a value of its order.
 */
#ifndef CASEOPT_ORDER_READERS_H
#define CASEOPT_ORDER_READERS_H

#include "nodes/pathnodes.h"
#include "nodes/plannodes.h"

/* Could the order of its input decide more than the order of its own rows? */
extern bool shows_order(const Plan *plan);

/* Could that order decide the value of one of its aggregates, such as a sum of floats? */
extern bool aggregates_in_order(const Plan *plan);

/* Is it a Sort that leaves no two groups of the Aggregate below it tied? */
extern bool sorts_all_groups(const Plan *plan);

/* Do the rows of some subplan reach ARRAY(), or through a CTE a node that aggregates in order? */
extern bool aggregates_subplan_in_order(PlannedStmt *stmt);

/* Before there is a plan: could the groups of this query level, by these clauses, reach either? */
extern bool outer_query_aggregates_in_order(const PlannerInfo *root, List *keys);

#endif /* CASEOPT_ORDER_READERS_H */
