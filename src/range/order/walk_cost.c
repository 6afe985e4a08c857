/*
 * walk_cost.c
 *		What the planner does not know about the cost of walking an index.
 *
 *		WHERE status = 'pending' ORDER BY date_trunc('year', ts), id LIMIT 10
 *
 * The planner expects the pending rows to be evenly spread, and a value of
 * date_trunc() for each value of ts.  But they may all come last, and a whole
 * year has to be read before any of it can be sorted by id.  Stock planning
 * makes no such bet on a function, so these paths are charged for the worst.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/selfuncs.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "common/guarded.h"
#include "range/median.h"
#include "range/order/walk_cost.h"
#include "range/planning.h"
#include "range/top_parent.h"

/* What an estimate takes from the budget, in nodes. */
#define ESTIMATE_WORK 100
#define SEARCH_WORK 2000

typedef struct BucketShare
{
	PlannerInfo *root;
	Expr *expression;
	Var *column;
	Node *median;
	Selectivity share; /* negative if unknown */
} BucketShare;

static bool
only_adds_columns(PlannerInfo *root, const RelOptInfo *other, Relids walked)
{
	ListCell *lc;

	foreach(lc, root->join_info_list)
	{
		const SpecialJoinInfo *join = lfirst(lc);

		if (join->jointype == JOIN_LEFT && bms_is_subset(other->relids, join->syn_righthand) &&
			!bms_overlap(walked, join->syn_righthand))
			return true;
	}
	return false;
}

/* The share of the rows that find a partner in another relation. */
static double
share_joined(PlannerInfo *root, RelOptInfo *table, RelOptInfo *other)
{
	Relids both = bms_union(table->relids, other->relids);
	List *clauses = implied_join_equalities(root, both, table->relids, other);
	ListCell *lc;

	foreach(lc, table->joininfo)
		if (bms_is_subset(lfirst_node(RestrictInfo, lc)->required_relids, both))
			clauses = lappend(clauses, lfirst(lc));
	if (clauses == NIL)
		return other->rtekind == RTE_RELATION ? other->rows / Max(other->tuples, 1) : 0;
	return other->rows *
		   clauselist_selectivity(root, clauses, (int) table->relid, JOIN_INNER, NULL);
}

static bool
has_anti_join(PlannerInfo *root)
{
	ListCell *lc;

	foreach(lc, root->join_info_list)
		if (lfirst_node(SpecialJoinInfo, lc)->jointype == JOIN_ANTI)
			return true;
	return false;
}

double
walk_share_rejected(PlannerInfo *root, const IndexPath *path)
{
	RelOptInfo *rel = path->path.parent;
	RelOptInfo *table = table_of_query(root, rel);
	double kept = Min(rel->rows / clamp_row_est(path->indexselectivity * rel->tuples), 1);
	int relid = -1;

	if (has_anti_join(root))
		return 1;
	while ((relid = bms_next_member(root->all_baserels, relid)) >= 0)
	{
		RelOptInfo *other = find_base_rel(root, relid);

		if (other != table && !only_adds_columns(root, other, table->relids))
		{
			double joined = share_joined(root, table, other);

			kept *= Min(joined, 1);
		}
	}
	return 1 - kept;
}

static void
estimate_share(void *arg)
{
	BucketShare *bucket = arg;
	Node *call =
		expression_substitute((Node *) bucket->expression, (Node *) bucket->column, bucket->median);
	const Const *result =
		(Const *) evaluate_expr((Expr *) call, exprType(call), -1, exprCollation(call));
	Verdict why_not;
	const Ordering *ordering = ordering_of(bucket->expression, bucket->column->varno, &why_not);
	Expr *test;

	if (ordering != NULL && !result->constisnull &&
		(test = ordering_bucket_test(ordering, result->constvalue)) != NULL)
		bucket->share =
			clauselist_selectivity(bucket->root, make_ands_implicit(test), 0, JOIN_INNER, NULL);
}

/* That of the bucket around the median of "measured", which stands for the ordering's column. */
static Selectivity
share_of_table(PlannerInfo *root, const Ordering *ordering, Var *measured)
{
	Expr *expression = (Expr *) expression_substitute((Node *) ordering->expression,
													  (Node *) ordering->column, (Node *) measured);
	BucketShare *bucket;
	ListCell *lc;

	foreach(lc, planning->bucket_shares)
	{
		bucket = lfirst(lc);
		if (bucket->root == root && equal(bucket->expression, expression))
			return bucket->share;
	}

	bucket = palloc(sizeof(BucketShare));
	*bucket = (BucketShare){root, expression, measured, median_of(root, (Node *) measured), -1};
	if (bucket->median != NULL &&
		budget_spend(BUDGET_DERIVING, ordering->searches ? SEARCH_WORK : ESTIMATE_WORK))
		(void) guarded_call(estimate_share, bucket);

	/* Only what is known of a parent is asked for again. */
	if (measured->varno != ordering->column->varno)
		planning->bucket_shares = lappend(planning->bucket_shares, bucket);
	return bucket->share;
}

double
walk_share_of_bucket(const IndexWalk *walk, const Ordering *ordering, bool over_partitions)
{
	PlannerInfo *root = walk->root;
	Selectivity share = -1;
	Selectivity walked;
	List *bounds = NIL;
	ListCell *lc;

	if (over_partitions && IS_OTHER_REL(walk->index->rel))
		share = share_of_table(root, ordering, column_of_top_parent(root, ordering->column));
	if (share < 0)
		share = share_of_table(root, ordering, ordering->column);
	if (share < 0)
		share = DEFAULT_EQ_SEL;

	foreach(lc, walk->clauses)
	{
		const IndexClause *clause = lfirst(lc);

		if (walk->index->indexkeys[clause->indexcol] == ordering->column->varattno)
			bounds = list_concat(bounds, clause->indexquals);
	}
	walked = clauselist_selectivity(root, bounds, (int) walk->index->rel->relid, JOIN_INNER, NULL);
	return share < walked ? share / walked : 1;
}

void
path_delay_start(Path *path, double share)
{
	path->startup_cost += (path->total_cost - path->startup_cost) * Min(share, 1);
}
