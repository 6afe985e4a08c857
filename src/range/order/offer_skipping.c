/*
 * offer_skipping.c
 *		Paths that read one row for each value of a DISTINCT or a GROUP BY.
 *
 *		SELECT DISTINCT date_trunc('year', ts)
 *		SELECT DISTINCT ON (device) * ... ORDER BY device, ts DESC
 *
 * Only the first row of each value can reach the result.  A path of just those
 * is as good as the whole table, and the planner puts its usual Append, Sort
 * and Unique above it.  The values may come in any order: an index on (device,
 * ts) serves the second query backward.
 */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "common/compat.h"
#include "range/order/index_skip.h"
#include "range/order/offer_log.h"
#include "range/order/offers.h"
#include "range/order/order_check.h"
#include "range/order/walk_cost.h"
#include "range/planning.h"

/* The work of one jump, besides the descent, in operators. */
#define JUMP_OPERATORS 100
#define RULE_OPERATORS 100
#define SEARCH_OPERATORS 10000
#define OPERATORS_PER_ARRAY_ELEMENT 10

/* The one key whose values are wanted, then those that choose among its rows.  Or NIL. */
static List *
pathkeys_to_skip_by(PlannerInfo *root)
{
	const Query *query = root->parse;
	List *distinct = query->groupClause != NIL ? root->group_pathkeys : root->distinct_pathkeys;

	if (list_length(distinct) != 1 || query->hasAggs || query->groupingSets != NIL ||
		query->hasWindowFuncs || query->hasTargetSRFs ||
		may_be_volatile(planning->survey, (Node *) root->processed_tlist))
		return NIL;
	if (query->groupClause != NIL || !query->hasDistinctOn || root->sort_pathkeys == NIL)
		return distinct;
	return linitial(root->sort_pathkeys) == linitial(distinct) ? root->sort_pathkeys : NIL;
}

/* The jumps compare values with those of rows that a policy may hide. */
static bool
could_leak(const IndexWalk *walk)
{
	const IndexOptInfo *index = walk->index;
	Oid type = index->opcintype[walk->column];

	if (walk->root->qual_security_level == 0)
		return false;
	for (int16 strategy = 1; strategy <= BTMaxStrategyNumber; strategy++)
	{
		Oid opno = get_opfamily_member(index->opfamily[walk->column], type, type, strategy);

		if (!OidIsValid(opno) || !get_func_leakproof(get_opcode(opno)))
			return true;
	}
	return false;
}

/* Each jump prepares the conditions anew.  Negative if one of them could undo the jump. */
static double
operators_per_jump(const IndexWalk *walk, const SortKey *key)
{
	double operators = JUMP_OPERATORS;
	ListCell *lc;

	if (key->ordering != NULL)
		operators += key->ordering->searches ? SEARCH_OPERATORS : RULE_OPERATORS;
	foreach(lc, walk->clauses)
	{
		const IndexClause *clause = lfirst(lc);
		Expr *test = clause->rinfo->clause;

		/* The index may start its scan from such a test rather than from the jump's bound. */
		if (IsA(test, RowCompareExpr) || (clause->indexcol == walk->column &&
										  test_converts_column(walk->index, walk->column, test)))
			return -1;
		if (IsA(test, ScalarArrayOpExpr))
			operators += OPERATORS_PER_ARRAY_ELEMENT *
						 array_length_estimate(walk->root,
											   lsecond(((const ScalarArrayOpExpr *) test)->args));
	}
	return operators;
}

static double
estimate_values(const IndexWalk *walk, const SortKey *key, double rows)
{
	double values = estimate_num_groups(walk->root, list_make1(walk_column(walk, walk->column)),
										rows, NULL, NULL);
	double share = 0;

	if (key->ordering != NULL && !key->ordering->strictly)
		share = walk_share_of_bucket(walk, key->ordering, false);
	return clamp_row_est(share * values > 1 ? 1 / share : values);
}

static Cost
cost_of_pages(const IndexWalk *walk, double values)
{
	const IndexOptInfo *index = walk->index;
	const RelOptInfo *rel = index->rel;
	double heap_rows = walk->index_only ? values * (1 - rel->allvisfrac) : values;
	double index_page_cost;
	double heap_page_cost;

	get_tablespace_page_costs(index->reltablespace, &index_page_cost, NULL);
	get_tablespace_page_costs(rel->reltablespace, &heap_page_cost, NULL);
	return index_page_cost * index_pages_fetched(values, index->pages, index->pages, walk->root) +
		   heap_page_cost * index_pages_fetched(heap_rows, rel->pages, index->pages, walk->root);
}

static void
offer_walk(const IndexWalk *walk, List *keys, List *pathkeys)
{
	const SortKey *key = linitial(keys);
	bool sorted = walk_sorted_keys(walk, keys) > 0;
	double operators = operators_per_jump(walk, key);
	IndexPath *scan;
	double values;
	Cost descent;
	Path *path;

	if (operators < 0 || !walk_sorts_within_first_key(walk, keys) || could_leak(walk))
		return;

	scan = walk_path(walk, sorted ? pathkeys : NIL);
	values = estimate_values(walk, key, scan->path.rows);
	descent = scan->path.startup_cost;

	path = index_skip_path(walk, scan, keys, values);
	path->rows = values;
	path_delay_start(path, walk_share_rejected(walk->root, scan));
	path->total_cost = path->startup_cost + cost_of_pages(walk, values) +
					   values * (descent + operators * cpu_operator_cost + cpu_tuple_cost);

	note_offer(walk->root, walk->index, key->expression, REASON_INDEX_IS_SKIPPED);
	if (path->total_cost < scan->path.total_cost)
		add_path(path->parent, sorted ? order_check_path(path, keys) : path);
}

/* No OrderCheck can bring back a row that was skipped.  IndexSkip rechecks only the first key. */
static bool
is_skippable(const SortKey *key, bool is_first)
{
	return key->ordering == NULL ||
		   (!key->ordering->strays_null && key->ordering->doubtful == NULL &&
			(is_first || !sort_key_needs_recheck(key)));
}

void
offer_skipping(PlannerInfo *root, RelOptInfo *rel)
{
	List *pathkeys = pathkeys_to_skip_by(root);
	List *keys = sort_keys_of_pathkeys(root, rel, pathkeys);
	ListCell *lc;

	if (keys == NIL || list_length(keys) < list_length(pathkeys))
		return;
	foreach(lc, keys)
		if (!is_skippable(lfirst(lc), foreach_current_index(lc) == 0))
			return;

	foreach(lc, index_walks_along(root, rel, linitial(keys)))
		offer_walk(lfirst(lc), keys, pathkeys);
}
