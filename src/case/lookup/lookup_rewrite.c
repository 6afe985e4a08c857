/*
 * lookup_rewrite.c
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
#include "utils/lsyscache.h"

#include "case/lookup/arm_runs.h"
#include "case/lookup/composite_run.h"
#include "case/lookup/lookup_calls.h"
#include "case/lookup/lookup_rewrite.h"
#include "common/decision.h"
#include "common/extension.h"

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
typedef struct Tally
{
	int lookups;
	int arms;
	int64 keys;
	Reason why_not;
} Tally;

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
replace_run(const CaseExpr *expr, LookupRun *run, double rows, Reason *why_not)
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
		*why_not = REASON_LOOKUP_WOULD_NOT_PAY;
		return NIL;
	}
	if (!extension_hold())
	{
		*why_not = REASON_BEING_DROPPED;
		return NIL;
	}
	lookup = make_lookup_arm(expr, run, ncomputed);
	if (lookup == NULL)
	{
		*why_not = REASON_LARGE_CONSTANTS;
		return NIL;
	}

	arms = list_make1(lookup);
	for (int i = 0; i < run->keys.nequalities; i++)
		if (OidIsValid(run->keys.equalities[i].opno))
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
record_tally(const LookupRewrite *rewrite, const CaseExpr *expr, int narms, const Tally *tally)
{
	Verdict verdict = VERDICT(tally->why_not);

	if (!decisions_wanted())
		return;
	if (tally->lookups == 1)
		verdict =
			VERDICT(REASON_LOOKUP, .particulars = psprintf(INT64_FORMAT " keys, for %d of %d arms",
														   tally->keys, tally->arms, narms));
	else if (tally->lookups > 1)
		verdict = VERDICT(REASON_LOOKUPS,
						  .particulars = psprintf("%d hash lookups of " INT64_FORMAT
												  " keys in all, for %d of %d arms",
												  tally->lookups, tally->keys, tally->arms, narms));
	if (verdict.reason != REASON_NONE)
		decide_case(rewrite->stmt, rewrite->plan, expr, verdict);
}

/* Rewrites the arms of one CASE, but nothing within them. */
static const CaseExpr *
rewrite_case(const CaseExpr *written, LookupRewrite *rewrite)
{
	const CaseExpr *expr = join_continuations(written);
	Tally tally = {0};
	List *runs = lookup_find_runs(expr, &tally.why_not);
	List *arms = NIL;
	int next = 0;
	ListCell *lc;

	/* Nobody expects a lookup in a short CASE over ranges, so that needs no excuse. */
	if (runs == NIL && list_length(expr->args) < MIN_COMPARISONS)
		return expr;
	if (runs != NIL && tally.why_not == REASON_NONE)
		tally.why_not = REASON_FEW_ARMS;

	foreach(lc, runs)
	{
		LookupRun *run = lfirst(lc);
		List *replacement = replace_run(expr, run, rewrite->rows, &tally.why_not);

		if (replacement == NIL)
			continue;
		arms = list_concat(append_arms(arms, expr, next, run->first_arm), replacement);
		next = run->first_arm + run->narms;

		tally.lookups++;
		tally.arms += run->narms;
		tally.keys += run->keys.count;
		rewrite->replaced += run->comparisons;
	}

	if (rewrite->plan != NULL && !case_is_numbering(written))
		record_tally(rewrite, written, list_length(expr->args), &tally);
	if (tally.lookups == 0)
		return expr;
	return make_case(expr, expr->arg, append_arms(arms, expr, next, list_length(expr->args)),
					 expr->defresult);
}

/* Do all its arms have one operator that cannot hash, as in a table of thresholds? */
static bool
has_only_thresholds(const CaseExpr *expr)
{
	const OpExpr *first = (const OpExpr *) linitial_node(CaseWhen, expr->args)->expr;
	RegProcedure left_hash;
	RegProcedure right_hash;
	ListCell *lc;

	foreach(lc, expr->args)
	{
		const OpExpr *test = (const OpExpr *) lfirst_node(CaseWhen, lc)->expr;

		if (!IsA(test, OpExpr) || test->opno != first->opno)
			return false;
	}
	return !get_op_hash_functions(first->opno, &left_hash, &right_hash);
}

/* Could the CASE hold a long run?  Every plan pays for this, so a short one reads no catalog. */
static bool
is_candidate(const Node *node)
{
	const CaseExpr *expr = (const CaseExpr *) node;
	ListCell *lc;

	if (!IsA(node, CaseExpr))
		return false;
	if (continuation_of(expr) != NULL || decisions_wanted())
		return true;
	if (list_length(expr->args) >= MIN_COMPARISONS)
		return !has_only_thresholds(expr);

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
