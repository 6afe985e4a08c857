/*
 * plan_tree.h
 *		The links between the nodes of a finished plan.
 */
#ifndef CASEOPT_PLAN_TREE_H
#define CASEOPT_PLAN_TREE_H

#include "nodes/plannodes.h"

/* Gets the address of the pointer to a node, so that it can replace the node. */
typedef void (*PlanVisitor)(Plan **link, void *context);

/* Visits the top of the main plan and of each subplan. */
extern void plan_visit_roots(PlannedStmt *stmt, PlanVisitor visitor, void *context);

/* Visits the direct children of a node. */
extern void plan_visit_children(Plan *plan, PlanVisitor visitor, void *context);

#endif /* CASEOPT_PLAN_TREE_H */
