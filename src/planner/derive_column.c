/*
 * derive_column.c
 *		The range of one column: as constants if they are known, or as run-time bounds.
 */
#include "postgres.h"

#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

#include "planner/bounds.h"
#include "planner/deriver.h"
#include "planner/planner.h"
#include "registration/inlined.h"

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

bool
comparison_is_known_now(const Deriver *deriver, const Comparison *comparison)
{
	ListCell *lc;

	foreach(lc, comparison->inputs)
		if (!IsA(lfirst(lc), Const))
			return false;
	return !comparison->follows_settings || planning_settings_are_final(deriver->root);
}

static bool
can_wait_for_run_time(const Deriver *deriver, const Comparison *comparison)
{
	return !comparison->needs_plan_time && !(deriver->flags & DERIVE_CONSTANTS) &&
		   !(comparison->follows_settings && (deriver->flags & DERIVE_NO_SETTINGS));
}

/* Bounds are of use only if they draw on something that is not known now. */
static Derived *
derive_bounds(const Deriver *deriver, List *comparisons, List *known)
{
	bool lower;
	bool upper;
	List *used = comparison_boundable(comparisons, &lower, &upper);
	List *sources = wrapped_clauses(used);
	const Var *column;
	Expr *test;

	if (sources == NIL || list_difference_ptr(used, known) == NIL)
		return NULL;

	column = ((Comparison *) linitial(used))->column;
	test = bounds_test(
		used,
		get_rte_attribute_name(planner_rt_fetch(column->varno, deriver->root), column->varattno),
		lower, upper);
	return test == NULL ? NULL : make_derived(sources, test, false);
}

List *
derive_for_column(const Deriver *deriver, List *comparisons)
{
	List *unused = wrapped_clauses(comparisons);
	const char *why_not = NULL;
	List *known = NIL;
	List *later = NIL;
	List *result = NIL;
	ColumnRange range;
	ListCell *lc;

	if (unused == NIL)
		return NIL;

	foreach(lc, comparisons)
	{
		if (comparison_is_known_now(deriver, lfirst(lc)))
			known = lappend(known, lfirst(lc));
		if (can_wait_for_run_time(deriver, lfirst(lc)))
			later = lappend(later, lfirst(lc));
	}

	if (wrapped_clauses(known) != NIL && comparison_range(known, &range, &why_not))
	{
		result = list_make1(make_derived(wrapped_clauses(range.sources), range.test, range.exact));
		unused = list_difference_ptr(unused, wrapped_clauses(range.sources));
	}

	if (unused != NIL && list_difference_ptr(later, known) != NIL)
	{
		Derived *bounds = derive_bounds(deriver, later, known);

		if (bounds != NULL &&
			list_length(list_difference_ptr(unused, bounds->sources)) < list_length(unused))
		{
			result = lappend(result, bounds);
			unused = list_difference_ptr(unused, bounds->sources);
		}
	}

	foreach(lc, comparisons)
	{
		const Comparison *comparison = lfirst(lc);

		if (!gives_reasons(deriver) || !list_member_ptr(unused, comparison->clause))
			continue;
		if (list_member_ptr(known, comparison))
			decline(deriver, comparison->clause, why_not ? why_not : "it gives no range");
		else if (comparison->needs_plan_time)
			decline(deriver, comparison->clause, "its rule needs a constant comparand");
		else
			decline(deriver, comparison->clause,
					"it gives no single range for values that are known only at run time");
	}
	return result;
}

Comparison *
derive_parse(const Deriver *deriver, Expr *clause)
{
	const char *why_not = NULL;
	Comparison *comparison =
		comparison_parse(clause, deriver->relid, gives_reasons(deriver) ? &why_not : NULL);

	/* An index key is evaluated before there is a row, and cannot run a subquery per row. */
	if (comparison != NULL &&
		(contain_subplans((Node *) comparison->inputs) ||
		 bms_is_member((int) deriver->relid,
					   pull_varnos(deriver->root, (Node *) comparison->inputs))))
	{
		why_not = comparison->wrapped ? "comparand is a correlated subquery" : NULL;
		comparison = NULL;
	}
	if (comparison == NULL)
		decline(deriver, clause, why_not);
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
