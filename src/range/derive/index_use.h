/*
 * index_use.h
 *		Whether a range that can serve only an index is worth making.
 */
#ifndef CASEOPT_INDEX_USE_H
#define CASEOPT_INDEX_USE_H

#include "nodes/pathnodes.h"

typedef enum IndexKind
{
	INDEX_ORDERED,	/* any btree */
	INDEX_BYTEWISE, /* one that has text in the order of its bytes */
	INDEX_INVERTED	/* GIN */
} IndexKind;

/* Is the column a key of such an index?  False too if a unique index finds the one row anyway. */
extern bool index_could_use(PlannerInfo *root, const Var *column, IndexKind kind);

#endif /* CASEOPT_INDEX_USE_H */
