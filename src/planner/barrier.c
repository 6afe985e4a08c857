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

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "inspect/decision.h"
#include "planner/barrier.h"
#include "planner/condition.h"
#include "planner/derive.h"
#include "planner/planner.h"
#include "planner/reach.h"
#include "planner/restriction.h"

/* Far from any query's real identifier, should a plugin give one to a subquery. */
#define FIRST_BARRIER_ID INT64CONST(0x636173656f000000)

typedef struct Translation
{
	List *outputs;
	bool failed;
} Translation;

static bool
number_views(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, number_views, context);
	barrier_number_views((Query *) node);
	return false;
}

/*
 * The planner plans a copy of the view, and keeps no link back to the
 * original.  A subquery's queryId is otherwise unused, and survives the copy.
 */
void
barrier_number_views(Query *query)
{
	ListCell *lc;

	check_stack_depth();

	foreach(lc, query->rtable)
	{
		RangeTblEntry *rte = lfirst(lc);

		if (rte->rtekind != RTE_SUBQUERY)
			continue;
		if (rte->security_barrier)
			rte->subquery->queryId = FIRST_BARRIER_ID + planning->barriers++;
		barrier_number_views(rte->subquery);
	}

	if (query->hasSubLinks || query->cteList != NIL)
		query_tree_walker(query, number_views, NULL, QTW_IGNORE_RT_SUBQUERIES);
}

/* The view that this query level is, as the level above sees it, or NULL. */
static RelOptInfo *
view_being_planned(PlannerInfo *root)
{
	const PlannerInfo *outer = root->parent_root;
	RelOptInfo *view = NULL;

	if (outer == NULL || root->parse->queryId == 0)
		return NULL;

	for (int relid = 1; relid < outer->simple_rel_array_size; relid++)
	{
		RelOptInfo *rel = outer->simple_rel_array[relid];
		const RangeTblEntry *rte = outer->simple_rte_array[relid];

		if (rel == NULL || rel->rtekind != RTE_SUBQUERY || !rte->security_barrier ||
			rte->subquery->queryId != root->parse->queryId)
			continue;

		/* Inlining a CTE twice makes two views with one number. */
		if (view != NULL)
			return NULL;
		view = rel;
	}
	return view;
}

/* Does each output row depend only on input rows that agree with it in its columns? */
static bool
filters_commute(const Query *view)
{
	return !view->hasWindowFuncs && !view->hasTargetSRFs && !view->hasDistinctOn &&
		   view->groupingSets == NIL && view->setOperations == NULL && view->limitCount == NULL &&
		   view->limitOffset == NULL;
}

static Node *
translate(Node *node, Translation *translation)
{
	if (node == NULL)
		return NULL;

	if (IsA(node, Var))
	{
		const TargetEntry *output =
			get_tle_by_resno(translation->outputs, ((Var *) node)->varattno);

		if (output != NULL && !contain_agg_clause((Node *) output->expr))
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
		Translation translation = {root->parse->targetList, false};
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
		Expr *filter = make_ands_explicit(derived->sources);
		Expr *range = condition_harmless_part(derived->range);

		if (condition_is_true(range) || contain_leaked_vars((Node *) range))
		{
			decide_predicate(root, filter, false,
							 "its range is not leakproof, so it cannot pass the security barrier");
			continue;
		}

		decide_predicate(root, filter, true, "kept outside the security barrier, with %s inside",
						 decision_clause_text(root, (Node *) range));
		rel->baserestrict_min_security = Min(rel->baserestrict_min_security, level);
		ranges = list_concat(ranges, restrictinfos_at_level(root, rel, range, level));

		/* The view's own row estimate now accounts for the filter. */
		foreach(lo, outer)
			if (list_member_ptr(derived->sources, ((OuterFilter *) lfirst(lo))->clause))
				((OuterFilter *) lfirst(lo))->origin->norm_selec = 1.0;
	}
	return ranges;
}
