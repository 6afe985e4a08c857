/*
 * foreign.c
 *		Giving ranges to the scan of a foreign table.
 *
 * A wrapper can send only what is among the table's filters, so here every
 * range is one.  The remote server has no caseopt: run-time bounds become
 * InitPlans, whose values are sent as parameters.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "inspect/decision.h"
#include "planner/bounds.h"
#include "planner/condition.h"
#include "planner/foreign.h"
#include "planner/planner.h"
#include "planner/prune.h"
#include "planner/restriction.h"

typedef struct InterceptedRoutine
{
	FdwRoutine routine;
	FdwRoutine *original;
} InterceptedRoutine;

typedef struct BoundPlan
{
	PlannerInfo *root;
	Node *call;
	Node *param;
} BoundPlan;

/* Plans (SELECT call), once for all the shards of a table. */
static Node *
plan_bound(PlannerInfo *root, Node *call)
{
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);
	BoundPlan *plan;
	ListCell *lc;

	foreach(lc, planning->initplans)
	{
		plan = lfirst(lc);
		if (plan->root == root && equal(plan->call, call))
			return copyObject(plan->param);
	}

	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = list_make1(makeTargetEntry((Expr *) call, 1, pstrdup("bound"), false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;

	plan = palloc(sizeof(BoundPlan));
	*plan = (BoundPlan){root, call, SS_process_sublinks(root, (Node *) link, false)};
	planning->initplans = lappend(planning->initplans, plan);
	return plan->param;
}

static Node *
plan_bounds(Node *node, PlannerInfo *root)
{
	if (node == NULL)
		return NULL;
	if (is_bound_call(node))
		return plan_bound(root, node);
	return expression_tree_mutator(node, plan_bounds, root);
}

static bool
uses_collation(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (!IsA(node, List) && !IsA(node, CaseWhen) && OidIsValid(exprInputCollation(node)))
		return true;
	return expression_tree_walker(node, uses_collation, context);
}

/* A text range holds under the local collation, and the remote column may have another. */
static bool
orders_text(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, OpExpr) && OidIsValid(((OpExpr *) node)->inputcollid) &&
		get_oprrest(((OpExpr *) node)->opno) != F_EQSEL)
		return true;
	return expression_tree_walker(node, orders_text, context);
}

/* The remote server may have an index on the expression, which only the original can use. */
static bool
may_be_sent(Expr *filter)
{
	return !contain_mutable_functions((Node *) filter) && !uses_collation((Node *) filter, NULL);
}

static void
place_restriction(PlannerInfo *root, RelOptInfo *rel, const Restriction *restriction)
{
	Expr *range = condition_harmless_part(restriction->range);
	ListCell *lc;

	if (orders_text((Node *) restriction->range, NULL))
	{
		decide_predicate(root, restriction->filter, false,
						 "the remote server may order text differently");
		return;
	}
	if (restriction->exact && !may_be_sent(restriction->filter))
	{
		restriction_replace(root, rel, restriction);
		return;
	}
	if (condition_is_true(range))
	{
		decide_predicate(root, restriction->filter, false, "an arm of it has no range");
		return;
	}

	decide_predicate(root, restriction->filter, true, "kept as a recheck of %s",
					 decision_clause_text(root, (Node *) range));
	rel->baserestrictinfo = list_concat(
		rel->baserestrictinfo, restrictinfos_like(root, (Expr *) plan_bounds((Node *) range, root),
												  linitial(restriction->sources)));

	/* The range now carries the estimate. */
	foreach(lc, restriction->sources)
		lfirst_node(RestrictInfo, lc)->norm_selec = 1.0;
}

static void
get_size_with_ranges(PlannerInfo *root, RelOptInfo *rel, Oid table)
{
	ListCell *lc;

	rel->fdwroutine = ((InterceptedRoutine *) rel->fdwroutine)->original;

	prune_withdraw(rel);
	foreach(lc, restrictions_derive(root, rel, rel->baserestrictinfo, 0))
		place_restriction(root, rel, lfirst(lc));
	cost_qual_eval(&rel->baserestrictcost, rel->baserestrictinfo, root);

	rel->fdwroutine->GetForeignRelSize(root, rel, table);
}

void
foreign_intercept(RelOptInfo *rel)
{
	InterceptedRoutine *intercepted = palloc(sizeof(InterceptedRoutine));

	intercepted->original = rel->fdwroutine;
	intercepted->routine = *rel->fdwroutine;
	intercepted->routine.GetForeignRelSize = get_size_with_ranges;
	rel->fdwroutine = &intercepted->routine;
}
