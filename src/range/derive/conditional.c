/*
 * conditional.c
 *		Turning a filter on a CASE or COALESCE into conditions on what is inside.
 *
 *		CASE WHEN x < 10 THEN 'low' WHEN x < 90 THEN 'mid' ELSE 'high' END = 'mid'
 *
 * is true where the filter holds for the result of the arm that a row takes:
 *
 *		(x < 10) IS NOT TRUE AND x < 90
 *
 * IS NOT TRUE, rather than NOT, sends NULL rows on to the later arms as CASE
 * does.  COALESCE(a, b) is CASE WHEN a IS NOT NULL THEN a ELSE b END, and
 * NULLIF(a, b) is CASE WHEN a = b THEN NULL ELSE a END.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "common/guarded.h"
#include "range/budget.h"
#include "range/condition.h"
#include "range/derive/conditional.h"

/* With more arms than this, each arm's condition no longer excludes the arms before it. */
#define MAX_EXACT_ARMS 16

/* What folding one arm's test costs, in the budget's units. */
#define NODES_PER_ARM 8

typedef struct Arm
{
	Expr *condition; /* constant true for the last arm */
	Expr *result;
} Arm;

typedef struct Expansion
{
	PlannerInfo *root;
	Index relid;
	Expr *filter;
	Expr *conditional;
	Node *unguarded; /* what the filter evaluates whichever arm is taken, once that is known */
	Expr *test;		 /* the filter, on one arm's result */
} Expansion;

static bool
uses_relation(PlannerInfo *root, Index relid, Node *node)
{
	return bms_is_member((int) relid, pull_varnos(root, node));
}

Expr *
conditional_in(PlannerInfo *root, Index relid, Expr *clause)
{
	ListCell *lc;

	check_stack_depth();

	if (IsA(clause, CaseExpr) || IsA(clause, CoalesceExpr) || IsA(clause, NullIfExpr))
		return uses_relation(root, relid, (Node *) clause) ? clause : NULL;

	foreach(lc, expression_operands(clause))
	{
		Expr *conditional = conditional_in(root, relid, lfirst(lc));

		if (conditional != NULL)
			return conditional;
	}
	return NULL;
}

typedef struct OperandSearch
{
	const Expansion *expansion;
	int columns;	/* of the relation, met so far */
	List *operands; /* the largest parts that use none */
} OperandSearch;

static bool
collect_operands(Node *node, OperandSearch *search)
{
	int columns = search->columns;
	int operands = list_length(search->operands);

	if (node == NULL || IsA(node, Const))
		return false;
	if (IsA(node, Var) || IsA(node, PlaceHolderVar))
		search->columns += uses_relation(search->expansion->root, search->expansion->relid, node);

	expression_tree_walker(node, collect_operands, search);
	if (search->columns == columns && !IsA(node, Var) && !IsA(node, List) && !IsA(node, CaseWhen))
		search->operands = lappend(list_truncate(search->operands, operands), node);
	return false;
}

/*
 * Whatever uses no column of the relation can become an index key, and be
 * evaluated although no row reaches its arm.
 */
static bool
has_guarded_operand(Node *node, const Expansion *expansion)
{
	OperandSearch search = {.expansion = expansion};
	ListCell *lc;

	collect_operands(node, &search);
	foreach(lc, search.operands)
		if (!expression_is_harmless(lfirst(lc)) &&
			!expression_contains(expansion->unguarded, lfirst(lc)))
			return true;
	return false;
}

static List *
add_arm(List *arms, Expr *condition, Expr *result)
{
	Arm *arm = palloc(sizeof(Arm));

	*arm = (Arm){condition, result};
	return lappend(arms, arm);
}

static List *
arms_of_case(const CaseExpr *expr)
{
	List *arms = NIL;
	ListCell *lc;

	foreach(lc, expr->args)
	{
		CaseWhen *when = lfirst_node(CaseWhen, lc);
		Expr *condition = expr->arg ? condition_on_operand(when->expr, expr->arg) : when->expr;

		if (condition == NULL)
			return NIL;
		arms = add_arm(arms, condition, when->result);
	}
	return add_arm(arms, (Expr *) makeBoolConst(true, false), expr->defresult);
}

static List *
arms_of_coalesce(const CoalesceExpr *expr)
{
	List *arms = NIL;
	ListCell *lc;

	foreach(lc, expr->args)
	{
		Expr *arg = lfirst(lc);

		arms = add_arm(
			arms, lnext(expr->args, lc) ? make_null_test(arg, IS_NOT_NULL) : condition_and(NIL),
			arg);
	}
	return arms;
}

static List *
arms_of_nullif(const NullIfExpr *expr)
{
	Expr *value = linitial(expr->args);
	Expr *equality = make_opclause(expr->opno, BOOLOID, false, value, lsecond(expr->args),
								   InvalidOid, expr->inputcollid);
	Const *null = makeNullConst(expr->opresulttype, -1, expr->opcollid);

	return add_arm(add_arm(NIL, equality, (Expr *) null), condition_and(NIL), value);
}

static List *
arms_of(Expr *conditional)
{
	if (IsA(conditional, CaseExpr))
		return arms_of_case((CaseExpr *) conditional);
	if (IsA(conditional, CoalesceExpr))
		return arms_of_coalesce((CoalesceExpr *) conditional);
	return arms_of_nullif(castNode(NullIfExpr, conditional));
}

/* The result also serves sibling partitions, whose constraints may differ. */
static void
fold_test(void *arg)
{
	Expansion *expansion = arg;

	expansion->test = (Expr *) fold_without_constraints(expansion->root, (Node *) expansion->test);
}

/* The filter as it applies to one arm's result, or NULL if it raises for that result. */
static Expr *
test_of_result(Expansion *expansion, Expr *result)
{
	expansion->test = (Expr *) expression_substitute(
		(Node *) expansion->filter, (Node *) expansion->conditional, (Node *) result);

	if (!IsA(result, Const) || expression_is_harmless(expansion->test))
		fold_test(expansion);
	else if (guarded_call(fold_test, expansion) != GUARDED_RETURNED)
		return NULL;
	return expansion->test;
}

/* The rows that pass in this arm, or that go on and pass in a later one. */
static Expr *
pass_from_arm(const Arm *arm, Expr *test, Expr *later)
{
	if (condition_is_true(arm->condition))
		return test;
	if (condition_is_true(test))
		return condition_or(list_make2(arm->condition, later));

	return condition_or(
		list_make2(condition_and(list_make2(arm->condition, test)),
				   condition_and(list_make2(make_is_not_true(arm->condition), later))));
}

Expr *
conditional_expand(PlannerInfo *root, Index relid, Expr *filter, Expr *conditional, bool *exact,
				   Reason *why_not)
{
	Expansion expansion = {
		.root = root, .relid = relid, .filter = filter, .conditional = conditional};
	Expr *passes = condition_or(NIL);
	List *ways = NIL;
	bool weakened = false;
	List *arms;
	int64 size;
	int64 rest;

	if (contain_subplans((Node *) filter))
	{
		*why_not = REASON_CORRELATED_ARM;
		return NULL;
	}
	if (has_guarded_operand((Node *) conditional, &expansion))
	{
		*why_not = REASON_ARM_MAY_RAISE;
		return NULL;
	}

	arms = arms_of(conditional);
	if (arms == NIL)
	{
		*why_not = REASON_UNUSUAL_WHEN;
		return NULL;
	}

	/* Each arm gets its own copy of the rest of the filter. */
	size = budget_measure(BUDGET_DERIVING, (Node *) filter);
	rest = size - budget_measure(BUDGET_DERIVING, (Node *) conditional);
	if (!budget_spend(BUDGET_DERIVING, size + (rest + NODES_PER_ARM) * list_length(arms)))
	{
		*why_not = REASON_OVER_BUDGET;
		return NULL;
	}

	expansion.unguarded = (Node *) filter;
	*exact = list_length(arms) <= MAX_EXACT_ARMS;
	for (int i = list_length(arms) - 1; i >= 0; i--)
	{
		const Arm *arm = list_nth(arms, i);
		Expr *test = test_of_result(&expansion, arm->result);

		CHECK_FOR_INTERRUPTS();
		if (test == NULL)
		{
			*why_not = REASON_RESULT_RAISES;
			return NULL;
		}

		/* With its last resort written in, to_date(coalesce(s, 'n/a'), ...) uses no column. */
		if (has_guarded_operand((Node *) test, &expansion))
		{
			test = condition_and(NIL);
			weakened = true;
		}
		if (*exact)
			passes = pass_from_arm(arm, test, passes);
		else
			ways = lappend(ways, condition_and(list_make2(arm->condition, test)));
	}
	if (!*exact)
		return condition_or(ways);
	*exact = !weakened;
	return passes;
}
