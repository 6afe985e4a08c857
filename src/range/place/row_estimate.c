/*
 * row_estimate.c
 *		How many rows pass a table's filters, once it has ranges.
 */
#include "postgres.h"

#include <math.h>

#include "access/stratnum.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "range/derive/derive.h"
#include "range/place/row_estimate.h"
#include "range/top_parent.h"

/* The share of a table in one bucket of a histogram of the default size. */
#define HISTOGRAM_BUCKET 0.01

static bool
is_inequality(const Expr *test)
{
	return is_opclause(test) && get_oprrest(((const OpExpr *) test)->opno) != F_EQSEL;
}

static bool
lies_at_an_end(PlannerInfo *root, RelOptInfo *rel, List *range)
{
	ListCell *lc;

	foreach(lc, range)
		if (is_inequality(lfirst_node(RestrictInfo, lc)->clause) &&
			clause_selectivity(root, lfirst(lc), (int) rel->relid, JOIN_INNER, NULL) <
				HISTOGRAM_BUCKET)
			return true;
	return false;
}

/*
 * Statistics know nothing of the rows that came since ANALYZE, so a range at
 * either end of them, such as the newest day, can be far larger than it looks.
 * It counts for no less than stock's default.
 */
void
row_estimate_count(PlannerInfo *root, RelOptInfo *rel, RowEstimate *estimate, List *range)
{
	if (lies_at_an_end(root, rel, range) &&
		clauselist_selectivity(root, range, (int) rel->relid, JOIN_INNER, NULL) < DEFAULT_EQ_SEL)
	{
		row_estimate_ignore(estimate, range);
		estimate->stand_in *= DEFAULT_EQ_SEL;
	}
}

bool
row_estimate_gains(PlannerInfo *root, const RelOptInfo *rel, const FilterRange *derived,
				   List *hints)
{
	if (derived->fit != FIT_LOOSE)
		return derived->fit == FIT_CLOSE;
	return clauselist_selectivity(root, hints, (int) rel->relid, JOIN_INNER, NULL) <
		   clauselist_selectivity(root, derived->originals, (int) rel->relid, JOIN_INNER, NULL);
}

void
row_estimate_ignore(RowEstimate *estimate, List *clauses)
{
	estimate->ignored = list_concat(estimate->ignored, clauses);
}

void
row_estimate_keep(PlannerInfo *root, const RelOptInfo *rel, RowEstimate *estimate, List *originals,
				  List *range)
{
	row_estimate_ignore(estimate, range);
	estimate->stand_in *=
		clauselist_selectivity(root, originals, (int) rel->relid, JOIN_INNER, NULL);
}

static bool
is_joined_on_expression(PlannerInfo *root, RelOptInfo *rel)
{
	int index = -1;
	ListCell *lc;

	rel = table_of_query(root, rel);
	while ((index = bms_next_member(rel->eclass_indexes, index)) >= 0)
	{
		const EquivalenceClass *eclass = list_nth(root->eq_classes, index);

		if (!eclass->ec_has_const && bms_membership(eclass->ec_relids) == BMS_MULTIPLE)
			foreach(lc, eclass->ec_sources)
				if (derive_is_candidate(lfirst_node(RestrictInfo, lc)->clause))
					return true;
	}
	return derive_has_candidate(rel->joininfo);
}

double
row_estimate_rows(PlannerInfo *root, RelOptInfo *rel, const RowEstimate *estimate,
				  List *join_clauses)
{
	List *clauses =
		list_concat(list_difference_ptr(rel->baserestrictinfo, estimate->ignored), join_clauses);
	int varrelid = join_clauses != NIL ? (int) rel->relid : 0;
	double rows = clamp_row_est(rel->tuples * estimate->stand_in *
								clauselist_selectivity(root, clauses, varrelid, JOIN_INNER, NULL));

	/*
	 * Told of more rows, the planner gives up a nested loop that is much faster
	 * on cached data than it thinks.  But a loop over join ranges is a choice
	 * that stock lacks, and must be made on the true number.
	 */
	if (bms_membership(root->all_baserels) == BMS_MULTIPLE && !is_joined_on_expression(root, rel))
		return fmin(rows, estimate->stock_rows);
	return rows;
}

static bool
is_equality_on_first_column(IndexOptInfo *index, const Expr *clause)
{
	const OpExpr *op = (const OpExpr *) clause;

	return index->relam == BTREE_AM_OID && index->indpred == NIL && is_opclause(op) &&
		   match_index_to_operand(linitial(op->args), 0, index) &&
		   !contain_var_clause(llast(op->args)) &&
		   get_op_opfamily_strategy(op->opno, index->opfamily[0]) == BTEqualStrategyNumber;
}

double
rows_through_index(PlannerInfo *root, RelOptInfo *rel)
{
	double rows = HUGE_VAL;
	ListCell *lc;
	ListCell *li;

	/* Whoever turns that off wants to see every condition that an index can take. */
	if (!enable_seqscan)
		return rows;

	foreach(lc, rel->baserestrictinfo)
		foreach(li, rel->indexlist)
			if (is_equality_on_first_column(lfirst(li), lfirst_node(RestrictInfo, lc)->clause))
				rows = fmin(rows, rel->tuples *
									  clause_selectivity(root, lfirst(lc), 0, JOIN_INNER, NULL));
	return rows;
}
