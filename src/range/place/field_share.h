/*
 * field_share.h
 *		Row estimates for filters on a field that repeats, such as the month.
 */
#ifndef CASEOPT_FIELD_SHARE_H
#define CASEOPT_FIELD_SHARE_H

#include "nodes/pathnodes.h"

/* The estimates for those of the table's filters, which the planner does not know of yet. */
extern List *field_shares_find(const RelOptInfo *rel);

/* Gives them to the planner. */
extern void field_shares_apply(List *shares);

#endif /* CASEOPT_FIELD_SHARE_H */
