/*
 * view_link.c
 *		Finding a security barrier view from the query level that plans it.
 *
 * set_subquery_pathlist() plans a copy of the view, and keeps no link back to the
 * original.  A subquery's queryId is otherwise unused, and survives the copy.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "range/place/view_link.h"
#include "range/planning.h"

/* Far from any query's real identifier, should a plugin give one to a subquery. */
#define FIRST_BARRIER_ID INT64CONST(0x636173656f000000)

static bool
number_views(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, number_views, context);
	view_link_prepare((Query *) node);
	return false;
}

void
view_link_prepare(Query *query)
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
		view_link_prepare(rte->subquery);
	}

	if (query->hasSubLinks || query->cteList != NIL)
		query_tree_walker(query, number_views, NULL, QTW_IGNORE_RT_SUBQUERIES);
}

RelOptInfo *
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
