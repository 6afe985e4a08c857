/*
 * sort_key.h
 *		An order that a query wants, in terms of one table's columns.
 */
#ifndef CASEOPT_SORT_KEY_H
#define CASEOPT_SORT_KEY_H

#include "nodes/pathnodes.h"

#include "preimage/comparison/ordering.h"

typedef struct SortKey
{
	Expr *expression;
	Oid opfamily;
	Oid type; /* as the operator family knows it */
	Oid collation;
	bool descending;
	bool nulls_first;
	Ordering *ordering; /* NULL unless it is a function that follows the order of a column */
} SortKey;

/* The SortKeys for the leading pathkeys, as far as the table can compute them. */
extern List *sort_keys_of_pathkeys(PlannerInfo *root, RelOptInfo *rel, List *pathkeys);

/* The key whose first value is the result of min() or max().  NULL for other aggregates. */
extern SortKey *sort_key_of_aggregate(PlannerInfo *root, RelOptInfo *rel, const Aggref *aggref);

/* Could the function follow another order by the time that the plan runs? */
extern bool sort_key_needs_recheck(const SortKey *key);

#endif /* CASEOPT_SORT_KEY_H */
