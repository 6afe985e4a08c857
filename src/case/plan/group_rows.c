/*
 * group_rows.c
 *		Putting a true count of groups into the paths that the planner has made.
 *
 * The planner asks no hook for statistics on an expression, so its count can
 * only be corrected afterwards.  In between, that is kept in the "rows" of the
 * grouped relation, which the planner leaves at zero.
 */
#include "postgres.h"

#include <math.h>

#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"

#include "case/plan/group_rows.h"
#include "common/compat.h"
#include "common/group_count.h"

Path *
path_input(const Path *path)
{
	switch (nodeTag(path))
	{
		case T_AggPath:
			return ((const AggPath *) path)->subpath;
		case T_GroupPath:
			return ((const GroupPath *) path)->subpath;
		case T_GroupingSetsPath:
			return ((const GroupingSetsPath *) path)->subpath;
		case T_UpperUniquePath:
			return ((const UpperUniquePath *) path)->subpath;
		case T_SortPath:
		case T_IncrementalSortPath:
			return ((const SortPath *) path)->subpath;
		case T_GatherPath:
			return ((const GatherPath *) path)->subpath;
		case T_GatherMergePath:
			return ((const GatherMergePath *) path)->subpath;
		case T_LimitPath:
			return ((const LimitPath *) path)->subpath;
		case T_ProjectionPath:
			return ((const ProjectionPath *) path)->subpath;
		case T_WindowAggPath:
			return ((const WindowAggPath *) path)->subpath;
		default:
			return NULL;
	}
}

void
set_group_count(RelOptInfo *rel, double groups)
{
	ListCell *lc;

	rel->rows = groups;
	foreach(lc, rel->pathlist)
	{
		Path *top = lfirst(lc);

		for (Path *path = top; path != NULL; path = path_input(path))
		{
			AggPath *agg = (AggPath *) path;

			if (IsA(path, AggPath) && (path == top || agg->aggsplit == AGGSPLIT_INITIAL_SERIAL))
				agg->numGroups = fmin(agg->numGroups, groups);
			if (IsA(path, AggPath) && path != top)
				break;
		}
	}
}

/* Takes the references to its keys in the target list. */
static double
count_in_set(PlannerInfo *root, List *set, double rows)
{
	List *keys = NIL;
	ListCell *lc;

	foreach(lc, set)
		keys = lappend(keys, get_sortgroupref_tle(lfirst_int(lc), root->parse->targetList)->expr);
	return estimate_group_count(root, keys, rows);
}

void
set_grouping_set_counts(PlannerInfo *root, RelOptInfo *rel, double rows)
{
	ListCell *lc;
	ListCell *rollups;

	rel->rows = 0;
	foreach(lc, root->parse->groupingSets)
		rel->rows += count_in_set(root, lfirst(lc), rows);

	foreach(lc, rel->pathlist)
	{
		if (!IsA(lfirst(lc), GroupingSetsPath))
			continue;
		foreach(rollups, lfirst_node(GroupingSetsPath, lc)->rollups)
		{
			RollupData *rollup = lfirst(rollups);

			rollup->numGroups = fmin(rollup->numGroups, rel->rows);
		}
	}
}

/* Returns the most rows that the path can have, as far as groups tell. */
static double
limit_rows(Path *path)
{
	Path *input = path_input(path);
	double most;

	if (input == NULL || !IS_UPPER_REL(path->parent))
		return INFINITY;
	most = limit_rows(input);
	if (path->parent->rows > 0)
		most = fmin(most, path->parent->rows);
	if (IsA(path, AggPath))
		most = fmin(most, fmax(((AggPath *) path)->numGroups, 1));
	if (IsA(path, GatherPath) || IsA(path, GatherMergePath))
		most *= input->parallel_workers + 1;
	path->rows = fmin(path->rows, most);
	return most;
}

void
limit_rows_to_groups(RelOptInfo *rel)
{
	ListCell *lc;

	foreach(lc, rel->pathlist)
		limit_rows(lfirst(lc));
}
