/*
 * null_safe.h
 *		The test for an index that IS NOT DISTINCT FROM implies.
 */
#ifndef CASEOPT_NULL_SAFE_H
#define CASEOPT_NULL_SAFE_H

#include "nodes/pathnodes.h"

/* NULL unless the clause compares an indexed column of the relation with something else's value. */
extern Expr *null_safe_equality(PlannerInfo *root, Index relid, Expr *clause);

#endif /* CASEOPT_NULL_SAFE_H */
