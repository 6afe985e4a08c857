/*
 * expression.c
 *		Rewriting an expression so that the interpreter looks up its long CASEs.
 *
 * Each long run of arms becomes one arm of the same CASE:
 *
 *		WHEN k = 1 THEN a / b			WHEN case_match('900 keys', k) THEN
 *		WHEN k = 2 THEN 20					CASE WHEN case_before('arm', 1) THEN a / b
 *		...									ELSE case_result('899 constants') END
 *		WHEN k = 900 THEN 9000
 *
 * So the other arms keep their priority, and the argument of a simple CASE is
 * still evaluated once.  A computed result must not run unless its arm is
 * taken, which rules out passing it to a function.  Those results are the
 * leaves of a balanced tree of CASEs, and all the constants share one leaf.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "port/pg_bitutils.h"

#include "case/lookup/calls.h"
#include "case/lookup/expression.h"
#include "case/lookup/runs.h"
#include "extension.h"
#include "inspect/decision.h"

/*
 * On average a row passes half of a run's comparisons.  A lookup breaks even
 * at this many, and at this many more for each level of the tree of results.
 */
#define MIN_COMPARISONS 8
#define COMPARISONS_PER_LEVEL 2

/*
 * The comparisons that a lookup must spare, over all rows, to be worth setting
 * up.  They are on the low side, since so are most mistaken row estimates.
 */
#define SETUP_COMPARISONS 256.0
#define SETUP_COMPARISONS_PER_LEAF 16.0

/* What became of one CASE. */
typedef struct Outcome
{
	int lookups;
	int arms;
	int64 keys;
	const char *why_not;
} Outcome;

static CaseWhen *
make_arm(Expr *condition, Expr *result)
{
	CaseWhen *arm = makeNode(CaseWhen);

	arm->expr = condition;
	arm->result = result;
	arm->location = -1;
	return arm;
}

static CaseExpr *
make_case(const CaseExpr *like, Expr *arg, List *arms, Expr *otherwise)
{
	CaseExpr *expr = makeNode(CaseExpr);

	*expr = *like;
	expr->arg = arg;
	expr->args = arms;
	expr->defresult = otherwise;
	return expr;
}

static Expr *
arm_result(const CaseExpr *expr, const LookupRun *run, int arm)
{
	return list_nth_node(CaseWhen, expr->args, run->first_arm + arm)->result;
}

/* Selects among the leaves from "first" up to "end". */
static Expr *
make_tree(const CaseExpr *expr, List *leaves, int first, int end)
{
	int middle = first + (end - first) / 2;
	CaseWhen *lower;

	if (middle == first)
		return list_nth(leaves, first);

	lower = make_arm(lookup_call_before(middle), make_tree(expr, leaves, first, middle));
	return (Expr *) make_case(expr, NULL, list_make1(lower), make_tree(expr, leaves, middle, end));
}

/* Renumbers the run's arms, computed results first.  Returns NULL if the run is too large. */
static CaseWhen *
make_lookup_arm(const CaseExpr *expr, LookupRun *run, int ncomputed)
{
	int32 *numbers = palloc(run->narms * sizeof(int32));
	List *leaves = NIL;
	List *constants = NIL;
	Expr *match;

	for (int arm = 0; arm < run->narms; arm++)
	{
		Expr *result = arm_result(expr, run, arm);

		if (IsA(result, Const))
		{
			numbers[arm] = ncomputed + list_length(constants);
			constants = lappend(constants, result);
		}
		else
		{
			numbers[arm] = list_length(leaves);
			leaves = lappend(leaves, result);
		}
	}
	for (int i = 0; i < run->keys.count; i++)
		run->keys.items[i].arm = numbers[run->keys.items[i].arm];

	if (constants != NIL)
		leaves = lappend(leaves, lookup_call_result(constants, ncomputed, expr));
	match = lookup_call_match(&run->keys, run->operand);
	if (match == NULL || llast(leaves) == NULL)
		return NULL;
	return make_arm(match, make_tree(expr, leaves, 0, list_length(leaves)));
}

/*
 * WHEN NULL = NULL, for one of a run's operators.  It is never true and calls
 * nothing, but the executor checks the right to EXECUTE the function when it
 * starts, as it does for the original arms.
 */
static CaseWhen *
make_privilege_arm(const CaseExpr *expr, const LookupRun *run, const LookupEquality *equality)
{
	Expr *operand = (Expr *) makeNullConst(exprType((Node *) run->operand), -1, InvalidOid);
	Expr *key = (Expr *) makeNullConst(equality->key_type, -1, InvalidOid);
	OpExpr *test = (OpExpr *) make_opclause(
		equality->opno, BOOLOID, false, equality->key_first ? key : operand,
		equality->key_first ? operand : key, InvalidOid, run->keys.operand.collation);
	int32 typmod = exprTypmod((Node *) expr->defresult);

	test->opfuncid = equality->function;
	return make_arm((Expr *) test,
					(Expr *) makeNullConst(expr->casetype, typmod, expr->casecollid));
}

/* The arms to stand for a run, or NIL with the reason. */
static List *
replace_run(const CaseExpr *expr, LookupRun *run, double rows, const char **why_not)
{
	int ncomputed = 0;
	int levels;
	CaseWhen *lookup;
	List *arms;

	for (int arm = 0; arm < run->narms; arm++)
		ncomputed += !IsA(arm_result(expr, run, arm), Const);
	levels = (int) pg_ceil_log2_32(Min(ncomputed + 1, run->narms));

	if (run->comparisons < MIN_COMPARISONS + COMPARISONS_PER_LEVEL * levels)
		return NIL;
	if (rows < (SETUP_COMPARISONS + SETUP_COMPARISONS_PER_LEAF * ncomputed) / run->comparisons)
	{
		*why_not = "too few rows are expected";
		return NIL;
	}
	if (!extension_hold())
	{
		*why_not = "the extension is being dropped";
		return NIL;
	}
	lookup = make_lookup_arm(expr, run, ncomputed);
	if (lookup == NULL)
	{
		*why_not = "the constants are too large";
		return NIL;
	}

	arms = list_make1(lookup);
	for (int i = 0; i < run->keys.nequalities; i++)
		arms = lappend(arms, make_privilege_arm(expr, run, &run->keys.equalities[i]));
	return arms;
}

static List *
append_arms(List *arms, const CaseExpr *expr, int first, int end)
{
	for (int arm = first; arm < end; arm++)
		arms = lappend(arms, list_nth(expr->args, arm));
	return arms;
}

/* The searched CASE that is the ELSE of a searched CASE, as nested IF() calls translate. */
static const CaseExpr *
continuation_of(const CaseExpr *expr)
{
	const CaseExpr *inner = (const CaseExpr *) expr->defresult;

	if (expr->arg != NULL || !IsA(inner, CaseExpr) || inner->arg != NULL)
		return NULL;
	return inner;
}

static const CaseExpr *
join_continuations(const CaseExpr *expr)
{
	CaseExpr *joined;

	if (continuation_of(expr) == NULL)
		return expr;

	joined = make_case(expr, NULL, NIL, NULL);
	for (const CaseExpr *part = expr; part != NULL; part = continuation_of(part))
	{
		joined->args = list_concat(joined->args, part->args);
		joined->defresult = part->defresult;
	}
	return joined;
}

static void
record_outcome(const LookupRewrite *rewrite, const CaseExpr *expr, int narms,
			   const Outcome *outcome)
{
	if (outcome->lookups == 1)
		decide_case(rewrite->stmt, rewrite->plan, expr, true,
					"hash lookup of " INT64_FORMAT " keys, for %d of %d arms", outcome->keys,
					outcome->arms, narms);
	else if (outcome->lookups > 1)
		decide_case(rewrite->stmt, rewrite->plan, expr, true,
					"%d hash lookups of " INT64_FORMAT " keys in all, for %d of %d arms",
					outcome->lookups, outcome->keys, outcome->arms, narms);
	else if (outcome->why_not != NULL)
		decide_case(rewrite->stmt, rewrite->plan, expr, false, "no hash lookup: %s",
					outcome->why_not);
}

/* Rewrites the arms of one CASE, but nothing within them. */
static const CaseExpr *
rewrite_case(const CaseExpr *written, LookupRewrite *rewrite)
{
	const CaseExpr *expr = join_continuations(written);
	Outcome outcome = {0};
	List *runs = lookup_find_runs(expr, &outcome.why_not);
	List *arms = NIL;
	int next = 0;
	ListCell *lc;

	/* Nobody expects a lookup in a short CASE over ranges, so that needs no excuse. */
	if (runs == NIL && list_length(expr->args) < MIN_COMPARISONS)
		return expr;
	if (runs != NIL && outcome.why_not == NULL)
		outcome.why_not = "too few consecutive arms compare one value with constants";

	foreach(lc, runs)
	{
		LookupRun *run = lfirst(lc);
		List *replacement = replace_run(expr, run, rewrite->rows, &outcome.why_not);

		if (replacement == NIL)
			continue;
		arms = list_concat(append_arms(arms, expr, next, run->first_arm), replacement);
		next = run->first_arm + run->narms;

		outcome.lookups++;
		outcome.arms += run->narms;
		outcome.keys += run->keys.count;
		rewrite->replaced += run->comparisons;
	}

	if (rewrite->plan != NULL)
		record_outcome(rewrite, written, list_length(expr->args), &outcome);
	if (outcome.lookups == 0)
		return expr;
	return make_case(expr, expr->arg, append_arms(arms, expr, next, list_length(expr->args)),
					 expr->defresult);
}

/* Could the CASE hold a long run?  This reads no catalog, since every plan pays for it. */
static bool
is_candidate(const Node *node)
{
	const CaseExpr *expr = (const CaseExpr *) node;
	ListCell *lc;

	if (!IsA(node, CaseExpr))
		return false;
	if (list_length(expr->args) >= MIN_COMPARISONS || continuation_of(expr) != NULL ||
		decisions_wanted())
		return true;

	foreach(lc, expr->args)
	{
		const Expr *condition = lfirst_node(CaseWhen, lc)->expr;

		if (IsA(condition, ScalarArrayOpExpr) || is_orclause(condition))
			return true;
	}
	return false;
}

static bool
contains_candidate(Node *node, void *context)
{
	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return false;
	return is_candidate(node) || expression_tree_walker(node, contains_candidate, context);
}

static Node *
rewrite_mutator(Node *node, void *context)
{
	if (node == NULL || IsA(node, Var) || IsA(node, Const))
		return node;
	if (is_candidate(node))
		node = (Node *) rewrite_case((CaseExpr *) node, context);
	return expression_tree_mutator(node, rewrite_mutator, context);
}

Node *
lookup_rewrite_expression(Node *expr, LookupRewrite *rewrite)
{
	int64 replaced = rewrite->replaced;
	Node *result;

	if (!contains_candidate(expr, NULL))
		return expr;
	result = rewrite_mutator(expr, rewrite);
	return rewrite->replaced > replaced ? result : expr;
}
