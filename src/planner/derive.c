/*
 * derive.c
 *		The conditions on bare columns that follow from a relation's filters.
 *
 * This file follows the boolean structure of a filter down to its
 * comparisons, and derive_column.c takes those on.  The planner has already
 * pushed NOT to the leaves, so everything on the way down is AND, OR, a test
 * such as IS NOT TRUE, or a conditional.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "planner/condition.h"
#include "planner/conditional.h"
#include "planner/deriver.h"
#include "planner/privileges.h"

/* Conditionals multiply each other's arms, so only this many in one filter are expanded. */
#define MAX_EXPANSIONS 32

/* Up to this many values that are known only at run time each get a pair of bounds. */
#define MAX_SPLIT_VALUES 32

static List *derive_conjunction(Deriver *deriver, List *clauses);

static const Node *
unlabelled(const Node *node)
{
	return IsA(node, RelabelType) ? (const Node *) ((const RelabelType *) node)->arg : node;
}

static bool
is_bare(const Node *node)
{
	node = unlabelled(node);
	return IsA(node, Var) || IsA(node, Const) || IsA(node, Param);
}

bool
derive_is_candidate(const Expr *clause)
{
	if (IsA(clause, OpExpr))
	{
		List *args = ((const OpExpr *) clause)->args;

		return !is_bare(linitial(args)) || !is_bare(llast(args));
	}
	if (IsA(clause, ScalarArrayOpExpr))
		return !is_bare(linitial(((const ScalarArrayOpExpr *) clause)->args));
	if (IsA(clause, NullTest))
		return !is_bare((const Node *) ((const NullTest *) clause)->arg);
	return !is_bare((const Node *) clause);
}

bool
derive_has_candidate(List *restrictinfos)
{
	ListCell *lc;

	foreach(lc, restrictinfos)
		if (derive_is_candidate(lfirst_node(RestrictInfo, lc)->clause))
			return true;
	return false;
}

/*
 * The condition with a range in place of each part that has one.  It is its
 * own source, and has no sources if nothing in it has a range.
 */
static Derived *
derive_condition(Deriver *deriver, Expr *condition)
{
	List *clauses = make_ands_implicit(condition);
	List *deriveds = derive_conjunction(deriver, clauses);
	Derived *result = make_derived(deriveds ? list_make1(condition) : NIL, condition, true);
	bool may_turn_null = false;
	List *parts = NIL;
	ListCell *lc;
	ListCell *ld;

	if (deriveds == NIL)
		return result;

	foreach(lc, clauses)
	{
		Expr *clause = lfirst(lc);
		bool replaced = false;

		foreach(ld, deriveds)
		{
			const Derived *derived = lfirst(ld);

			if (!list_member_ptr(derived->sources, clause))
				continue;
			replaced = true;
			result->exact &= derived->exact;
			parts = list_append_unique_ptr(parts, derived->range);
		}

		/* An AND inside an expression stops at false, but goes on after NULL. */
		if (replaced)
			may_turn_null |= contain_nonstrict_functions((Node *) clause);
		else
		{
			result->exact &= !may_turn_null || expression_is_harmless(clause);
			parts = lappend(parts, clause);
		}
	}
	result->range = condition_and(parts);
	return result;
}

static Derived *
derive_disjunction(Deriver *deriver, BoolExpr *clause)
{
	bool changed = false;
	bool exact = true;
	List *arms = NIL;
	ListCell *lc;

	foreach(lc, clause->args)
	{
		const Derived *arm = derive_condition(deriver, lfirst(lc));

		changed |= arm->sources != NIL;
		exact &= arm->exact;
		arms = lappend(arms, arm->range);
	}
	return changed ? make_derived(list_make1(clause), condition_or(arms), exact) : NULL;
}

static Derived *
derive_boolean_test(Deriver *deriver, BooleanTest *test)
{
	BoolTestType type = test->booltesttype;
	Expr *condition = test->arg;
	const Derived *inner;

	if (type == IS_UNKNOWN || type == IS_NOT_UNKNOWN)
		return NULL;

	if (type == IS_FALSE || type == IS_NOT_FALSE)
		condition = (Expr *) negate_clause((Node *) condition);
	inner = derive_condition(deriver, condition);
	if (inner->sources == NIL && !deriver->in_conditional)
		return NULL;
	if (type == IS_TRUE || type == IS_FALSE)
		return make_derived(list_make1(test), inner->range, inner->exact);

	if (inner->exact && (deriver->in_conditional || expression_is_harmless(inner->range)))
		return make_derived(list_make1(test), condition_not_true(inner->range), true);

	/* The rows outside an outer bound are only some of those that fail, so ask for the rest anew.
	 */
	if (deriver->rephrased)
		return NULL;
	deriver->rephrased = true;
	inner = derive_condition(deriver, condition_not_true(condition));
	deriver->rephrased = false;
	return inner->sources == NIL ? NULL : make_derived(list_make1(test), inner->range, false);
}

/* Could an index on a column serve it?  LIKE and its kin have support functions that say how. */
static bool
tests_bare_column(Expr *test)
{
	ListCell *lc;

	foreach(lc, expression_operands(test))
		if (IsA(unlabelled(lfirst(lc)), Var))
			return true;
	return IsA(test, Var);
}

/* All the clauses test the same conditional, as the two halves of a BETWEEN do. */
static Derived *
derive_conditional(Deriver *deriver, List *clauses, Expr *conditional)
{
	Expr *filter = make_ands_explicit(clauses);
	bool was_in_conditional = deriver->in_conditional;
	const char *why_not = "it has too many conditionals";
	Expr *expanded = NULL;
	const Derived *inner;
	bool exact = false;
	Expr *range;

	if (deriver->expansions++ < MAX_EXPANSIONS)
		expanded = conditional_expand(deriver->root, deriver->relid, filter, conditional, &exact,
									  &why_not);
	if (expanded == NULL)
	{
		decline(deriver, filter, why_not);
		return NULL;
	}

	deriver->in_conditional = true;
	inner = derive_condition(deriver, expanded);
	deriver->in_conditional = was_in_conditional;

	/* Outside its arm, a test meets rows that it was guarded from. */
	range = condition_simplify(inner->range);
	exact = exact && inner->exact && expression_is_harmless(range);
	if (!exact && condition_is_true(condition_weaken(range, tests_bare_column)))
	{
		decline(deriver, filter, "an arm that can pass it puts no limit on a column");
		return NULL;
	}
	return make_derived(clauses, range, exact);
}

/* One pair of bounds for a whole list would take in everything between its values. */
static Derived *
derive_list(Deriver *deriver, const Comparison *comparison)
{
	bool was_rephrased = deriver->rephrased;
	const Derived *ranges;
	Expr *tests;

	if (!comparison->wrapped || comparison_is_known_now(deriver, comparison) ||
		(tests = condition_split_list(comparison->clause, MAX_SPLIT_VALUES)) == NULL)
		return NULL;

	deriver->rephrased = true;
	ranges = derive_condition(deriver, tests);
	deriver->rephrased = was_rephrased;

	if (condition_is_true(condition_weaken(ranges->range, tests_bare_column)))
		return NULL;
	return make_derived(list_make1(comparison->clause), ranges->range, false);
}

/* A list of lists, each of which starts with the key that its other members share. */
static List *
add_to_group(List *groups, void *key, void *member)
{
	ListCell *lc;

	foreach(lc, groups)
	{
		if (equal(linitial((List *) lfirst(lc)), key))
		{
			lfirst(lc) = lappend(lfirst(lc), member);
			return groups;
		}
	}
	return lappend(groups, list_make2(key, member));
}

static List *
add_derived(List *deriveds, Derived *derived)
{
	return derived == NULL ? deriveds : lappend(deriveds, derived);
}

static List *
derive_conjunction(Deriver *deriver, List *clauses)
{
	List *by_conditional = NIL;
	List *by_column = NIL;
	List *result = NIL;
	ListCell *lc;

	check_stack_depth();

	foreach(lc, clauses)
	{
		Expr *clause = lfirst(lc);
		Comparison *comparison = derive_parse_inlined(deriver, clause);
		Expr *conditional =
			comparison ? NULL : conditional_in(deriver->root, deriver->relid, clause);
		Derived *list;

		CHECK_FOR_INTERRUPTS();
		if (conditional != NULL)
			by_conditional = add_to_group(by_conditional, conditional, clause);
		else if (is_orclause(clause))
			result = add_derived(result, derive_disjunction(deriver, (BoolExpr *) clause));
		else if (IsA(clause, BooleanTest))
			result = add_derived(result, derive_boolean_test(deriver, (BooleanTest *) clause));
		else if (comparison == NULL && (comparison = derive_parse(deriver, clause)) == NULL)
			continue;
		else if ((list = derive_list(deriver, comparison)) != NULL)
			result = lappend(result, list);
		else
			by_column = add_to_group(by_column, comparison->column, comparison);
	}

	foreach(lc, by_conditional)
		result = add_derived(result, derive_conditional(deriver, list_copy_tail(lfirst(lc), 1),
														linitial((List *) lfirst(lc))));
	foreach(lc, by_column)
		result = list_concat(result, derive_for_column(deriver, list_copy_tail(lfirst(lc), 1)));
	return result;
}

static const char *
why_volatile(const Deriver *deriver, Expr *clause)
{
	const Comparison *comparison = comparison_parse(clause, deriver->relid, NULL);

	if (comparison == NULL || contain_volatile_functions((Node *) comparison->operand))
		return "argument is volatile";
	return comparison->wrapped ? "comparand is volatile" : NULL;
}

List *
derive_ranges(PlannerInfo *root, Index relid, List *clauses, int flags)
{
	Deriver deriver = {.root = root, .relid = relid, .flags = flags};
	List *repeatable = NIL;
	List *result = NIL;
	ListCell *lc;

	foreach(lc, clauses)
	{
		if (!contain_volatile_functions(lfirst(lc)))
			repeatable = lappend(repeatable, lfirst(lc));
		else if (gives_reasons(&deriver))
			decline(&deriver, lfirst(lc), why_volatile(&deriver, lfirst(lc)));
	}

	foreach(lc, derive_conjunction(&deriver, repeatable))
	{
		Derived *derived = lfirst(lc);

		switch (callers_of(root, derived->sources))
		{
			case CALLABLE_BY_OTHERS:
				decline(&deriver, make_ands_explicit(derived->sources),
						"permission denied for one of its functions");
				continue;
			case CALLABLE_BY_USER:
				/* Left in the plan, the original has the executor check whoever runs it. */
				derived->exact = false;
				break;
			case CALLABLE_BY_EVERYONE:
				break;
		}
		result = lappend(result, derived);
	}
	return result;
}
