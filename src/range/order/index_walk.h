/*
 * index_walk.h
 *		Reading a btree index from one end, and the sort keys that this delivers.
 */
#ifndef CASEOPT_INDEX_WALK_H
#define CASEOPT_INDEX_WALK_H

#include "range/order/sort_key.h"

typedef struct IndexWalk
{
	PlannerInfo *root;
	IndexOptInfo *index;
	List *clauses; /* IndexClauses, by column */
	bool index_only;
	int column; /* the first that the clauses do not hold to one value */
	bool backward;
} IndexWalk;

/* The IndexWalks, both ways, whose column the key is or follows in some direction. */
extern List *index_walks_along(PlannerInfo *root, RelOptInfo *rel, const SortKey *key);

/* How many of the keys the rows come sorted by.  For some that needs order_check_path(). */
extern int walk_sorted_keys(const IndexWalk *walk, List *keys);

/* Are the rows that share the first key sorted by all the others? */
extern bool walk_sorts_within_first_key(const IndexWalk *walk, List *keys);

extern Expr *walk_column(const IndexWalk *walk, int column);
extern bool walk_descends(const IndexWalk *walk, int column);
extern bool walk_has_nulls_first(const IndexWalk *walk, int column);

/* Leaves out the rows whose column is NULL. */
extern void walk_exclude_nulls(IndexWalk *walk);

extern IndexPath *walk_path(const IndexWalk *walk, List *pathkeys);

/*
 * Does it compare a date or timestamp column with a timestamptz?  Where clocks
 * go forward, two of the column's values are the same instant, or swap places.
 */
extern bool test_converts_column(const IndexOptInfo *index, int column, Expr *test);

#endif /* CASEOPT_INDEX_WALK_H */
