/*
 * index_walk.c
 *		Reading a btree index from one end, and the sort keys that this delivers.
 *
 * An index on (ts, id) sorts by ts::date, and then by ts, and only then by id:
 * the next column counts once the keys so far tell all values of this one apart.
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "range/condition.h"
#include "range/order/index_walk.h"

Expr *
walk_column(const IndexWalk *walk, int column)
{
	return list_nth_node(TargetEntry, walk->index->indextlist, column)->expr;
}

bool
walk_descends(const IndexWalk *walk, int column)
{
	return walk->index->reverse_sort[column] != walk->backward;
}

bool
walk_has_nulls_first(const IndexWalk *walk, int column)
{
	return walk->index->nulls_first[column] != walk->backward;
}

/* This speaks of the scan alone.  An outer join that adds NULLs keeps no order of that side. */
static bool
column_has_no_nulls(const IndexWalk *walk, int column)
{
	const IndexOptInfo *index = walk->index;
	List *facts = list_copy(index->indpred);
	ListCell *lc;

	if (index->indexkeys[column] > 0 &&
		column_is_not_null(planner_rt_fetch(index->rel->relid, walk->root)->relid,
						   (AttrNumber) index->indexkeys[column]))
		return true;

	foreach(lc, walk->clauses)
		facts = list_concat(facts, lfirst_node(IndexClause, lc)->indexquals);
	return predicate_implied_by(list_make1(make_null_test(walk_column(walk, column), IS_NOT_NULL)),
								list_concat(facts, index->rel->baserestrictinfo), false);
}

/* A key with an ordering is left to the index on its column, even if it has one of its own. */
static bool
key_is_column(const IndexWalk *walk, const SortKey *key, int column)
{
	return key->ordering == NULL && key->opfamily == walk->index->sortopfamily[column] &&
		   key->collation == walk->index->indexcollations[column] &&
		   equal(under_relabel((Node *) key->expression),
				 under_relabel((Node *) walk_column(walk, column)));
}

static bool
key_is_function_of_column(const IndexWalk *walk, const SortKey *key, int column)
{
	const IndexOptInfo *index = walk->index;
	Oid collation = index->indexcollations[column];
	Oid type;

	if (key->ordering == NULL || key->ordering->column->varattno != index->indexkeys[column])
		return false;
	type = getBaseType(key->ordering->column->vartype);
	return index->sortopfamily[column] ==
			   lookup_type_cache(type, TYPECACHE_BTREE_OPFAMILY)->btree_opf &&
		   (!OidIsValid(collation) || lc_collate_is_c(collation));
}

static bool
key_follows_column(const IndexWalk *walk, const SortKey *key, int column)
{
	return key_is_column(walk, key, column) ||
		   (key_is_function_of_column(walk, key, column) &&
			(key->ordering->keeps_null || column_has_no_nulls(walk, column)));
}

/* A falling function turns the values round, and leaves NULL where it is. */
static bool
key_runs_with_walk(const IndexWalk *walk, const SortKey *key, int column, bool is_first)
{
	const Ordering *ordering = key->ordering;

	if (key->descending != (walk_descends(walk, column) != (ordering != NULL && ordering->falls)))
		return false;

	/* OrderCheck can put off the rows that stray from the first key, but not fetch them early. */
	if (ordering != NULL && ordering->doubtful != NULL && !is_first)
		return false;
	if (ordering != NULL && ordering->strays_null)
		return is_first && !key->nulls_first;
	return key->nulls_first == walk_has_nulls_first(walk, column) ||
		   column_has_no_nulls(walk, column);
}

bool
test_converts_column(const IndexOptInfo *index, int column, Expr *test)
{
	return index->opcintype[column] != TIMESTAMPTZOID && !has_immutable_operator(test);
}

static bool
fixes_value(const IndexOptInfo *index, int column, Expr *test)
{
	if (IsA(test, NullTest))
		return ((const NullTest *) test)->nulltesttype == IS_NULL;
	return IsA(test, OpExpr) && !test_converts_column(index, column, test) &&
		   get_op_opfamily_strategy(((const OpExpr *) test)->opno, index->opfamily[column]) ==
			   BTEqualStrategyNumber;
}

/* The number of key columns if all from this one on are held to one value. */
static int
next_free_column(const IndexWalk *walk, int column)
{
	ListCell *lc;

	foreach(lc, walk->clauses)
	{
		const IndexClause *clause = lfirst(lc);

		if (clause->indexcol == column &&
			fixes_value(walk->index, column,
						linitial_node(RestrictInfo, clause->indexquals)->clause))
			column++;
	}
	return column;
}

static int
count_keys(const IndexWalk *walk, List *keys, bool first_in_any_order)
{
	int column = walk->column;
	ListCell *lc;

	foreach(lc, keys)
	{
		const SortKey *key = lfirst(lc);
		bool is_first = foreach_current_index(lc) == 0;

		if (column == walk->index->nkeycolumns || !key_follows_column(walk, key, column) ||
			!((is_first && first_in_any_order) || key_runs_with_walk(walk, key, column, is_first)))
			return foreach_current_index(lc);
		if (key->ordering == NULL || key->ordering->strictly)
			column = next_free_column(walk, column + 1);
	}
	return list_length(keys);
}

int
walk_sorted_keys(const IndexWalk *walk, List *keys)
{
	return count_keys(walk, keys, false);
}

bool
walk_sorts_within_first_key(const IndexWalk *walk, List *keys)
{
	return count_keys(walk, keys, true) == list_length(keys);
}

/*
 * The planner matches clauses to an index only on the way to a path.  So it is
 * shown a table with this one index and no joins, and with a predicate that is
 * met, for which it always makes one.
 */
static bool
match_clauses(IndexWalk *walk)
{
	IndexOptInfo index = *walk->index;
	RelOptInfo rel = *index.rel;
	const IndexPath *path;
	ListCell *lc;

	index.rel = &rel;
	index.predOK = true;
	index.amhasgetbitmap = false;
	index.sortopfamily = NULL;
	rel.indexlist = list_make1(&index);
	rel.pathlist = rel.joininfo = NIL;
	rel.has_eclass_joins = rel.consider_parallel = false;
	create_index_paths(walk->root, &rel);
	if (rel.pathlist == NIL)
		return false;

	path = linitial_node(IndexPath, rel.pathlist);
	walk->index_only = path->path.pathtype == T_IndexOnlyScan;
	foreach(lc, path->indexclauses)
	{
		IndexClause *clause = lfirst(lc);

		if (INNER_ARRAY_KEYS_KEEP_ORDER || clause->indexcol == 0 ||
			!IsA(clause->rinfo->clause, ScalarArrayOpExpr))
			walk->clauses = lappend(walk->clauses, clause);
	}
	walk->column = next_free_column(walk, 0);
	return walk->column < index.nkeycolumns;
}

static bool
has_column_for(const IndexWalk *walk, const SortKey *key)
{
	for (int column = 0; column < walk->index->nkeycolumns; column++)
		if (key_is_column(walk, key, column) || key_is_function_of_column(walk, key, column))
			return true;
	return false;
}

List *
index_walks_along(PlannerInfo *root, RelOptInfo *rel, const SortKey *key)
{
	List *walks = NIL;
	ListCell *lc;

	foreach(lc, rel->indexlist)
	{
		IndexWalk walk = {.root = root, .index = lfirst(lc)};

		if (walk.index->relam != BTREE_AM_OID ||
			(walk.index->indpred != NIL && !walk.index->predOK) || !has_column_for(&walk, key) ||
			!match_clauses(&walk) || !key_follows_column(&walk, key, walk.column))
			continue;
		walks = lappend(walks, memcpy(palloc(sizeof(walk)), &walk, sizeof(walk)));
		walk.backward = true;
		walks = lappend(walks, memcpy(palloc(sizeof(walk)), &walk, sizeof(walk)));
	}
	return walks;
}

void
walk_exclude_nulls(IndexWalk *walk)
{
	IndexClause *clause;
	int position = 0;

	if (column_has_no_nulls(walk, walk->column))
		return;

	clause = makeNode(IndexClause);
	clause->rinfo = make_simple_restrictinfo(
		walk->root, make_null_test(walk_column(walk, walk->column), IS_NOT_NULL));
	clause->indexquals = list_make1(clause->rinfo);
	clause->indexcol = (AttrNumber) walk->column;
	while (position < list_length(walk->clauses) &&
		   list_nth_node(IndexClause, walk->clauses, position)->indexcol < walk->column)
		position++;
	walk->clauses = list_insert_nth(list_copy(walk->clauses), position, clause);
}

IndexPath *
walk_path(const IndexWalk *walk, List *pathkeys)
{
	return create_index_path(walk->root, walk->index, walk->clauses, NIL, NIL, pathkeys,
							 walk->backward ? BackwardScanDirection : ForwardScanDirection,
							 walk->index_only, NULL, 1, false);
}
