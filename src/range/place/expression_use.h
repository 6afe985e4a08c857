/*
 * expression_use.h
 *		Whether a table's indexes or statistics need a filter as it was written.
 */
#ifndef CASEOPT_EXPRESSION_USE_H
#define CASEOPT_EXPRESSION_USE_H

#include "nodes/pathnodes.h"

typedef enum ExpressionUse
{
	NOT_USED,
	USED_BY_INDEX,		/* in a later column, or in a predicate */
	USED_BY_STATISTICS, /* which estimate it better than a range does */
	USED_AS_INDEX_KEY	/* an index serves the filter as it stands */
} ExpressionUse;

extern ExpressionUse expression_use(const RelOptInfo *rel, Node *filter);

#endif /* CASEOPT_EXPRESSION_USE_H */
