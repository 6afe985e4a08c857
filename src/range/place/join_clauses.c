/*
 * join_clauses.c
 *		The join clauses that a scan could apply, given the other tables' rows.
 */
#include "postgres.h"

#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "range/place/join_clauses.h"

/*
 * Each clause makes a kind of path for every join to consider, and n tables that
 * are joined on one value have n * (n - 1) clauses.  Partitions multiply that.
 */
#define max_outer_sides(rel) (IS_OTHER_REL(rel) ? 1 : 2)

typedef struct MemberSearch
{
	List *seen;
	EquivalenceClass *found;
	EquivalenceClass as_found;
} MemberSearch;

static bool
is_new_computed_member(PlannerInfo *root, RelOptInfo *rel, EquivalenceClass *eclass,
					   EquivalenceMember *member, void *arg)
{
	MemberSearch *search = arg;
	Expr *expr = member->em_expr;

	if (IsA(expr, RelabelType))
		expr = ((RelabelType *) expr)->arg;
	if (search->found != NULL || IsA(expr, Var) || list_member_ptr(search->seen, member))
		return false;

	search->seen = lappend(search->seen, member);
	search->found = eclass;
	search->as_found = *eclass;
	eclass_forget_derived_clauses(eclass);
	return true;
}

static bool
spans_tables(Relids side, const RelOptInfo *rel)
{
	return bms_is_member((int) rel->relid, side) && bms_membership(side) == BMS_MULTIPLE;
}

/* (ts AT TIME ZONE k.zone)::date = k.day has no side that belongs to the table alone. */
static List *
spanning_equalities(PlannerInfo *root, RelOptInfo *rel)
{
	List *clauses = NIL;
	int index = -1;
	ListCell *lc;

	while ((index = bms_next_member(rel->eclass_indexes, index)) >= 0)
	{
		const EquivalenceClass *eclass = list_nth(root->eq_classes, index);

		/* Those have put their clauses among the table's own. */
		if (eclass->ec_has_const || eclass->ec_broken)
			continue;

		foreach(lc, eclass->ec_sources)
		{
			const RestrictInfo *original = lfirst(lc);

			if (spans_tables(original->left_relids, rel) ||
				spans_tables(original->right_relids, rel))
				clauses = lappend(clauses, lfirst(lc));
		}
	}
	return clauses;
}

static double
outer_rows(PlannerInfo *root, const RelOptInfo *rel, const RestrictInfo *clause)
{
	double rows = 1;
	int relid = -1;

	while ((relid = bms_next_member(clause->clause_relids, relid)) >= 0)
		if ((Index) relid != rel->relid && root->simple_rel_array[relid] != NULL)
			rows *= root->simple_rel_array[relid]->rows;
	return rows;
}

/* A nested loop pays best from a small outer side. */
static List *
with_smallest_outer_sides(PlannerInfo *root, const RelOptInfo *rel, List *clauses)
{
	while (list_length(clauses) > max_outer_sides(rel))
	{
		RestrictInfo *largest = linitial(clauses);
		ListCell *lc;

		foreach(lc, clauses)
			if (outer_rows(root, rel, lfirst(lc)) >= outer_rows(root, rel, largest))
				largest = lfirst(lc);
		clauses = list_delete_ptr(clauses, largest);
	}
	return clauses;
}

List *
movable_join_clauses(PlannerInfo *root, RelOptInfo *rel)
{
	MemberSearch search = {.seen = NIL};
	List *clauses = NIL;
	ListCell *lc;

	foreach(lc, list_concat(spanning_equalities(root, rel), rel->joininfo))
		if (join_clause_is_movable_to(lfirst(lc), rel))
			clauses = lappend(clauses, lfirst(lc));

	/*
	 * Equalities are kept in equivalence classes, which answer for one member
	 * at a time.  create_join_clause() has a class remember the clauses it has
	 * made, and would reuse these in the plan, so each is put back as it was.
	 */
	while (rel->has_eclass_joins)
	{
		List *equalities;

		search.found = NULL;
		equalities = generate_implied_equalities_for_column(root, rel, is_new_computed_member,
															&search, rel->lateral_referencers);
		if (search.found == NULL)
			break;
		*search.found = search.as_found;
		clauses = list_concat(clauses, with_smallest_outer_sides(root, rel, equalities));
	}
	return clauses;
}
