/*
 * conjunction.c
 *		The range of a column under several comparisons at once.
 *
 * Most comparisons have an answer of their own, and those are intersected.
 * The rest are asked again within that result: extract(month FROM t) = 3 has
 * no finite preimage, but has one within a year.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/regproc.h"

#include "preimage/comparison/call_chain.h"

/* Further comparisons on a column are left as they are, which keeps the work linear. */
#define MAX_COMPARISONS 64

/* A periodic test is cheaper than a longer list of ranges. */
#define MAX_PERIODS 32

/* Comparisons on the same expression, which go to the rules as one question. */
typedef struct Group
{
	List *comparisons;
	IntervalSet *outputs;
	bool exact;
} Group;

typedef struct Solution
{
	IntervalSet *set; /* NULL until something limits the column */
	List *originals;
	bool exact;
	List *declined; /* the functions whose rules had no answer */
} Solution;

static const CallChain *
chain_of(const Group *group)
{
	return ((Comparison *) linitial(group->comparisons))->chain;
}

static List *
add_to_groups(List *groups, Comparison *comparison)
{
	bool exact = true;
	IntervalSet *outputs = comparand_set(comparison->chain, &exact);
	Group *group;
	ListCell *cell;

	foreach(cell, groups)
	{
		group = lfirst(cell);
		if (group->outputs->order->type == outputs->order->type &&
			group->outputs->order->collation == outputs->order->collation &&
			equal(((Comparison *) linitial(group->comparisons))->operand, comparison->operand))
		{
			group->comparisons = lappend(group->comparisons, comparison);
			group->outputs = set_intersect(group->outputs, outputs);
			group->exact &= exact;
			return groups;
		}
	}
	group = palloc(sizeof(Group));
	*group = (Group){list_make1(comparison), outputs, exact};
	return lappend(groups, group);
}

/*
 * Narrows the solution by a group, if its rules answer.  With "within", they
 * may rely on the solution so far.
 */
static bool
narrow(Solution *solution, const Group *group, bool within)
{
	bool exact = group->exact;
	Oid declined;
	IntervalSet *set = ask_rules(chain_of(group)->calls, group->outputs,
								 within ? solution->set : NULL, &exact, &declined);

	if (set == NULL)
	{
		solution->declined = list_append_unique_oid(solution->declined, declined);
		return false;
	}
	if (solution->set != NULL)
		set = set_intersect(solution->set, set);
	if (within && set->count > Max(MAX_PERIODS, solution->set->count))
		return false;

	solution->set = set;
	solution->originals = list_concat_copy(solution->originals, group->comparisons);
	solution->exact &= exact;
	return true;
}

/* Tries a group within the solution, and failing that within the bare comparisons too. */
static void
narrow_within(Solution *solution, const Group *group, List **bare)
{
	Solution trial;
	List *groups = NIL;
	ListCell *cell;

	if (solution->set != NULL && narrow(solution, group, true))
		return;

	trial = *solution;
	foreach(cell, *bare)
		groups = add_to_groups(groups, lfirst(cell));
	foreach(cell, groups)
		narrow(&trial, lfirst(cell), false);
	if (trial.set != solution->set && narrow(&trial, group, true))
	{
		*solution = trial;
		*bare = NIL;
	}
}

static Solution
solve(List *comparisons)
{
	Solution solution = {.exact = true};
	List *groups = NIL;
	List *bare = NIL;
	List *waiting = NIL;
	int wrapped = 0;
	ListCell *cell;

	foreach(cell, comparisons)
	{
		Comparison *comparison = lfirst(cell);

		if (comparison->wrapped && wrapped++ < MAX_COMPARISONS)
			groups = add_to_groups(groups, comparison);
		else if (!comparison->wrapped && list_length(bare) < MAX_COMPARISONS)
			bare = lappend(bare, comparison);
	}
	foreach(cell, groups)
	{
		Group *group = lfirst(cell);

		if (!narrow(&solution, group, false) && (chain_of(group)->flags & RULE_READS_KNOWN))
			waiting = lappend(waiting, group);
	}

	/* One may need another's answer first, as an hour needs its day: so go round twice. */
	for (int round = 0; round < Min(list_length(waiting), 2); round++)
	{
		foreach(cell, waiting)
		{
			Group *group = lfirst(cell);

			if (!list_member_ptr(solution.originals, linitial(group->comparisons)))
				narrow_within(&solution, group, &bare);
		}
	}
	return solution;
}

const IntervalSet *
conjunction_set(List *comparisons)
{
	return solve(comparisons).set;
}

static Verdict
reason_for_no_range(List *comparisons, const Solution *solution)
{
	StringInfoData functions;
	int shared_flags = ~0;
	ListCell *cell;

	if (solution->set != NULL)
		return VERDICT(REASON_UNWRITABLE_RANGE);
	if (solution->declined == NIL)
		return VERDICT(REASON_BARE_COLUMN);

	foreach(cell, comparisons)
	{
		if (((Comparison *) lfirst(cell))->wrapped)
			shared_flags &= ((Comparison *) lfirst(cell))->chain->flags;
	}
	if (shared_flags & RULE_PERIODIC)
		return VERDICT(REASON_FIELD_REPEATS);

	initStringInfo(&functions);
	foreach(cell, solution->declined)
		appendStringInfo(&functions, "%s%s", foreach_current_index(cell) > 0 ? " or " : "",
						 format_procedure(lfirst_oid(cell)));
	return VERDICT(REASON_RULE_DECLINES, .function = linitial_oid(solution->declined),
				   .particulars = functions.data);
}

bool
comparison_range(List *comparisons, ColumnRange *range, Verdict *why_not)
{
	Solution solution = solve(comparisons);
	Expr *test = NULL;

	/* Single values make one list, but each other range is an arm of an OR. */
	if (solution.set != NULL && solution.set->count > MAX_INTERVALS && !set_is_points(solution.set))
	{
		set_coarsen(solution.set, MAX_INTERVALS);
		solution.exact = false;
	}
	if (solution.set != NULL)
		test = column_test(((Comparison *) linitial(solution.originals))->column, solution.set);
	if (test != NULL)
	{
		*range = (ColumnRange){solution.originals, test, solution.exact};
		return true;
	}

	if (why_not != NULL)
		*why_not = reason_for_no_range(comparisons, &solution);
	return false;
}
