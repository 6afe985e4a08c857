/*
 * index_use.c
 *		Whether a range that can serve only an index is worth making.
 *
 * Most ranges also prune partitions and improve estimates.  The prefixes for
 * lower(s) = 'ann', the bound of a keyset page and their like do neither, and
 * would only add to the planning time of a great many queries.
 */
#include "postgres.h"

#include "catalog/pg_am.h"
#include "catalog/pg_opfamily.h"
#include "optimizer/paths.h"

#include "common/compat.h"
#include "range/derive/index_use.h"

static bool
is_of_kind(const IndexOptInfo *index, int key, IndexKind kind)
{
	if (kind != INDEX_BYTEWISE)
		return index->relam == (kind == INDEX_ORDERED ? BTREE_AM_OID : GIN_AM_OID);
	return index->opfamily[key] == TEXT_PATTERN_BTREE_FAM_OID ||
		   (index->opfamily[key] == TEXT_BTREE_FAM_OID &&
			lc_collate_is_c(index->indexcollations[key]));
}

bool
index_could_use(PlannerInfo *root, const Var *column, IndexKind kind)
{
	RelOptInfo *rel = root->simple_rel_array[column->varno];
	ListCell *lc;

	foreach(lc, rel != NULL ? rel->indexlist : NIL)
	{
		const IndexOptInfo *index = lfirst(lc);

		for (int key = 0; key < index->nkeycolumns; key++)
			if (index->indexkeys[key] == column->varattno && is_of_kind(index, key, kind))
				return !filters_match_unique_index(root, rel);
	}
	return false;
}
