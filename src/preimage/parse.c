/*
 * parse.c
 *		Takes a clause apart into an operator, a chain of calls and a column.
 *
 * Every clause of every query passes through here, so the cheap tests on the
 * shape of the tree come before any look at the catalogs.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/typcache.h"

#include "compat.h"
#include "preimage/steps.h"

/* Each level walks all that is below it, so a limit keeps the work linear. */
#define MAX_NESTED_CALLS 32

/* An operator across two types compares in the wider one, as if by this cast. */
static const struct
{
	Oid narrow;
	Oid wide;
	Oid cast;
} widenings[] = {
	{INT2OID, INT4OID, F_INT4_INT2},
	{INT2OID, INT8OID, F_INT8_INT2},
	{INT4OID, INT8OID, F_INT8_INT4},
	{FLOAT4OID, FLOAT8OID, F_FLOAT8_FLOAT4},
	{DATEOID, TIMESTAMPOID, F_TIMESTAMP_DATE},
	{DATEOID, TIMESTAMPTZOID, F_TIMESTAMPTZ_DATE},
	{TIMESTAMPOID, TIMESTAMPTZOID, F_TIMESTAMPTZ_TIMESTAMP},
};

typedef struct ColumnSearch
{
	Index relid;
	Index depth; /* of subqueries */
} ColumnSearch;

static bool
uses_relation_walker(Node *node, ColumnSearch *search)
{
	if (node == NULL || IsA(node, Const) || IsA(node, Param))
		return false;
	if (IsA(node, Var))
		return (Index) ((Var *) node)->varno == search->relid &&
			   ((Var *) node)->varlevelsup == search->depth;
	if (IsA(node, PlaceHolderVar) && ((PlaceHolderVar *) node)->phlevelsup == search->depth &&
		bms_is_member((int) search->relid, ((PlaceHolderVar *) node)->phrels))
		return true;
	if (IsA(node, Query))
	{
		ColumnSearch inner = {search->relid, search->depth + 1};

		return query_tree_walker((Query *) node, uses_relation_walker, &inner, 0);
	}
	return expression_tree_walker(node, uses_relation_walker, search);
}

static bool
uses_relation(Node *node, Index relid)
{
	ColumnSearch search = {relid, 0};

	return uses_relation_walker(node, &search);
}

static bool
refuse(const char **why_not, const char *reason)
{
	if (why_not != NULL)
		*why_not = reason;
	return false;
}

static Expr *
strip_relabels(Expr *expr)
{
	while (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	return expr;
}

static bool
is_call(const Expr *expr)
{
	return IsA(expr, FuncExpr) || IsA(expr, OpExpr);
}

/* The order of an expression, unless a relabelling changes it, as integer to oid does. */
static const ValueOrder *
order_under_relabels(Expr *expr)
{
	const ValueOrder *order = order_of_type(exprType((Node *) expr));
	const ValueOrder *inner;

	if (order == NULL || !IsA(expr, RelabelType))
		return order;
	inner = order_under_relabels(((RelabelType *) expr)->arg);
	return inner != NULL && inner->type == order->type ? order : NULL;
}

/* Finds the rule for a call, and the one argument through which the column comes. */
static bool
parse_call(Expr *call, Index relid, Step *step, const char **why_not)
{
	Oid function;
	ListCell *cell;

	if (IsA(call, FuncExpr))
	{
		function = ((FuncExpr *) call)->funcid;
		step->args = ((FuncExpr *) call)->args;
	}
	else
	{
		set_opfuncid((OpExpr *) call);
		function = ((OpExpr *) call)->opfuncid;
		step->args = ((OpExpr *) call)->args;
	}
	if (!registry_lookup(function, &step->rule))
		return refuse(why_not,
					  why_not ? psprintf("no rule for %s", format_procedure(function)) : NULL);

	step->argument = -1;
	foreach(cell, step->args)
	{
		if (!uses_relation(lfirst(cell), relid))
			continue;
		if (step->argument >= 0)
			return refuse(why_not, "more than one argument comes from the table");
		step->argument = foreach_current_index(cell);
	}
	if (step->argument < 0 ||
		(step->rule.argument != RULE_ANY_ARGUMENT && step->rule.argument != step->argument))
		step->rule.flags |= RULE_UNFIT;
	else if (step->rule.call_flags != NULL)
		step->rule.flags |= step->rule.call_flags(step->args, step->argument);
	if (step->rule.flags & RULE_UNFIT)
		return refuse(why_not, why_not ? psprintf("no rule for argument %d of %s",
												  step->argument + 1, format_procedure(function))
									   : NULL);

	step->collation = exprInputCollation((Node *) call);
	return true;
}

/* Follows the operand down to its column. */
static bool
parse_operand(Comparison *comparison, Index relid, const char **why_not)
{
	ComparisonSteps *steps = comparison->steps;
	Expr *expr = comparison->operand;
	Step *outer = NULL;

	for (;;)
	{
		const ValueOrder *order = order_under_relabels(expr);
		Step *step;
		ListCell *cell;

		if (order == NULL)
			return refuse(why_not, "a value on the way to the column has no usable order");
		if (outer != NULL)
			outer->input = order;
		else
			steps->order = order;

		expr = strip_relabels(expr);
		if (IsA(expr, Var) && ((Var *) expr)->varattno > 0)
		{
			comparison->column = (Var *) expr;
			steps->column_order = order;
			return true;
		}
		if (!is_call(expr))
			return refuse(why_not, "the argument is neither a column nor a function call");
		if (list_length(steps->calls) == MAX_NESTED_CALLS)
			return refuse(why_not, "the calls are nested too deeply");

		step = palloc(sizeof(Step));
		if (!parse_call(expr, relid, step, why_not))
			return false;
		step->output = order;
		steps->calls = lappend(steps->calls, step);
		steps->flags |= step->rule.flags;
		foreach(cell, step->args)
		{
			if (foreach_current_index(cell) != step->argument)
				comparison->inputs = lappend(comparison->inputs, lfirst(cell));
		}
		expr = list_nth(step->args, step->argument);
		outer = step;
	}
}

/* Reads the operator's meaning from the default btree family of the operand's type. */
static bool
parse_operator(ComparisonSteps *steps, Oid opno, bool commuted)
{
	Oid family = lookup_type_cache(steps->order->type, TYPECACHE_BTREE_OPFAMILY)->btree_opf;
	int strategy = get_op_opfamily_strategy(opno, family);

	if (strategy == InvalidStrategy)
	{
		strategy = get_op_opfamily_strategy(get_negator(opno), family);
		if (strategy != BTEqualStrategyNumber || steps->form == FORM_NULL_SAFE)
			return false;
		steps->negated = true;
	}
	steps->strategy = commuted ? BTCommuteStrategyNumber(strategy) : strategy;
	return steps->form != FORM_NULL_SAFE || strategy == BTEqualStrategyNumber;
}

/* Chooses the type in which the two sides are compared. */
static bool
reconcile_types(ComparisonSteps *steps)
{
	Oid type = exprType((Node *) steps->comparand);
	const ValueOrder *operand = steps->order;
	const ValueOrder *comparand;

	if (steps->form == FORM_ANY || steps->form == FORM_ALL)
		type = get_base_element_type(type);
	comparand = steps->comparand_order = OidIsValid(type) ? order_of_type(type) : NULL;
	if (comparand == NULL || comparand->type == operand->type)
		return comparand != NULL;

	for (size_t i = 0; i < lengthof(widenings); i++)
	{
		bool widen_operand =
			widenings[i].narrow == operand->type && widenings[i].wide == comparand->type;
		Step cast = {.input = operand, .output = comparand};

		if (!widen_operand &&
			(widenings[i].narrow != comparand->type || widenings[i].wide != operand->type))
			continue;
		if (!registry_lookup(widenings[i].cast, &cast.rule))
			return false;
		steps->flags |= cast.rule.flags;
		if (widen_operand)
		{
			steps->order = comparand;
			steps->calls = lcons(memcpy(palloc(sizeof(Step)), &cast, sizeof(Step)), steps->calls);
		}
		return true;
	}
	return false;
}

/* Sets of text are in byte order, which equality follows under any deterministic collation. */
static bool
collation_is_bytewise(const ComparisonSteps *steps, Oid collation)
{
	if (!OidIsValid(collation))
		return false;
	return steps->strategy == BTEqualStrategyNumber ? get_collation_isdeterministic(collation)
													: lc_collate_is_c(collation);
}

/* Recognises the forms of clause.  Returns the two sides, or NIL. */
static List *
parse_form(Expr *clause, ComparisonSteps *steps, Oid *opno, Oid *collation)
{
	bool under_not = is_notclause(clause);

	if (under_not)
		clause = get_notclausearg(clause);

	if (IsA(clause, DistinctExpr) || (IsA(clause, OpExpr) && !under_not))
	{
		OpExpr *op = (OpExpr *) clause;

		steps->form = IsA(clause, OpExpr) ? FORM_SCALAR : FORM_NULL_SAFE;
		steps->negated = steps->form == FORM_NULL_SAFE && !under_not;
		*opno = op->opno;
		*collation = op->inputcollid;
		return op->args;
	}
	if (IsA(clause, ScalarArrayOpExpr) && !under_not)
	{
		ScalarArrayOpExpr *op = (ScalarArrayOpExpr *) clause;

		steps->form = op->useOr ? FORM_ANY : FORM_ALL;
		*opno = op->opno;
		*collation = op->inputcollid;
		return op->args;
	}
	return NIL;
}

static bool
parse_comparison(Comparison *comparison, Index relid, const char **why_not)
{
	ComparisonSteps *steps = comparison->steps;
	Oid opno;
	Oid collation;
	List *sides = parse_form(comparison->clause, steps, &opno, &collation);
	bool commuted;

	if (list_length(sides) != 2)
		return false;
	commuted = !uses_relation(linitial(sides), relid);
	if (commuted && (steps->form == FORM_ANY || steps->form == FORM_ALL ||
					 !uses_relation(lsecond(sides), relid)))
		return false;
	comparison->operand = commuted ? lsecond(sides) : linitial(sides);
	steps->comparand = commuted ? linitial(sides) : lsecond(sides);

	comparison->wrapped = is_call(strip_relabels(comparison->operand));
	if (!comparison->wrapped)
	{
		why_not = NULL;
		if (!IsA(strip_relabels(comparison->operand), Var))
			return false;
	}
	if (!commuted && uses_relation((Node *) steps->comparand, relid))
		return refuse(why_not, "both sides come from the same table");

	if (!parse_operand(comparison, relid, why_not))
		return false;
	if (!parse_operator(steps, opno, commuted))
		return refuse(why_not, "the operator is not an ordinary comparison");
	if (!reconcile_types(steps))
		return refuse(why_not, "no rule compares these two types");
	if (steps->order->kind == ORDER_TEXT && !collation_is_bytewise(steps, collation))
		return refuse(why_not, "the collation does not compare byte by byte");
	return true;
}

/* Reads IS [NOT] NULL as IS [NOT] DISTINCT FROM NULL.  On a bare column it narrows nothing. */
static bool
parse_null_test(Comparison *comparison, Index relid, const char **why_not)
{
	const NullTest *test = (const NullTest *) comparison->clause;
	ComparisonSteps *steps = comparison->steps;

	comparison->operand = test->arg;
	comparison->wrapped = is_call(strip_relabels(test->arg));
	if (test->argisrow || !comparison->wrapped || !uses_relation((Node *) test->arg, relid) ||
		!parse_operand(comparison, relid, why_not))
		return false;

	steps->form = FORM_NULL_SAFE;
	steps->strategy = BTEqualStrategyNumber;
	steps->negated = test->nulltesttype == IS_NOT_NULL;
	steps->comparand = (Expr *) makeNullConst(steps->order->type, -1, InvalidOid);
	steps->comparand_order = steps->order;

	/* A built-in function gives NULL only for NULL or an infinity, which no zone moves. */
	if (!(steps->flags & RULE_REGISTERED))
		steps->flags &= ~RULE_FOLLOWS_SETTINGS;
	return true;
}

Comparison *
comparison_parse(Expr *clause, Index relid, const char **why_not)
{
	ComparisonSteps steps = {0};
	Comparison comparison = {.clause = clause, .steps = &steps};

	if (IsA(clause, NullTest) ? !parse_null_test(&comparison, relid, why_not)
							  : !parse_comparison(&comparison, relid, why_not))
		return NULL;
	comparison.inputs = lcons(steps.comparand, comparison.inputs);
	comparison.follows_settings = (steps.flags & RULE_FOLLOWS_SETTINGS) != 0;
	comparison.needs_plan_time = (steps.flags & (RULE_PLAN_TIME_ONLY | RULE_NOT_STRICT)) != 0;
	comparison.steps = memcpy(palloc(sizeof(steps)), &steps, sizeof(steps));
	return memcpy(palloc(sizeof(comparison)), &comparison, sizeof(comparison));
}
