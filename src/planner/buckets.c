/*
 * buckets.c
 *		How much of a table one outer row of a join selects.
 *
 * The planner takes any range with unknown bounds for 0.5% of a table.  That
 * is too much for a join on the hour, and so little for a join on the year
 * that a nested loop would read the whole table through its index.  So the
 * range is estimated for an outer row that matches the column's median.
 */
#include "postgres.h"

#include "catalog/pg_statistic.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "guarded.h"
#include "planner/bounds.h"
#include "planner/buckets.h"
#include "planner/condition.h"

typedef struct Estimate
{
	PlannerInfo *root;
	RelOptInfo *rel;
	const Restriction *restriction;
	Selectivity selectivity;
} Estimate;

static Node *
typical_value(PlannerInfo *root, RelOptInfo *rel, Node *column)
{
	VariableStatData data;
	AttStatsSlot slot;
	Const *value = NULL;

	/* Statistics hold values from rows that the user may not be allowed to see. */
	examine_variable(root, column, (int) rel->relid, &data);
	if (HeapTupleIsValid(data.statsTuple) && data.acl_ok &&
		(get_attstatsslot(&slot, data.statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES) ||
		 get_attstatsslot(&slot, data.statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						  ATTSTATSSLOT_VALUES)))
	{
		value = makeNullConst(exprType(column), exprTypmod(column), exprCollation(column));
		value->constisnull = false;
		value->constvalue =
			datumCopy(slot.values[slot.nvalues / 2], value->constbyval, value->constlen);
		free_attstatsslot(&slot);
	}
	ReleaseVariableStats(data);
	return (Node *) value;
}

static void
estimate_bucket(void *arg)
{
	Estimate *estimate = arg;
	Node *range = (Node *) estimate->restriction->range;
	Node *column =
		linitial(pull_vars_of_level(get_leftop(linitial(make_ands_implicit((Expr *) range))), 0));
	Node *value = typical_value(estimate->root, estimate->rel, column);
	ListCell *lc;

	if (value == NULL)
		return;

	foreach(lc, estimate->restriction->sources)
	{
		const RestrictInfo *equality = lfirst(lc);
		bool on_left = bms_is_member((int) estimate->rel->relid, equality->left_relids);
		Node *operand = on_left ? get_leftop(equality->clause) : get_rightop(equality->clause);
		Node *comparand = on_left ? get_rightop(equality->clause) : get_leftop(equality->clause);
		Node *match = coerce_to_target_type(NULL, expression_substitute(operand, column, value),
											exprType(operand), exprType(comparand), -1,
											COERCION_EXPLICIT, COERCE_IMPLICIT_CAST, -1);

		if (match == NULL)
			return;
		range = expression_substitute(range, comparand, match);
	}

	/* Estimation evaluates the bounds, provided that they use no other table any more. */
	if (!bms_equal(pull_varnos(estimate->root, range), estimate->rel->relids))
		return;
	estimate->selectivity =
		clauselist_selectivity(estimate->root, make_ands_implicit((Expr *) range),
							   (int) estimate->rel->relid, JOIN_INNER, NULL);
}

Selectivity
bucket_selectivity(PlannerInfo *root, RelOptInfo *rel, const Restriction *restriction)
{
	Estimate estimate = {root, rel, restriction, -1};
	List *tests = make_ands_implicit(restriction->range);
	ListCell *lc;

	/* Most outer rows match nothing in any one partition, so its own median would mislead. */
	if (rel->reloptkind != RELOPT_BASEREL || list_length(tests) != 2 ||
		!is_bound_test(linitial(tests)))
		return -1;

	foreach(lc, restriction->sources)
		if (lfirst_node(RestrictInfo, lc)->mergeopfamilies == NIL)
			return -1;

	(void) guarded_call(estimate_bucket, &estimate);
	return estimate.selectivity;
}
