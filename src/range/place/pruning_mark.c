/*
 * pruning_mark.c
 *		Telling the clauses that are there only for pruning from a table's filters.
 *
 * apply_child_basequals() makes new RestrictInfos for each partition, and the
 * security level is the one field that it copies and that pruning ignores.
 */
#include "postgres.h"

#include <limits.h>

#include "range/place/filter_range.h"
#include "range/place/pruning_mark.h"

#define PRUNING_LEVEL (UINT_MAX - 1)

List *
pruning_mark_clauses(PlannerInfo *root, RelOptInfo *rel, Expr *range)
{
	return restrictinfos_at_level(root, rel, range, PRUNING_LEVEL);
}

List *
pruning_mark_withdraw(RelOptInfo *rel)
{
	List *withdrawn = NIL;
	ListCell *lc;

	foreach(lc, rel->baserestrictinfo)
	{
		if (lfirst_node(RestrictInfo, lc)->security_level != PRUNING_LEVEL)
			continue;
		withdrawn = lappend(withdrawn, lfirst(lc));
		rel->baserestrictinfo = foreach_delete_current(rel->baserestrictinfo, lc);
	}
	return withdrawn;
}
