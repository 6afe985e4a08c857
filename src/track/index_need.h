/*
 * index_need.h
 *		What kind of index a range needs, and whether the planner had one.
 */
#ifndef CASEOPT_TRACK_INDEX_NEED_H
#define CASEOPT_TRACK_INDEX_NEED_H

#include "access/attnum.h"
#include "nodes/pathnodes.h"

/* Of one statement's columns, at most this many are advised. */
#define MAX_NEEDS 8

/*
 * A comparison of a column, without the value that it is compared with.  These
 * are sorted as bytes, so the column comes first and there is no padding.
 */
typedef struct IndexNeed
{
	Oid relation; /* for a partition, the partitioned table that the query names */
	AttrNumber column;
	bool is_equality;
	bool is_met;
	Oid opno;
	Oid collation;
} IndexNeed;

/* A RangeTracker that keeps an IndexNeed for each column of a local table that a range limits. */
extern List *index_needs_add(List *needs, PlannerInfo *root, Index relid, Expr *range);

/* Can an index column of this operator family and collation serve the comparison? */
extern bool index_key_meets(const IndexNeed *need, Oid family, Oid collation);

static inline bool
needs_share_column(const IndexNeed *a, const IndexNeed *b)
{
	return a->relation == b->relation && a->column == b->column;
}

/* An index that serves an inequality also serves an equality, but not the other way round. */
static inline bool
need_covers(const IndexNeed *a, const IndexNeed *b)
{
	return !a->is_equality || b->is_equality;
}

#endif /* CASEOPT_TRACK_INDEX_NEED_H */
