/*
 * foreign_scan.c
 *		Giving ranges to the scan of a foreign table.
 *
 * A wrapper can send only what is among the table's filters, so here every
 * range is one.  The remote server has no caseopt: run-time bounds become
 * InitPlans, whose values are sent as parameters.
 *
 * Only postgres_fdw gets ranges.  They hold values such as NaN, infinity and
 * fractions of a second, which another database may lack or order otherwise.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "utils/float.h"

#include "common/decision.h"
#include "common/symbol.h"
#include "range/condition.h"
#include "range/place/filter_range.h"
#include "range/place/foreign_scan.h"
#include "range/place/transmission.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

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

/*
 * build_minmax_path() plans a copy of a query level before the level itself,
 * and later puts a Limit over the node that would hold the copy's InitPlans.
 */
static PlannerInfo *
level_for_initplans(PlannerInfo *root)
{
	PlannerInfo *parent = root->parent_root;

	return parent != NULL && parent->agginfos != NIL && parent->simple_rel_array == NULL ? parent
																						 : root;
}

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
		return plan_bound(level_for_initplans(root), node);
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

/*
 * A test of text holds under the local collation.  The remote column may have
 * another, or be an enum.
 */
static bool
tests_text(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return OidIsValid(((Var *) node)->varcollid);
	return expression_tree_walker(node, tests_text, context);
}

/* The remote server may have an index on the expression, which only the original can use. */
static bool
may_be_sent(Expr *filter)
{
	return !contain_mutable_functions((Node *) filter) && !uses_collation((Node *) filter, NULL);
}

/* An InitPlan cannot use the columns that a LATERAL scan gets from other relations. */
static bool
can_be_a_filter(Expr *test)
{
	Node *bound = is_bound_test(test) ? get_rightop(test) : NULL;

	return expression_is_harmless(test) && pull_var_clause(bound, PVC_INCLUDE_PLACEHOLDERS) == NIL;
}

/*
 * Once a table has no local filter left, postgres_fdw may send its join.  For a
 * semi join with a condition that stays local, it then writes invalid SQL.
 */
static bool
is_in_semi_join(PlannerInfo *root, const RelOptInfo *rel)
{
	Relids relids = IS_OTHER_REL(rel) ? rel->top_parent_relids : rel->relids;
	ListCell *lc;

	foreach(lc, root->join_info_list)
	{
		const SpecialJoinInfo *join = lfirst(lc);

		if (join->jointype == JOIN_SEMI &&
			(bms_overlap(relids, join->syn_lefthand) || bms_overlap(relids, join->syn_righthand)))
			return true;
	}
	return false;
}

/* It may send an aggregation too, and prints the constants in that with the session's settings. */
static bool
constants_print_portably(void)
{
	return DateStyle == USE_ISO_DATES && IntervalStyle == INTSTYLE_POSTGRES &&
		   extra_float_digits > 0;
}

static void
place_range(PlannerInfo *root, RelOptInfo *rel, const FilterRange *derived)
{
	Expr *range = condition_weaken(derived->range, can_be_a_filter);
	ListCell *lc;

	if (tests_text((Node *) derived->range, NULL))
	{
		decide_predicate(root, rel->relid, derived->filter, VERDICT(REASON_REMOTE_COLLATION));
		return;
	}
	if (transmission_could_alter(root, derived->filter, range))
	{
		decide_predicate(root, rel->relid, derived->filter, VERDICT(REASON_TRANSMISSION_MODES));
		return;
	}
	if (derived->exact && !may_be_sent(derived->filter) && !is_in_semi_join(root, rel) &&
		constants_print_portably())
	{
		filter_range_replace(root, rel, derived);
		return;
	}
	if (condition_is_true(range))
	{
		decide_predicate(root, rel->relid, derived->filter, VERDICT(REASON_ARM_HAS_NO_RANGE));
		return;
	}

	decide_range(root, rel->relid, derived->filter, REASON_RANGE_RECHECKED, range);
	rel->baserestrictinfo = list_concat(
		rel->baserestrictinfo, restrictinfos_like(root, (Expr *) plan_bounds((Node *) range, root),
												  linitial(derived->originals)));

	/* The range now carries the estimate. */
	foreach(lc, derived->originals)
		lfirst_node(RestrictInfo, lc)->norm_selec = 1.0;
}

static void
get_size_with_ranges(PlannerInfo *root, RelOptInfo *rel, Oid table)
{
	ListCell *lc;

	rel->fdwroutine = ((InterceptedRoutine *) rel->fdwroutine)->original;

	foreach(lc, filter_ranges_derive(root, rel, rel->baserestrictinfo, 0))
		place_range(root, rel, lfirst(lc));
	cost_qual_eval(&rel->baserestrictcost, rel->baserestrictinfo, root);

	rel->fdwroutine->GetForeignRelSize(root, rel, table);
}

bool
foreign_takes_ranges(const RelOptInfo *rel)
{
	Oid handler = GetForeignDataWrapper(GetForeignServer(rel->serverid)->fdwid)->fdwhandler;

	return function_symbol(handler, "postgres_fdw") != NULL;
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
