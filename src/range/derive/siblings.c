/*
 * siblings.c
 *		Deriving once for all the partitions of a table.
 *
 * The planner gives each partition its own copy of the filters.  Where a copy
 * differs from a sibling's only in the relation that it names, so do its ranges.
 */
#include "postgres.h"

#include "rewrite/rewriteManip.h"

#include "range/derive/siblings.h"
#include "range/planning.h"

/*
 * A table has a few lists of filters, and one more for each order of columns
 * among its partitions.
 */
#define MAX_REMEMBERED 16

typedef struct Sibling
{
	const PlannerInfo *root;
	Index parent;
	int flags;
	List *clauses;
	Index clauses_relid; /* the relation that they name just now */
	List *deriveds;		 /* whose originals are positions in the clauses */
	Index ranges_relid;
} Sibling;

/* The table that the query names, or 0 if the relation is not a partition or a child of one. */
static Index
top_parent(const PlannerInfo *root, Index relid)
{
	Index parent = 0;
	const AppendRelInfo *link;

	while (root->append_rel_array != NULL && (link = root->append_rel_array[relid]) != NULL &&
		   OidIsValid(link->parent_reloid))
		parent = relid = link->parent_relid;
	return parent;
}

static bool
has_same_clauses(Sibling *sibling, Index relid, List *clauses)
{
	if (list_length(sibling->clauses) != list_length(clauses))
		return false;

	/* In place, since a filter can hold a long list. */
	ChangeVarNodes((Node *) sibling->clauses, (int) sibling->clauses_relid, (int) relid, 0);
	sibling->clauses_relid = relid;
	return equal(sibling->clauses, clauses);
}

static List *
translate_ranges(const Deriver *deriver, Sibling *sibling, List *clauses)
{
	List *result = NIL;
	ListCell *ld;
	ListCell *lp;

	foreach(ld, sibling->deriveds)
	{
		Derived derived = *(Derived *) lfirst(ld);

		derived.originals = NIL;
		foreach(lp, ((Derived *) lfirst(ld))->originals)
			derived.originals = lappend(derived.originals, list_nth(clauses, lfirst_int(lp)));
		if (!derive_can_afford(deriver, &derived))
		{
			sibling->deriveds = foreach_delete_current(sibling->deriveds, ld);
			continue;
		}

		derived.range = copyObject(derived.range);
		ChangeVarNodes((Node *) derived.range, (int) sibling->ranges_relid, (int) deriver->relid,
					   0);
		result = lappend(result, memcpy(palloc(sizeof(Derived)), &derived, sizeof(Derived)));
	}
	return result;
}

bool
siblings_recall(const Deriver *deriver, List *clauses, List **deriveds)
{
	Index parent = top_parent(deriver->root, deriver->relid);
	ListCell *lc;

	foreach(lc, planning->siblings)
	{
		Sibling *sibling = lfirst(lc);

		if (sibling->root == deriver->root && sibling->parent == parent &&
			sibling->flags == deriver->flags && has_same_clauses(sibling, deriver->relid, clauses))
		{
			*deriveds = translate_ranges(deriver, sibling, clauses);
			return true;
		}
	}
	return false;
}

static int
position_in(const List *list, const void *member)
{
	int position = 0;

	while (list_nth(list, position) != member)
		position++;
	return position;
}

void
siblings_remember(const Deriver *deriver, List *clauses, List *deriveds)
{
	Index parent = top_parent(deriver->root, deriver->relid);
	Sibling *sibling;
	ListCell *ld;
	ListCell *ls;

	if (parent == 0)
		return;

	sibling = palloc(sizeof(Sibling));
	*sibling = (Sibling){deriver->root,	 parent, deriver->flags, copyObject(clauses),
						 deriver->relid, NIL,	 deriver->relid};
	foreach(ld, deriveds)
	{
		const Derived *derived = lfirst(ld);
		Derived *copy = make_derived(NIL, copyObject(derived->range), derived->exact);

		copy->fit = derived->fit;
		copy->cost = derived->cost;
		foreach(ls, derived->originals)
			copy->originals = lappend_int(copy->originals, position_in(clauses, lfirst(ls)));
		sibling->deriveds = lappend(sibling->deriveds, copy);
	}
	planning->siblings = list_truncate(lcons(sibling, planning->siblings), MAX_REMEMBERED);
}
