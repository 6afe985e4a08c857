/*
 * order_hooks.h
 *		The points at which order and skipping enter planning.
 */
#ifndef CASEOPT_ORDER_HOOKS_H
#define CASEOPT_ORDER_HOOKS_H

#include "nodes/pathnodes.h"

extern void order_init(void);

/* For set_rel_pathlist_hook, while "planning" is set and the table's ranges are in place. */
extern void order_add_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *rte);

#endif /* CASEOPT_ORDER_HOOKS_H */
