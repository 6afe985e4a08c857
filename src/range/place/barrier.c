/*
 * barrier.c
 *		Bringing a range into a security barrier view that its filter may not enter.
 *
 * date_trunc() is not leakproof, so the planner applies date_trunc('day', ts)
 * = c only to the rows that come out of the view.  Its range is leakproof, and
 * can go in.  The view is planned as a query of its own, at which point the
 * filters that were refused are still on its RelOptInfo one level up.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "common/decision.h"
#include "common/function_traits.h"
#include "range/condition.h"
#include "range/derive/derive.h"
#include "range/place/barrier.h"
#include "range/place/filter_range.h"
#include "range/place/reach.h"
#include "range/place/text_index.h"
#include "range/place/view_link.h"
#include "range/planning.h"

typedef struct Translation
{
	Index view_relid;
	const Query *view;
	bool failed;
} Translation;

/*
 * Does each output row depend only on input rows that agree with it in its
 * columns?  Under FOR UPDATE, a row can come out in a later version, and the
 * value of nextval() depends on the rows before it.
 */
static bool
filters_commute(const Query *view)
{
	List *parts = list_make3(view->targetList, view->jointree, view->havingQual);

	return !view->hasWindowFuncs && !view->hasTargetSRFs && !view->hasDistinctOn &&
		   view->groupingSets == NIL && view->setOperations == NULL && view->limitCount == NULL &&
		   view->limitOffset == NULL && view->rowMarks == NIL &&
		   !may_be_volatile(planning->survey, (Node *) parts);
}

/*
 * Under a nondeterministic collation, or in a type like citext, a group shows
 * one of its spellings.  A range on anything made of it could tell them apart.
 */
static bool
stands_for_unlike_values(const Query *view, const TargetEntry *output)
{
	List *columns = pull_vars_of_level((Node *) output->expr, 0);
	ListCell *lc;

	foreach(lc, list_concat_copy(view->groupClause, view->distinctClause))
	{
		SortGroupClause *clause = lfirst(lc);
		Node *key = get_sortgroupclause_expr(clause, view->targetList);
		Oid collation = exprCollation(key);

		if ((clause->eqop >= FirstGenbkiObjectId || collation_is_nondeterministic(collation)) &&
			list_intersection(pull_vars_of_level(key, 0), columns) != NIL)
			return true;
	}
	return false;
}

static Node *
translate(Node *node, Translation *translation)
{
	if (node == NULL)
		return NULL;

	if (IsA(node, Var))
	{
		const Var *var = (Var *) node;
		const TargetEntry *output = get_tle_by_resno(translation->view->targetList, var->varattno);

		/* A filter of a LATERAL view can also use the columns of the relations before it. */
		if ((Index) var->varno == translation->view_relid && output != NULL &&
			!contain_agg_clause((Node *) output->expr) &&
			!stands_for_unlike_values(translation->view, output))
			return (Node *) output->expr;
	}
	else if (!IsA(node, PlaceHolderVar) && !IsA(node, SubPlan))
		return expression_tree_mutator(node, translate, translation);

	translation->failed = true;
	return node;
}

static OuterFilter *
make_outer_filter(Node *clause, RestrictInfo *origin)
{
	OuterFilter *filter = palloc(sizeof(OuterFilter));

	*filter = (OuterFilter){(Expr *) clause, origin};
	return filter;
}

List *
barrier_outer_filters(PlannerInfo *root, Index relid)
{
	RelOptInfo *view = view_being_planned(root);
	List *filters = NIL;
	List *result = NIL;
	ListCell *lc;

	if (view == NULL || !filters_commute(root->parse))
		return NIL;

	/* The view may itself be inside another. */
	filters = barrier_outer_filters(root->parent_root, view->relid);
	foreach(lc, view->baserestrictinfo)
		filters = lappend(
			filters, make_outer_filter((Node *) lfirst_node(RestrictInfo, lc)->clause, lfirst(lc)));

	foreach(lc, filters)
	{
		const OuterFilter *filter = lfirst(lc);
		Translation translation = {view->relid, root->parse, false};
		Node *clause = translate((Node *) filter->clause, &translation);

		if (!translation.failed && output_test_reaches(root, relid, (Expr *) clause))
			result = lappend(result, make_outer_filter(clause, filter->origin));
	}
	return result;
}

List *
barrier_translate(PlannerInfo *root, List *outer, AppendRelInfo *child)
{
	List *result = NIL;
	ListCell *lc;

	foreach(lc, outer)
	{
		const OuterFilter *filter = lfirst(lc);
		Node *clause = adjust_appendrel_attrs(root, (Node *) filter->clause, 1, &child);

		result = lappend(result, make_outer_filter(clause, filter->origin));
	}
	return result;
}

List *
barrier_clauses(List *outer)
{
	List *clauses = NIL;
	ListCell *lc;

	foreach(lc, outer)
		clauses = lappend(clauses, ((OuterFilter *) lfirst(lc))->clause);
	return clauses;
}

static bool
leads_an_index(const RelOptInfo *rel, Expr *range)
{
	ListCell *lv;
	ListCell *li;

	foreach(lv, pull_vars_of_level((Node *) range, 0))
		foreach(li, rel->indexlist)
			if (match_index_to_operand(lfirst(lv), 0, lfirst(li)))
				return true;
	return false;
}

/*
 * set_rel_consider_parallel() judged the table without the range, and a worker
 * has no value for a column of an outer query.  An index is worth more than
 * the workers.  Returns whether the range may be used.
 */
static bool
settle_parallel_safety(PlannerInfo *root, RelOptInfo *rel, Expr *range)
{
	if (!rel->consider_parallel || is_parallel_safe(root, (Node *) range))
		return true;
	if (!leads_an_index(rel, range))
		return false;

	for (; rel->reloptkind != RELOPT_BASEREL;
		 rel = find_base_rel(root, (int) root->append_rel_array[rel->relid]->parent_relid))
		rel->consider_parallel = false;
	rel->consider_parallel = false;
	return true;
}

List *
barrier_ranges(PlannerInfo *root, RelOptInfo *rel, List *outer)
{
	Index level = root->qual_security_level;
	List *ranges = NIL;
	ListCell *lc;
	ListCell *lo;

	if (outer == NIL)
		return NIL;

	foreach(lc, derive_ranges(root, rel->relid, barrier_clauses(outer), 0))
	{
		const Derived *derived = lfirst(lc);
		Expr *filter = make_ands_explicit(derived->originals);
		Expr *range = text_range_for_indexes(rel, condition_harmless_part(derived->range));

		if (condition_is_true(range) || contain_leaked_vars((Node *) range))
		{
			decide_predicate(root, rel->relid, filter, VERDICT(REASON_NOT_LEAKPROOF));
			continue;
		}
		if (!settle_parallel_safety(root, rel, range))
		{
			decide_predicate(root, rel->relid, filter, VERDICT(REASON_NO_INDEX_INSIDE_BARRIER));
			continue;
		}
		Assert(bms_is_subset(pull_varnos(root, (Node *) range), rel->relids));
		Assert(!rel->consider_parallel || is_parallel_safe(root, (Node *) range));

		decide_range(root, rel->relid, filter, REASON_RANGE_INSIDE_BARRIER, range);
		rel->baserestrict_min_security = Min(rel->baserestrict_min_security, level);
		ranges = list_concat(ranges, restrictinfos_at_level(root, rel, range, level));

		/* The view's own row estimate now accounts for the filter. */
		foreach(lo, outer)
			if (list_member_ptr(derived->originals, ((OuterFilter *) lfirst(lo))->clause))
				((OuterFilter *) lfirst(lo))->origin->norm_selec = 1.0;
	}
	return ranges;
}
