/*
 * unknown_width.c
 *		How much of a table a range selects, when its values come only at run time.
 *
 * The planner takes any range with unknown bounds for 0.5% of a table.  That is
 * too much for an hour, and so little for a year that the whole table would be
 * read through its index.  So an equality is estimated for the value that matches
 * the column's median.  Anything else can be as wide as the table.
 */
#include "postgres.h"

#include <math.h>

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "common/expr_build.h"
#include "common/guarded.h"
#include "range/median.h"
#include "range/place/unknown_width.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

/* What the planner takes two independent bounds for. */
#define UNKNOWN_WIDTH (DEFAULT_INEQ_SEL * DEFAULT_INEQ_SEL)

/* The estimate for a range whose column has these statistics. */
typedef struct Bucket
{
	PlannerInfo *root;
	Node *column;
	Node *median;
	Node *range;
	List *equalities;
	Selectivity selectivity;
} Bucket;

static bool
is_unknown(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return IsA(node, Param) || IsA(node, Var) || expression_tree_walker(node, is_unknown, context);
}

bool
range_has_unknown_width(Expr *range)
{
	List *tests = make_ands_implicit(range);

	/* The two bounds of (f(a) > $1 AND g(b) > $2) IS TRUE make no range of one column. */
	return tests != NIL && list_length(tests) <= 2 && is_bound_test(linitial(tests)) &&
		   is_bound_test(llast(tests)) &&
		   equal(get_leftop(linitial(tests)), get_leftop(llast(tests))) &&
		   is_unknown(get_rightop(linitial(tests)), NULL);
}

static void
estimate_bucket(void *arg)
{
	Bucket *bucket = arg;
	Node *range = bucket->range;
	ListCell *lc;

	foreach(lc, bucket->equalities)
	{
		bool on_left = expression_contains(get_leftop(lfirst(lc)), bucket->column);
		Node *operand = on_left ? get_leftop(lfirst(lc)) : get_rightop(lfirst(lc));
		Node *comparand = on_left ? get_rightop(lfirst(lc)) : get_leftop(lfirst(lc));
		Node *match = coerce_to_target_type(
			NULL, expression_substitute(operand, bucket->column, bucket->median), exprType(operand),
			exprType(comparand), -1, COERCION_EXPLICIT, COERCE_IMPLICIT_CAST, -1);

		if (match == NULL)
			return;
		if (is_unknown(comparand, NULL))
			range = expression_substitute(range, comparand, match);
	}

	/* Estimation evaluates the bounds, provided that nothing in them is unknown any more. */
	if (!range_has_unknown_width((Expr *) range))
		bucket->selectivity = clauselist_selectivity(
			bucket->root, make_ands_implicit((Expr *) range), 0, JOIN_INNER, NULL);
}

/*
 * By the statistics of "measured", which stands for the range's own column.
 * Negative if there are none.
 */
static Selectivity
bucket_selectivity(PlannerInfo *root, const FilterRange *derived, Var *column, Var *measured)
{
	Node *range =
		expression_substitute((Node *) derived->range, (Node *) column, (Node *) measured);
	Node *filter =
		expression_substitute((Node *) derived->filter, (Node *) column, (Node *) measured);
	Bucket *bucket;
	ListCell *lc;

	foreach(lc, planning->buckets)
	{
		bucket = lfirst(lc);
		if (bucket->root == root && equal(bucket->range, range))
			return bucket->selectivity;
	}

	bucket = palloc(sizeof(Bucket));
	*bucket = (Bucket){root,
					   (Node *) measured,
					   median_of(root, (Node *) measured),
					   range,
					   make_ands_implicit((Expr *) filter),
					   -1};
	if (bucket->median != NULL)
		(void) guarded_call(estimate_bucket, bucket);
	if (measured != column)
		planning->buckets = lcons(bucket, planning->buckets);
	return bucket->selectivity;
}

/* Negative unless the range is for equalities. */
static Selectivity
equality_selectivity(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived)
{
	Var *column =
		linitial(pull_vars_of_level(get_leftop(linitial(make_ands_implicit(derived->range))), 0));
	Selectivity selectivity = -1;
	ListCell *lc;

	foreach(lc, make_ands_implicit(derived->filter))
		if (!is_opclause(lfirst(lc)) || get_oprrest(lfirst_node(OpExpr, lc)->opno) != F_EQSEL)
			return -1;

	/* Most values match nothing in any one partition, so its own median is the worst case. */
	if (IS_OTHER_REL(rel))
		selectivity = bucket_selectivity(root, derived, column, column_of_top_parent(root, column));
	if (selectivity < 0 && rel->tuples > 0)
		selectivity = bucket_selectivity(root, derived, column, column);
	return selectivity < 0 ? DEFAULT_RANGE_INEQ_SEL : selectivity;
}

bool
unknown_width_cost_hints(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived,
						 List *hints)
{
	Selectivity selectivity = equality_selectivity(root, rel, derived);
	ListCell *lc;

	/* One bound alone counts for a third already. */
	foreach(lc, list_length(hints) == 2 ? hints : NIL)
	{
		RestrictInfo *hint = lfirst(lc);

		/* clauselist_selectivity() multiplies bounds from a join, and adds up others, less 1. */
		if (!bms_is_empty(hint->right_relids))
			hint->norm_selec = sqrt(selectivity >= 0 ? selectivity : DEFAULT_INEQ_SEL);
		else
			hint->norm_selec = (1 + (selectivity >= 0 ? selectivity : UNKNOWN_WIDTH)) / 2;
	}
	return selectivity >= 0;
}
