/*
 * transmission.h
 *		Which values postgres_fdw can compute while it sends a query.
 */
#ifndef CASEOPT_TRANSMISSION_H
#define CASEOPT_TRANSMISSION_H

#include "nodes/pathnodes.h"

/* Might the range come out differently, or fail, under the wrapper's own settings? */
extern bool transmission_could_alter(PlannerInfo *root, Expr *filter, Expr *range);

#endif /* CASEOPT_TRANSMISSION_H */
