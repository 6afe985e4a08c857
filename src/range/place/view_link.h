/*
 * view_link.h
 *		Finding a security barrier view from the query level that plans it.
 */
#ifndef CASEOPT_VIEW_LINK_H
#define CASEOPT_VIEW_LINK_H

#include "nodes/pathnodes.h"

/* Before planning.  Writes a number into the queryId of each such view. */
extern void view_link_prepare(Query *query);

/* The view that this query level is, as the level above sees it, or NULL. */
extern RelOptInfo *view_being_planned(PlannerInfo *root);

#endif /* CASEOPT_VIEW_LINK_H */
