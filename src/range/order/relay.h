/*
 * relay.h
 *		What IndexSkip and OrderCheck share: each passes on rows of its one child.
 *
 * Neither evaluates an expression of its own.  What it needs to know of a row
 * is a column of the child, which the nodes above then need not compute again.
 */
#ifndef CASEOPT_RELAY_H
#define CASEOPT_RELAY_H

#include "nodes/extensible.h"

#include "preimage/comparison/ordering.h"

/* Has the path compute the expression as well.  Returns its position, from 0. */
extern int relay_column(Path *child, Expr *expression);

/* A path with the child's order and costs, and the columns of its table. */
extern CustomPath *relay_path(Path *child, const CustomPathMethods *methods, List *private);

/* For PlanCustomPath.  The child becomes the outer plan. */
extern CustomScan *relay_plan(const CustomPath *path, List *tlist, Plan *child,
							  const CustomScanMethods *methods);

extern void relay_begin(CustomScanState *node, EState *estate, int eflags);

/* Makes a row with the child's columns the node's scan tuple, and returns its projection. */
extern TupleTableSlot *relay_row(CustomScanState *node, TupleTableSlot *row);

/* An ordering as a plan can hold it. */
extern List *relay_save_ordering(const Ordering *ordering);

/* Asks the rules again.  If they no longer claim as much, returns NULL and has plans made anew. */
extern Ordering *relay_restore_ordering(List *saved);

#endif /* CASEOPT_RELAY_H */
