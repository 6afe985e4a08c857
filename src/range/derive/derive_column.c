/*
 * derive_column.c
 *		The range of one column: as constants if they are known, or as run-time bounds.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "preimage/registration/inlined.h"
#include "range/derive/deriver.h"
#include "range/derive/index_use.h"
#include "range/planning.h"
#include "range/runtime_bounds.h"

/* What writing a pair of run-time bounds costs, in the budget's units. */
#define NODES_PER_BOUNDS 100

/* What looking through the periods of a field that repeats costs, at most. */
#define NODES_PER_FIELD 1000

/* A comparison on the bare column narrows the others, but needs no replacing itself. */
static List *
wrapped_clauses(List *comparisons)
{
	List *clauses = NIL;
	ListCell *lc;

	foreach(lc, comparisons)
		if (((Comparison *) lfirst(lc))->wrapped)
			clauses = lappend(clauses, ((Comparison *) lfirst(lc))->clause);
	return clauses;
}

static Derived *
derived_from(List *comparisons, Expr *range, bool exact)
{
	Derived *derived = make_derived(wrapped_clauses(comparisons), range, exact);
	ListCell *lc;

	foreach(lc, comparisons)
		if (((Comparison *) lfirst(lc))->loose)
			derived->fit = FIT_LOOSE;
	return derived;
}

bool
comparison_is_known_now(const Comparison *comparison)
{
	ListCell *lc;

	foreach(lc, comparison->inputs)
		if (!IsA(lfirst(lc), Const))
			return false;
	return !comparison->follows_settings || planning_settings_hold() == HOLD_FROM_PLANNING;
}

/* Bounds are computed once for a scan, and the filter anew for each row. */
static bool
can_change_too_late(const Deriver *deriver, const Comparison *comparison)
{
	SettingsHold needed = (deriver->flags & DERIVE_PRUNING) ? HOLD_FROM_START : HOLD_FROM_SCAN;

	return (comparison->follows_settings ||
			contain_mutable_functions((Node *) comparison->inputs)) &&
		   planning_settings_hold() < needed;
}

static bool
can_wait_for_run_time(const Deriver *deriver, const Comparison *comparison)
{
	return !comparison->needs_plan_time &&
		   !(deriver->flags & (DERIVE_CONSTANTS | DERIVE_NO_BOUNDS)) &&
		   !can_change_too_late(deriver, comparison);
}

/* Bounds are of use only if they draw on something that is not known now. */
static Derived *
derive_bounds(const Deriver *deriver, List *comparisons, List *known)
{
	bool lower;
	bool upper;
	List *used = comparison_boundable(comparisons, &lower, &upper);
	List *originals = wrapped_clauses(used);
	const Var *column;
	Expr *test;

	if (originals == NIL || list_difference_ptr(used, known) == NIL ||
		!budget_spend(BUDGET_DERIVING, NODES_PER_BOUNDS))
		return NULL;

	column = ((Comparison *) linitial(used))->column;
	test = bounds_test(
		used,
		get_rte_attribute_name(planner_rt_fetch(column->varno, deriver->root), column->varattno),
		lower, upper);
	return test == NULL ? NULL : derived_from(used, test, false);
}

/*
 * A field that repeats is also narrowed by what stands outside its OR.  Those
 * comparisons count as bare here, since they get their own range out there.
 */
static List *
with_enclosing(const Deriver *deriver, List *known)
{
	const Comparison *repeating = NULL;
	List *result = list_copy(known);
	ListCell *lc;

	foreach(lc, known)
		if (((Comparison *) lfirst(lc))->repeats)
			repeating = lfirst(lc);

	foreach(lc, repeating != NULL ? deriver->enclosing : NIL)
	{
		Comparison outer = *(Comparison *) lfirst(lc);

		if (!equal(outer.column, repeating->column) || outer.repeats ||
			!comparison_is_known_now(&outer))
			continue;
		if (!budget_spend(BUDGET_DERIVING, NODES_PER_FIELD))
			return known;
		outer.wrapped = false;
		result = lappend(result, memcpy(palloc(sizeof(outer)), &outer, sizeof(outer)));
	}
	return result;
}

/*
 * The range of a field that repeats lies within the comparisons that narrowed it.
 * Under an OR the planner does not see that, and would count those twice.
 */
static Derived *
derived_of_range(const Deriver *deriver, const ColumnRange *range)
{
	Derived *derived = derived_from(range->originals, range->test, range->exact);
	bool all_repeat = true;
	ListCell *lc;

	foreach(lc, range->originals)
	{
		const Comparison *comparison = lfirst(lc);

		all_repeat &= comparison->repeats || !comparison->wrapped;
	}
	if (all_repeat && list_length(range->originals) > list_length(derived->originals) &&
		(is_orclause(range->test) || deriver->enclosing != NIL))
		derived->fit = FIT_REDUNDANT;
	return derived;
}

static bool
is_too_dear(const Deriver *deriver, const Comparison *comparison)
{
	return comparison->repeats && (deriver->flags & DERIVE_NO_PERIODS);
}

List *
derive_for_column(const Deriver *deriver, List *comparisons)
{
	List *unused = wrapped_clauses(comparisons);
	Verdict why_not = VERDICT(REASON_NO_RANGE);
	List *known = NIL;
	List *later = NIL;
	List *result = NIL;
	ColumnRange range;
	ListCell *lc;

	if (unused == NIL)
		return NIL;

	foreach(lc, comparisons)
	{
		if (is_too_dear(deriver, lfirst(lc)))
			continue;
		if (comparison_is_known_now(lfirst(lc)))
			known = lappend(known, lfirst(lc));
		if (can_wait_for_run_time(deriver, lfirst(lc)))
			later = lappend(later, lfirst(lc));
	}

	if (wrapped_clauses(known) != NIL &&
		comparison_range(with_enclosing(deriver, known), &range, &why_not))
	{
		result = list_make1(derived_of_range(deriver, &range));
		unused = list_difference_ptr(unused, wrapped_clauses(range.originals));
	}

	if (unused != NIL && list_difference_ptr(later, known) != NIL)
	{
		Derived *bounds = derive_bounds(deriver, later, known);

		if (bounds != NULL &&
			list_length(list_difference_ptr(unused, bounds->originals)) < list_length(unused))
		{
			result = lappend(result, bounds);
			unused = list_difference_ptr(unused, bounds->originals);
		}
	}

	foreach(lc, comparisons)
	{
		const Comparison *comparison = lfirst(lc);

		if (!gives_reasons(deriver) || !list_member_ptr(unused, comparison->clause))
			continue;
		if (list_member_ptr(known, comparison))
			decline(deriver, comparison->clause, why_not);
		else if (can_change_too_late(deriver, comparison))
			decline(deriver, comparison->clause, VERDICT(REASON_SETTINGS_CAN_CHANGE));
		else if ((deriver->flags & DERIVE_NO_BOUNDS) || is_too_dear(deriver, comparison))
			decline(deriver, comparison->clause, VERDICT(REASON_FEW_ROWS_BY_INDEX));
		else if (comparison->needs_plan_time)
			decline(deriver, comparison->clause, VERDICT(REASON_NEEDS_CONSTANT));
		else
			decline(deriver, comparison->clause, VERDICT(REASON_NO_HULL));
	}
	return result;
}

Comparison *
derive_parse(const Deriver *deriver, Expr *clause)
{
	Verdict why_not = VERDICT(REASON_NONE);
	Comparison *comparison =
		comparison_parse(clause, deriver->relid, gives_reasons(deriver) ? &why_not : NULL);

	/* An index key is evaluated before there is a row, and cannot run a subquery per row. */
	if (comparison != NULL &&
		(contain_subplans((Node *) comparison->inputs) ||
		 bms_is_member((int) deriver->relid,
					   pull_varnos(deriver->root, (Node *) comparison->inputs))))
	{
		why_not = VERDICT(comparison->wrapped ? REASON_CORRELATED_COMPARAND : REASON_NONE);
		comparison = NULL;
	}
	else if (comparison != NULL && comparison->spells_out &&
			 !index_could_use(deriver->root, comparison->column, INDEX_BYTEWISE))
	{
		why_not = VERDICT(REASON_NO_BYTEWISE_INDEX);
		comparison = NULL;
	}
	if (comparison == NULL)
		decline(deriver, clause, why_not);
	else if (deriver->converts_zones)
		comparison->wrapped |= comparison->follows_settings;
	return comparison;
}

/* For a clause that has a rule only as the call that it was before inlining. */
Comparison *
derive_parse_inlined(const Deriver *deriver, Expr *clause)
{
	Expr *restored = inlined_restore_calls(planning->inlined, deriver->root, clause);
	Comparison *comparison;

	if (restored == NULL || comparison_parse(clause, deriver->relid, NULL) != NULL)
		return NULL;
	comparison = comparison_parse(restored, deriver->relid, NULL);
	if (comparison == NULL)
		return NULL;

	/* Run-time bounds would look for the inputs within the clause, where they no longer are. */
	comparison->clause = clause;
	comparison->needs_plan_time = true;
	return comparison;
}
