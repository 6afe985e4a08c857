/*
 * offer_ends.c
 *		A path of just the rows that min() and max() are after.
 *
 *		SELECT min(ts::date), max(ts::date) FROM t HAVING count(*) > 0
 *
 * The planner has its own plan for min() and max(), but not with a function that
 * is merely stable, nor beside a count.  Here the Aggregate stays, and is given
 * the first row from each end of the index.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/pathnode.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "common/compat.h"
#include "range/order/offer_log.h"
#include "range/order/offers.h"
#include "range/order/order_check.h"
#include "range/order/walk_cost.h"

typedef struct Aggregates
{
	List *aggrefs;
	bool asks_for_any_row;
} Aggregates;

static bool
is_constant(const Node *node)
{
	return IsA(node, Const) && !((const Const *) node)->constisnull;
}

/* Is it count(*) > 0, or the same with a constant for the star? */
static bool
asks_for_any_row(const Node *node)
{
	const OpExpr *test = (const OpExpr *) node;
	const Aggref *count;

	if (!IsA(node, OpExpr) || get_opcode(test->opno) != F_INT84GT ||
		!IsA(linitial(test->args), Aggref) || !is_constant(lsecond(test->args)) ||
		DatumGetInt32(lsecond_node(Const, test->args)->constvalue) != 0)
		return false;
	count = linitial(test->args);
	return count->aggfilter == NULL &&
		   (count->aggfnoid == F_COUNT_ ||
			(count->aggfnoid == F_COUNT_ANY && list_length(count->args) == 1 &&
			 is_constant((Node *) linitial_node(TargetEntry, count->args)->expr)));
}

static bool
find_aggregates(Node *node, Aggregates *found)
{
	if (node == NULL)
		return false;
	if (asks_for_any_row(node))
		found->asks_for_any_row = true;
	else if (IsA(node, Aggref))
		found->aggrefs = list_append_unique(found->aggrefs, node);
	else
		return expression_tree_walker(node, find_aggregates, found);
	return false;
}

/* With a key, the first row that has a value for it. */
static Path *
first_row(const IndexWalk *walk, SortKey *key)
{
	IndexPath *scan = walk_path(walk, NIL);
	Path *path = &scan->path;
	Const *one =
		makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(1), false, FLOAT8PASSBYVAL);

	path_delay_start(path, walk_share_rejected(walk->root, scan));
	if (key != NULL)
		path = order_check_path(path, list_make1(key));
	return (Path *) create_limit_path(walk->root, path->parent, path, NULL, (Node *) one,
									  LIMIT_OPTION_COUNT, 0, 1);
}

typedef struct End
{
	SortKey *key;
	IndexWalk *walk;
	IndexWalk with_nulls;
	Path *path;
} End;

static End *
cheapest_end(PlannerInfo *root, RelOptInfo *rel, SortKey *key)
{
	End *best = NULL;
	ListCell *lc;

	foreach(lc, index_walks_along(root, rel, key))
	{
		End end = {.key = key, .walk = lfirst(lc), .with_nulls = *(IndexWalk *) lfirst(lc)};

		walk_exclude_nulls(end.walk);
		if (walk_sorted_keys(end.walk, list_make1(key)) == 0)
			continue;
		end.path = first_row(end.walk, key);
		if (best == NULL || end.path->total_cost < best->path->total_cost)
			best = memcpy(palloc(sizeof(end)), &end, sizeof(end));
	}
	return best;
}

/*
 * The Append belongs to a relation of its own and hides under a projection.
 * Otherwise a parent would take its arms for partitions, and try to prune them.
 */
static Path *
append_rows(PlannerInfo *root, RelOptInfo *rel, List *paths)
{
	RelOptInfo *ends = fetch_upper_rel(root, UPPERREL_SETOP, rel->relids);
	AppendPath *append;

	ends->reltarget = rel->reltarget;
	append = create_plain_append_path(root, ends, paths);
	return (Path *) create_projection_path(root, rel, &append->path, rel->reltarget);
}

void
offer_ends(PlannerInfo *root, RelOptInfo *rel)
{
	const Query *query = root->parse;
	Aggregates found = {0};
	List *ends = NIL;
	List *paths = NIL;
	const End *any;
	ListCell *lc;

	if (!query->hasAggs || query->groupClause != NIL || query->groupingSets != NIL ||
		fetch_upper_rel(root, UPPERREL_GROUP_AGG, NULL)->pathlist != NIL)
		return;

	find_aggregates((Node *) list_make2(root->processed_tlist, query->havingQual), &found);
	foreach(lc, found.aggrefs)
	{
		SortKey *key = sort_key_of_aggregate(root, rel, lfirst(lc));
		End *end = key != NULL ? cheapest_end(root, rel, key) : NULL;

		if (end == NULL)
			return;
		ends = lappend(ends, end);
		paths = lappend(paths, end->path);
	}
	if (ends == NIL)
		return;

	/* There may be rows, but none with a value. */
	any = linitial(ends);
	if (found.asks_for_any_row && any->walk->clauses != any->with_nulls.clauses)
		paths = lappend(paths, first_row(&any->with_nulls, NULL));

	foreach(lc, ends)
	{
		const End *end = lfirst(lc);

		note_offer(root, end->walk->index, end->key->expression, REASON_INDEX_GIVES_END);
	}
	add_path(rel, append_rows(root, rel, paths));
}
