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

#include "catalog/pg_operator.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "common/expr_build.h"
#include "range/condition.h"
#include "range/derive/conditional.h"
#include "range/derive/deriver.h"
#include "range/derive/index_use.h"
#include "range/derive/json_key.h"
#include "range/derive/keyset.h"
#include "range/derive/null_safe.h"
#include "range/derive/privileges.h"
#include "range/derive/siblings.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

/* The planner tries each arm of an OR together with the other filters, this many for a node. */
#define FILTERS_PER_NODE 32

/* Up to this many values that are known only at run time each get a pair of bounds. */
#define MAX_SPLIT_VALUES 32

/* An arm of an OR is narrowed by at most this many of the comparisons outside it. */
#define MAX_ENCLOSING 16

static List *derive_conjunction(Deriver *deriver, List *clauses);

/* As in ts > now() - interval '1 day'. */
static inline bool
compares_bare_column(const Node *column, Node *value)
{
	return IsA(under_relabel(column), Var) && !contain_var_clause(value);
}

bool
derive_is_candidate(const Expr *clause)
{
	if (IsA(clause, OpExpr))
	{
		List *args = ((const OpExpr *) clause)->args;

		if (((const OpExpr *) clause)->opno == OID_TEXT_ICLIKE_OP)
			return true;
		return !(is_bare_value(linitial(args)) && is_bare_value(llast(args))) &&
			   !compares_bare_column(linitial(args), llast(args)) &&
			   !compares_bare_column(llast(args), linitial(args));
	}
	if (IsA(clause, ScalarArrayOpExpr))
		return !is_bare_value(linitial(((const ScalarArrayOpExpr *) clause)->args));
	if (IsA(clause, NullTest))
		return !is_bare_value((const Node *) ((const NullTest *) clause)->arg);
	return !is_bare_value((const Node *) clause);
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
 * own original, and has no originals if nothing in it has a range.
 */
static Derived *
derive_condition(Deriver *deriver, Expr *condition)
{
	List *clauses = make_ands_implicit(condition);
	bool affordable =
		budget_spend(BUDGET_DERIVING, budget_measure(BUDGET_DERIVING, (Node *) condition));
	List *deriveds = affordable ? derive_conjunction(deriver, clauses) : NIL;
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

			if (!list_member_ptr(derived->originals, clause))
				continue;
			replaced = true;
			result->exact &= derived->exact;
			result->fit = Max(result->fit, derived->fit);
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
derive_disjunction(Deriver *deriver, BoolExpr *clause, List *beside)
{
	List *enclosing = deriver->enclosing;
	Derived *result = make_derived(list_make1(clause), NULL, true);
	bool changed = false;
	List *arms = NIL;
	ListCell *lc;

	deriver->enclosing = list_truncate(list_concat_copy(beside, enclosing), MAX_ENCLOSING);
	foreach(lc, clause->args)
	{
		const Derived *arm = derive_condition(deriver, lfirst(lc));

		changed |= arm->originals != NIL;
		result->exact &= arm->exact;
		result->fit = Max(result->fit, arm->fit);
		arms = lappend(arms, arm->range);
	}
	deriver->enclosing = enclosing;

	if (!changed)
		return NULL;
	result->range = condition_or(arms);
	return result;
}

/* The range of a bound on a function, which the clause implies. */
static Derived *
derive_implied(Deriver *deriver, Expr *clause, Expr *bound)
{
	bool was_rephrased = deriver->rephrased;
	const Derived *inner;

	if (bound == NULL || !derive_is_candidate(bound))
		return NULL;
	deriver->rephrased = true;
	inner = derive_condition(deriver, bound);
	deriver->rephrased = was_rephrased;
	return inner->originals == NIL ? NULL : make_derived(list_make1(clause), inner->range, false);
}

/* For a clause that has no range, but implies a test that an index can serve. */
static Derived *
derive_index_test(Expr *clause, Expr *test, RangeFit fit)
{
	Derived *derived = test != NULL ? make_derived(list_make1(clause), test, false) : NULL;

	if (derived != NULL)
		derived->fit = fit;
	return derived;
}

/* It stands beside any range of the OR's own, at which an ordered scan cannot start. */
static Derived *
derive_keyset(Deriver *deriver, Expr *clause)
{
	OpExpr *bound = is_orclause(clause)
						? keyset_bound_of_or(deriver->root, deriver->relid, (BoolExpr *) clause)
						: NULL;
	const Node *key = bound != NULL ? under_relabel(linitial(bound->args)) : NULL;
	Derived *derived;

	if (key == NULL ||
		(IsA(key, Var) && !index_could_use(deriver->root, (const Var *) key, INDEX_ORDERED)))
		return NULL;
	derived = IsA(key, Var) ? make_derived(list_make1(clause), (Expr *) bound, false)
							: derive_implied(deriver, clause, (Expr *) bound);
	if (derived != NULL)
		derived->fit = FIT_REDUNDANT;
	return derived;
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
	if (inner->originals == NIL && !deriver->in_conditional)
		return NULL;
	if (type == IS_TRUE || type == IS_FALSE)
		return make_derived(list_make1(test), inner->range, inner->exact);

	if (inner->exact && (deriver->in_conditional || expression_is_harmless(inner->range)))
		return make_derived(list_make1(test), condition_not_true(inner->range), true);

	/*
	 * The rows outside an outer bound are only some of those that fail, so ask
	 * for the rest anew.
	 */
	if (deriver->rephrased)
		return NULL;
	deriver->rephrased = true;
	inner = derive_condition(deriver, condition_not_true(condition));
	deriver->rephrased = false;
	return inner->originals == NIL ? NULL : make_derived(list_make1(test), inner->range, false);
}

/* Could an index on a column serve it?  LIKE and its kin have support functions that say how. */
static bool
tests_bare_column(Expr *test)
{
	ListCell *lc;

	foreach(lc, expression_operands(test))
		if (IsA(under_relabel(lfirst(lc)), Var))
			return true;
	return IsA(test, Var);
}

/* All the clauses test the same conditional, as the two halves of a BETWEEN do. */
static Derived *
derive_conditional(Deriver *deriver, List *clauses, Expr *conditional)
{
	Expr *filter = make_ands_explicit(clauses);
	bool was_in_conditional = deriver->in_conditional;
	Reason why_not;
	bool exact;
	Expr *expanded =
		conditional_expand(deriver->root, deriver->relid, filter, conditional, &exact, &why_not);
	int64 refusals = planning->refusals;
	const Derived *inner;
	Expr *range;

	if (expanded == NULL)
	{
		decline(deriver, filter, VERDICT(why_not));
		return NULL;
	}

	deriver->in_conditional = true;
	inner = derive_condition(deriver, expanded);
	deriver->in_conditional = was_in_conditional;

	/* Half of the work is of no use, and walking its result would be more. */
	if (planning->refusals > refusals ||
		!budget_spend(BUDGET_DERIVING, budget_measure(BUDGET_DERIVING, (Node *) inner->range)))
	{
		decline(deriver, filter, VERDICT(REASON_OVER_BUDGET));
		return NULL;
	}

	/* Outside its arm, a test meets rows that it was guarded from. */
	range = condition_simplify(inner->range);
	exact = exact && inner->exact && expression_is_harmless(range);
	range = condition_weaken(range, test_is_harmless_in_index);
	if (!exact && condition_is_true(condition_weaken(range, tests_bare_column)))
	{
		decline(deriver, filter, VERDICT(REASON_ARM_LIMITS_NOTHING));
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

	if (!comparison->wrapped || comparison_is_known_now(comparison) ||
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
	List *comparisons = NIL;
	List *disjunctions = NIL;
	List *result = NIL;
	ListCell *lc;

	check_stack_depth();

	foreach(lc, clauses)
	{
		Expr *clause = lfirst(lc);
		Comparison *comparison = derive_parse_inlined(deriver, clause);
		Expr *conditional =
			comparison ? NULL : conditional_in(deriver->root, deriver->relid, clause);
		Expr *containment;
		Derived *list;

		CHECK_FOR_INTERRUPTS();
		if (conditional != NULL)
			by_conditional = add_to_group(by_conditional, conditional, clause);
		else if (is_orclause(clause))
			disjunctions = lappend(disjunctions, clause);
		else if (IsA(clause, RowCompareExpr))
			result =
				add_derived(result, derive_implied(deriver, clause,
												   keyset_bound_of_row((RowCompareExpr *) clause)));
		else if ((containment = json_key_containment(deriver->root, deriver->relid, clause)) !=
				 NULL)
			result = lappend(result, derive_index_test(clause, containment, FIT_LOOSE));
		else if (IsA(clause, BooleanTest))
			result = add_derived(result, derive_boolean_test(deriver, (BooleanTest *) clause));
		else if (comparison == NULL && (comparison = derive_parse(deriver, clause)) == NULL)
			continue;
		else if ((list = derive_list(deriver, comparison)) != NULL)
			result = lappend(result, list);
		else
		{
			by_column = add_to_group(by_column, comparison->column, comparison);
			comparisons = lappend(comparisons, comparison);
		}
	}

	comparisons = list_truncate(comparisons, MAX_ENCLOSING);
	foreach(lc, disjunctions)
		result = add_derived(result, derive_disjunction(deriver, lfirst(lc), comparisons));
	foreach(lc, by_conditional)
		result = add_derived(result, derive_conditional(deriver, list_copy_tail(lfirst(lc), 1),
														linitial((List *) lfirst(lc))));
	foreach(lc, by_column)
		result = list_concat(result, derive_for_column(deriver, list_copy_tail(lfirst(lc), 1)));
	return result;
}

static Reason
why_volatile(const Deriver *deriver, Expr *clause)
{
	const Comparison *comparison = comparison_parse(clause, deriver->relid, NULL);

	if (comparison == NULL || may_be_volatile(planning->survey, (Node *) comparison->operand))
		return REASON_VOLATILE_ARGUMENT;
	return comparison->wrapped ? REASON_VOLATILE_COMPARAND : REASON_NONE;
}

static bool
holds_throughout_scan(Expr *test)
{
	return is_bound_test(test) || !contain_mutable_functions((Node *) test) ||
		   planning_settings_hold() != HOLD_NEVER;
}

static void
keep_only(Derived *derived, ConditionTest keep)
{
	if (condition_all(derived->range, keep))
		return;
	derived->range = condition_weaken(derived->range, keep);
	derived->exact = false;
}

/*
 * The tests that a range takes over unchanged, from an OR or from a WHEN, come
 * before indexes and provers that never saw them in the filter.  Those take a
 * comparison across zones for transitive, which it is not when the clocks go
 * forward: 02:30 in New York can be later than 03:00.
 */
static void
vet_borrowed_tests(const Deriver *deriver, Derived *derived)
{
	if (!condition_all(derived->range, has_immutable_operator))
	{
		Deriver converter = *deriver;
		const Derived *converted;

		converter.converts_zones = converter.rephrased = true;
		converted = derive_condition(&converter, derived->range);
		derived->range = converted->range;
		derived->exact &= converted->exact;
		keep_only(derived, has_immutable_operator);
	}
	keep_only(derived, holds_throughout_scan);

	/* A range sorts elsewhere among the filters than its original, and could pass a guard. */
	derived->exact = derived->exact && expression_is_harmless(derived->range);
}

/*
 * The planner drops a filter that an index condition implies, and an arm that a
 * partition's NOT NULL rules out.  Workers are sent only the parameters that
 * some scan still uses.
 */
static bool
could_prune_by_lost_param(const Deriver *deriver, Expr *clause)
{
	return (deriver->flags & (DERIVE_CONSTANTS | DERIVE_PRUNING)) == DERIVE_PRUNING &&
		   condition_may_shed_params(clause);
}

static List *
derive_anew(Deriver *deriver, List *clauses)
{
	List *repeatable = NIL;
	List *beside = NIL;
	List *result = NIL;
	ListCell *lc;

	foreach(lc, clauses)
	{
		if (could_prune_by_lost_param(deriver, lfirst(lc)))
			continue;
		if (!may_be_volatile(planning->survey, lfirst(lc)))
			repeatable = lappend(repeatable, lfirst(lc));
		else if (gives_reasons(deriver))
			decline(deriver, lfirst(lc), VERDICT(why_volatile(deriver, lfirst(lc))));
	}

	/* These are of use to an index alone, and pruning is asked for by the two flags. */
	foreach(lc, (deriver->flags & (DERIVE_CONSTANTS | DERIVE_PRUNING)) ? NIL : repeatable)
	{
		Expr *equality = null_safe_equality(deriver->root, deriver->relid, lfirst(lc));

		beside = add_derived(beside, derive_index_test(lfirst(lc), equality, FIT_REDUNDANT));
		beside = add_derived(beside, derive_keyset(deriver, lfirst(lc)));
	}

	foreach(lc, list_concat(beside, derive_conjunction(deriver, repeatable)))
	{
		Derived *derived = lfirst(lc);

		derived->cost = budget_measure(BUDGET_PLACING, (Node *) derived->range);
		if (is_orclause(derived->range))
			derived->cost *= 1 + list_length(clauses) / FILTERS_PER_NODE;
		if (!derive_can_afford(deriver, derived))
			continue;

		vet_borrowed_tests(deriver, derived);
		if (!derived->exact && condition_is_true(derived->range))
		{
			decline(deriver, make_ands_explicit(derived->originals),
					VERDICT(REASON_ARM_HAS_NO_RANGE));
			continue;
		}

		switch (callers_of(deriver->root, derived->originals))
		{
			case CALLABLE_BY_OTHERS:
				decline(deriver, make_ands_explicit(derived->originals),
						VERDICT(REASON_PERMISSION_DENIED));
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

List *
derive_ranges(PlannerInfo *root, Index relid, List *clauses, int flags)
{
	Deriver deriver = {.root = root, .relid = relid, .flags = flags};
	List *deriveds;

	budget_earn(clauses);
	if (!siblings_recall(&deriver, clauses, &deriveds))
	{
		deriveds = derive_anew(&deriver, clauses);
		siblings_remember(&deriver, clauses, deriveds);
	}
	planning->survey->altered_paths |= deriveds != NIL;
	return deriveds;
}
