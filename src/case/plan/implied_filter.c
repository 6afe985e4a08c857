/*
 * implied_filter.c
 *		The WHERE that conditional aggregates imply.
 *
 *		SELECT sum(CASE WHEN status = 'pending' THEN total END) FROM orders
 *
 * ignores all other orders, so it can have WHERE status = 'pending', which an
 * index can serve.  That holds only without GROUP BY, where the rows left out
 * would decide which groups exist, and without ELSE 0, which would decide
 * whether the sum is NULL.  Nor is it done in a join, which would carry an
 * equality to other expressions, and keep filtered rows from one scan to the next.
 *
 * The filter is added when the planner opens the table: views have been inlined
 * and constants folded by then, and the WHERE has yet to be taken apart.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "case/agg/aggregates.h"
#include "case/plan/implied_filter.h"
#include "case/plan/implied_pruning.h"
#include "case/plan/judge_agg.h"
#include "case/plan/row_order.h"
#include "common/clock.h"
#include "common/expr_build.h"
#include "common/may_raise.h"

/* With more conditions, or a larger part of the rows, an index is unlikely to pay. */
#define MAX_CONDITIONS 8
#define MAX_SELECTIVITY 0.25

typedef struct Implication
{
	List *conditions; /* no aggregate counts a row for which none is true */
	bool has_guarded; /* is there one that the query evaluates only for some rows? */
} Implication;

static bool
is_null(const Expr *expr)
{
	return IsA(expr, Const) && ((const Const *) expr)->constisnull;
}

/* Returns false if the aggregate can count any row.  All that have kernels ignore NULL. */
static bool
add_conditions(Implication *implication, const Aggref *aggref)
{
	const CaseExpr *argument = (const CaseExpr *) aggregate_argument(aggref);
	ListCell *lc;

	if (aggref->aggfilter != NULL)
	{
		implication->conditions = list_append_unique(implication->conditions, aggref->aggfilter);
		return true;
	}
	if (argument == NULL || !IsA(argument, CaseExpr) || !is_null(argument->defresult) ||
		!aggregate_has_kernel(aggref) || list_length(argument->args) > MAX_CONDITIONS)
		return false;

	foreach(lc, argument->args)
	{
		Expr *condition = lfirst_node(CaseWhen, lc)->expr;

		if (argument->arg != NULL)
			condition = condition_on_operand(condition, argument->arg);
		if (condition == NULL)
			return false;
		implication->conditions = list_append_unique(implication->conditions, condition);
		implication->has_guarded |= foreach_current_index(lc) > 0;
	}
	return true;
}

/* Does it test a column that an index starts with, or one that may decide the partition? */
static bool
can_reach_index(PlannerInfo *root, const RelOptInfo *rel, Node *condition)
{
	Bitmapset *columns = NULL;
	ListCell *lc;

	if (!bms_equal(pull_varnos(root, condition), rel->relids))
		return false;
	if (planner_rt_fetch(rel->relid, root)->inh)
		return true;

	pull_varattnos(condition, rel->relid, &columns);
	foreach(lc, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(lc);

		if (index->indexkeys[0] == 0 || index->indpred != NIL ||
			bms_is_member(index->indexkeys[0] - FirstLowInvalidHeapAttributeNumber, columns))
			return true;
	}
	return false;
}

static bool
reads_one_table(const Node *from)
{
	while (IsA(from, FromExpr) && list_length(((const FromExpr *) from)->fromlist) == 1)
		from = linitial(((const FromExpr *) from)->fromlist);
	return IsA(from, RangeTblRef);
}

static bool
may_raise_early(Node *condition)
{
	return expression_may_raise(condition, is_working_clock);
}

/* The planner may test a filter before any other.  Without those, the aggregates test each row. */
static bool
could_raise_anew(const Query *parse, const Implication *implication)
{
	const FromExpr *from = parse->jointree;
	bool sees_all_rows = from->quals == NULL && IsA(linitial(from->fromlist), RangeTblRef);

	return (!sees_all_rows || implication->has_guarded) &&
		   may_raise_early((Node *) implication->conditions);
}

/*
 * In k <> 0 AND 9 / k = 1 the first test guards the second, but the planner
 * reorders those of a WHERE.  So the filter gets only the tests before the first
 * that can fail, or that one alone.
 */
static Node *
unguarded_part(Node *condition)
{
	List *tests = NIL;
	ListCell *lc;

	if (!IsA(condition, BoolExpr) || !may_raise_early(condition))
		return condition;
	if (!is_andclause(condition))
		return makeBoolConst(true, false);

	foreach(lc, ((BoolExpr *) condition)->args)
	{
		if (may_raise_early(lfirst(lc)))
			break;
		tests = lappend(tests, lfirst(lc));
	}
	return tests != NIL ? (Node *) make_ands_explicit(tests)
						: unguarded_part(linitial(((BoolExpr *) condition)->args));
}

static bool
is_across_zones(Oid function, void *context)
{
	Oid *types;
	int count;

	get_func_signature(function, &types, &count);
	return count == 2 && ((types[0] == TIMESTAMPOID && types[1] == TIMESTAMPTZOID) ||
						  (types[0] == TIMESTAMPTZOID && types[1] == TIMESTAMPOID));
}

/*
 * A walker: does it compare a timestamp with a timestamptz?  An index takes that
 * for transitive, but where clocks go forward, 02:30 can be later than 03:00.
 */
static bool
compares_across_zones(Node *node, void *context)
{
	if (node == NULL)
		return false;
	return check_functions_in_node(node, is_across_zones, context) ||
		   expression_tree_walker(node, compares_across_zones, context);
}

static bool
is_selective(PlannerInfo *root, RelOptInfo *rel, Expr *filter)
{
	RelOptInfo *entered = root->simple_rel_array[rel->relid];
	Selectivity selectivity;

	/* Some versions enter the relation only after the hook. */
	root->simple_rel_array[rel->relid] = rel;
	selectivity = clauselist_selectivity(root, make_ands_implicit(filter), (int) rel->relid,
										 JOIN_INNER, NULL);
	root->simple_rel_array[rel->relid] = entered;
	return selectivity <= MAX_SELECTIVITY;
}

void
add_implied_filter(PlannerInfo *root, RelOptInfo *rel, StatementSurvey *survey, bool runs_at_once)
{
	Query *parse = root->parse;
	const RangeTblEntry *rte = planner_rt_fetch(rel->relid, root);
	Implication implication = {0};
	List *aggrefs;
	Expr *filter;
	ListCell *lc;

	if (parse->groupClause != NIL || parse->groupingSets != NIL ||
		!reads_one_table((Node *) parse->jointree))
		return;

	aggrefs = collect_aggrefs(collect_aggrefs(NIL, (Node *) parse->targetList), parse->havingQual);
	foreach(lc, aggrefs)
		if (!add_conditions(&implication, lfirst(lc)) ||
			list_length(implication.conditions) > MAX_CONDITIONS)
			return;
	foreach(lc, implication.conditions)
		if (!can_reach_index(root, rel, lfirst(lc)))
			return;
	if (aggrefs == NIL || expression_obstacle((Node *) aggrefs) != REASON_NONE ||
		aggregates_order_effect(aggrefs) == ORDER_DECIDES_VALUES ||
		statement_may_be_volatile(survey) ||
		compares_across_zones((Node *) implication.conditions, NULL) ||
		could_raise_anew(parse, &implication) || statement_steadiness(survey) != STEADY)
		return;

	foreach(lc, implication.conditions)
		lfirst(lc) = unguarded_part(lfirst(lc));
	filter = list_length(implication.conditions) > 1 ? make_orclause(implication.conditions)
													 : linitial(implication.conditions);
	filter = canonicalize_qual((Expr *) eval_const_expressions(root, (Node *) filter), false);
	if (!is_selective(root, rel, filter) || !prunes_soundly(root, rte, filter, runs_at_once))
		return;

	parse->jointree->quals =
		(Node *) list_concat_unique((List *) parse->jointree->quals, make_ands_implicit(filter));
	survey->altered_paths = true;
}
