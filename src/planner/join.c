/*
 * join.c
 *		Ranges that are computed from the outer row of a nested loop.
 *
 *		FROM calendar c JOIN events e ON e.ts::date = c.day
 *
 * The join clause itself stays as it is, for hash and merge joins and as the
 * recheck.  Its range only adds parameterized index paths to choose from.
 */
#include "postgres.h"

#include <math.h>

#include "access/amapi.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "compat.h"
#include "inspect/decision.h"
#include "planner/bounds.h"
#include "planner/buckets.h"
#include "planner/derive.h"
#include "planner/expression_use.h"
#include "planner/join.h"
#include "planner/prune.h"
#include "planner/restriction.h"

typedef struct MemberSearch
{
	List *seen;
	EquivalenceClass *found;
	EquivalenceClass as_found;
} MemberSearch;

static bool
is_new_computed_member(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *eclass,
					   EquivalenceMember *member, void *arg)
{
	MemberSearch *search = arg;
	Expr *expr = member->em_expr;

	if (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	if (search->found != NULL || IsA(expr, Var) || list_member_ptr(search->seen, member))
		return false;

	search->seen = lappend(search->seen, member);
	search->found = eclass;
	search->as_found = *eclass;
	eclass_forget_derived_clauses(eclass);
	return true;
}

static bool
spans_tables(Relids side, const RelOptInfo *rel)
{
	return bms_is_member((int) rel->relid, side) && bms_membership(side) == BMS_MULTIPLE;
}

/* (ts AT TIME ZONE k.zone)::date = k.day has no side that belongs to the table alone. */
static List *
spanning_equalities(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = NIL;
	int index = -1;
	ListCell *lc;

	while ((index = bms_next_member(rel->eclass_indexes, index)) >= 0)
	{
		const EquivalenceClass *eclass = list_nth(root->eq_classes, index);

		/* Those have put their clauses among the table's own. */
		if (eclass->ec_has_const || eclass->ec_broken)
			continue;

		foreach(lc, eclass->ec_sources)
		{
			const RestrictInfo *source = lfirst(lc);

			if (spans_tables(source->left_relids, rel) || spans_tables(source->right_relids, rel))
				clauses = lappend(clauses, lfirst(lc));
		}
	}
	return clauses;
}

/* The join clauses that a scan of the table could apply, given the other tables' rows. */
static List *
movable_join_clauses(PlannerInfo *root, RelOptInfo *rel)
{
	MemberSearch search = {.seen = NIL};
	List *clauses = NIL;
	ListCell *lc;

	foreach(lc, list_concat(spanning_equalities(root, rel), rel->joininfo))
		if (join_clause_is_movable_to(lfirst(lc), rel))
			clauses = lappend(clauses, lfirst(lc));

	/*
	 * Equalities are kept in equivalence classes, which answer for one member
	 * at a time.  A class remembers the clauses it has made, and would reuse
	 * these in the plan, so each is put back as it was.
	 */
	while (rel->has_eclass_joins)
	{
		search.found = NULL;
		clauses = list_concat(
			clauses, generate_implied_equalities_for_column(root, rel, is_new_computed_member,
															&search, rel->lateral_referencers));
		if (search.found == NULL)
			break;
		*search.found = search.as_found;
	}
	return clauses;
}

static bool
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
 * The planner sees that two inequalities make a narrow range only when they
 * compare with constants; between tables it takes them for a ninth of the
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

/* The clauses of the range that need an outer row. */
static List *
hints_of(PlannerInfo *root, const Restriction *restriction)
{
	List *hints = NIL;
	ListCell *lc;

	foreach(lc, restrictinfos_like(root, restriction->range, linitial(restriction->sources)))
	{
		RestrictInfo *hint = lfirst(lc);

		if (!bms_equal(hint->clause_relids,
					   linitial_node(RestrictInfo, restriction->sources)->clause_relids))
			continue;

		/* The outer row has passed its own policies, and only the operator sees an inner one. */
		if (is_bound_test(hint->clause))
			hint->leakproof = get_func_leakproof(get_opcode(((OpExpr *) hint->clause)->opno));
		hint->eval_cost = (QualCost){0, 0};
		hints = lappend(hints, hint);
	}
	return hints;
}

static List *
costed_hints_of(PlannerInfo *root, RelOptInfo *rel, const Restriction *restriction)
{
	List *hints = hints_of(root, restriction);
	Selectivity selectivity = bucket_selectivity(root, rel, restriction);
	ListCell *lc;

	/* The two bounds multiply to it. */
	foreach(lc, hints)
		if (selectivity > 0 && is_join_bound(lfirst(lc)))
			lfirst_node(RestrictInfo, lc)->norm_selec = sqrt(selectivity);
	return hints;
}

List *
join_index_hints(PlannerInfo *root, RelOptInfo *rel)
{
	List *hints = NIL;
	ListCell *lc;

	foreach(lc, restrictions_derive(root, rel, movable_join_clauses(root, rel), 0))
	{
		const Restriction *restriction = lfirst(lc);

		if (rel->indexlist == NIL)
			decide_predicate(root, restriction->filter, false, "the joined table has no index");
		else if (expression_use(rel, (Node *) restriction->filter) == USED_AS_INDEX_KEY)
			decide_predicate(root, restriction->filter, false,
							 "an index on this expression exists");
		else
		{
			decide_predicate(root, restriction->filter, true,
							 "a nested loop can look up each outer row by %s",
							 decision_clause_text(root, (Node *) restriction->range));
			hints = list_concat(hints, costed_hints_of(root, rel, restriction));
		}
	}

	if (hints == NIL)
		return NIL;

	foreach(lc, rel->indexlist)
	{
		IndexOptInfo *index = lfirst(lc);

		/* Leave an estimator that another extension has put there. */
		if ((amcostestimate_function) index->amcostestimate == cost_estimator_of(index))
			index->amcostestimate = cost_join_bounds;
	}
	return hints;
}

void
join_add_pruning(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *li;
	ListCell *lr;
	ListCell *lh;

	/* An Append never evaluates these clauses: it reads them only to prune. */
	foreach(li, rel->ppilist)
	{
		ParamPathInfo *info = lfirst(li);
		List *clauses = extract_actual_clauses(
			list_concat_copy(rel->baserestrictinfo, info->ppi_clauses), false);

		foreach(lr, restrictions_derive(root, rel, info->ppi_clauses, DERIVE_QUIETLY))
		{
			foreach(lh, prune_safe_beside(hints_of(root, lfirst(lr)), clauses))
			{
				RestrictInfo *hint = lfirst(lh);
				const TypeCacheEntry *type;

				if (!is_bound_test(hint->clause))
					continue;

				/* Memoize keys its cache on all of these clauses, or is not used. */
				type = lookup_type_cache(exprType(get_rightop(hint->clause)),
										 TYPECACHE_HASH_PROC | TYPECACHE_EQ_OPR);
				if (!OidIsValid(type->hash_proc))
					continue;
				restrictinfo_right_hash_operator(hint) = type->eq_opr;
				info->ppi_clauses = lappend(info->ppi_clauses, hint);
			}
		}
	}
}
