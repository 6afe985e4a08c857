/*
 * median.h
 *		A typical value of a column, for estimating the bucket around it.
 */
#ifndef CASEOPT_MEDIAN_H
#define CASEOPT_MEDIAN_H

#include "nodes/pathnodes.h"

/* A Const, or NULL if the column has no statistics that the user may see. */
extern Node *median_of(PlannerInfo *root, Node *column);

/* The same column of the table that the query names. */
extern Var *column_of_top_parent(PlannerInfo *root, Var *column);

#endif /* CASEOPT_MEDIAN_H */
