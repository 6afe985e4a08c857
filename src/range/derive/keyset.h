/*
 * keyset.h
 *		The bound on its first key that the filter for a page of rows implies.
 */
#ifndef CASEOPT_KEYSET_H
#define CASEOPT_KEYSET_H

#include "nodes/pathnodes.h"

/* a >= x, for (a, b) > (x, y). */
extern Expr *keyset_bound_of_row(const RowCompareExpr *row);

/* a >= x, for a > x OR (a = x AND b > y), where "a" is of the relation and "x" is not.  Or NULL. */
extern OpExpr *keyset_bound_of_or(PlannerInfo *root, Index relid, const BoolExpr *clause);

#endif /* CASEOPT_KEYSET_H */
