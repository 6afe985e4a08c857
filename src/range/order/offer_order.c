/*
 * offer_order.c
 *		Index paths that are sorted by a function of their column.
 *
 *		ORDER BY ts::date DESC, id LIMIT 50
 *
 * The backward scan of an index on ts gets the pathkey of ts::date.  From there
 * on the planner does as it would with an index on the expression: Incremental
 * Sort, GroupAggregate, Merge Append, and its own plan for min() and max().
 * Equivalence classes are only read, so the column never stands in for its
 * function in a join.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "optimizer/cost.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"

#include "common/compat.h"
#include "range/order/offer_log.h"
#include "range/order/offers.h"
#include "range/order/order_check.h"
#include "range/order/walk_cost.h"

/* Roughly what a hash table needs for a key and a few aggregates. */
#define BYTES_PER_GROUP 256

/* Most queries sort by bare columns, with NULL at its usual end. */
static bool
has_unusual_key(List *keys)
{
	ListCell *lc;

	foreach(lc, keys)
	{
		const SortKey *key = lfirst(lc);

		if (key->ordering != NULL || key->nulls_first != key->descending)
			return true;
	}
	return false;
}

/* Does the planner know of this order already, from this index or one on the expression? */
static bool
stock_has_order(const IndexWalk *walk, List *pathkeys)
{
	ListCell *lc;

	foreach(lc, walk->index->rel->indexlist)
	{
		IndexOptInfo *index = lfirst(lc);

		if ((index == walk->index ||
			 (index->indexprs != NIL && (index->indpred == NIL || index->predOK))) &&
			(pathkeys_contained_in(pathkeys,
								   build_index_pathkeys(walk->root, index, ForwardScanDirection)) ||
			 pathkeys_contained_in(pathkeys,
								   build_index_pathkeys(walk->root, index, BackwardScanDirection))))
			return true;
	}
	return false;
}

/* The functions among the keys, or else the column whose NULLs were the obstacle. */
static void
note_keys(const IndexWalk *walk, List *keys)
{
	List *functions = NIL;
	ListCell *lc;

	foreach(lc, keys)
		if (((SortKey *) lfirst(lc))->ordering != NULL)
			functions = lappend(functions, lfirst(lc));
	foreach(lc, functions != NIL ? functions : list_make1(linitial(keys)))
		note_offer(walk->root, walk->index, ((SortKey *) lfirst(lc))->expression,
				   REASON_INDEX_GIVES_ORDER);
}

/* How many whole buckets of the last key are read before the LIMIT is reached. */
static double
buckets_needed(PlannerInfo *root, List *keys)
{
	const Query *query = root->parse;
	bool sorts_further = list_length(keys) < list_length(root->query_pathkeys);

	if (query->groupClause != NIL || query->distinctClause != NIL)
		return Max(root->tuple_fraction, 1);
	return sorts_further || query->hasWindowFuncs ? 1 : 0;
}

static double
share_before_limit(const IndexWalk *walk, const IndexPath *path, List *keys)
{
	PlannerInfo *root = walk->root;
	const Ordering *last = ((SortKey *) llast(keys))->ordering;
	double buckets = buckets_needed(root, keys);
	double share = root->parse->havingQual != NULL ? 1 : walk_share_rejected(root, path);

	if (share < 1 && buckets > 0 && last != NULL && !last->strictly)
		share += buckets * walk_share_of_bucket(walk, last, true);
	return share;
}

/*
 * Streaming saves little where every row is read and the groups fit in memory,
 * and it would keep them from being aggregated by the batch.
 */
static bool
is_better_hashed(const IndexWalk *walk, List *keys, double share_read)
{
	PlannerInfo *root = walk->root;
	const Ordering *last = ((SortKey *) llast(keys))->ordering;

	if (!root->parse->hasAggs || !enable_hashagg || !enable_seqscan || last == NULL ||
		last->strictly)
		return false;
	if (share_read < 1 && pathkeys_contained_in(root->sort_pathkeys, root->group_pathkeys))
		return false;
	return walk_share_of_bucket(walk, last, true) * (double) get_hash_memory_limit() >=
		   BYTES_PER_GROUP;
}

void
offer_order(PlannerInfo *root, RelOptInfo *rel)
{
	List *wanted = sort_keys_of_pathkeys(root, rel, root->query_pathkeys);
	ListCell *lc;

	if (!has_unusual_key(wanted))
		return;

	foreach(lc, index_walks_along(root, rel, linitial(wanted)))
	{
		const IndexWalk *walk = lfirst(lc);
		int count = walk_sorted_keys(walk, wanted);
		List *keys = list_truncate(list_copy(wanted), count);
		List *pathkeys = list_truncate(list_copy(root->query_pathkeys), count);
		double share_read = 1;
		IndexPath *path;

		if (count == 0 || stock_has_order(walk, pathkeys))
			continue;

		path = walk_path(walk, pathkeys);
		if (root->tuple_fraction > 0)
		{
			share_read = share_before_limit(walk, path, keys);
			path_delay_start(&path->path, share_read);
		}
		note_keys(walk, keys);
		if (!is_better_hashed(walk, keys, share_read))
			add_path(rel, order_check_path(&path->path, keys));
	}
}
