/*
 * index_cost.c
 *		Costing an index scan whose bounds come from the outer row of a join.
 *
 * cost_index() calls the estimator that it finds in the IndexOptInfo, which is
 * this planning's own copy.  There is no hook around it.
 */
#include "postgres.h"

#include "access/amapi.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "range/place/index_cost.h"
#include "range/runtime_bounds.h"

bool
is_join_bound(const RestrictInfo *rinfo)
{
	return !bms_is_empty(rinfo->right_relids) && is_bound_test(rinfo->clause);
}

static amcostestimate_function
cost_estimator_of(const IndexOptInfo *index)
{
	return GetIndexAmRoutineByAmId(index->relam, false)->amcostestimate;
}

/*
 * clauselist_selectivity() takes two inequalities for a narrow range only when they
 * compare with constants; between tables they count for a ninth of the
 * rows.  So for costing, the bounds pose as clauses on this table alone: with
 * the selectivity that was found for them, or else as unknown constants.
 */
static void
cost_join_bounds(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
				 Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	List *real_clauses = path->indexclauses;
	ListCell *lc;

	path->indexclauses = list_copy(real_clauses);
	foreach(lc, path->indexclauses)
	{
		IndexClause *clause = lfirst(lc);
		RestrictInfo *pose;

		if (!is_join_bound(clause->rinfo))
			continue;

		pose = make_simple_restrictinfo(root, clause->rinfo->clause);
		pose->clause_relids = pose->left_relids;
		restrictinfo_set_one_relation(pose);
		pose->norm_selec = clause->rinfo->norm_selec;
		if (pose->norm_selec < 0)
			pose->right_relids = NULL;
		clause = memcpy(palloc(sizeof(IndexClause)), clause, sizeof(IndexClause));
		clause->indexquals = list_make1(pose);
		lfirst(lc) = clause;
	}

	cost_estimator_of(path->indexinfo)(root, path, loop_count, startup_cost, total_cost,
									   selectivity, correlation, pages);
	path->indexclauses = real_clauses;
}

void
index_cost_intercept(IndexOptInfo *index)
{
	/* Leave an estimator that another extension has put there. */
	if ((amcostestimate_function) index->amcostestimate == cost_estimator_of(index))
		index->amcostestimate = cost_join_bounds;
}
