/*
 * top_parent.h
 *		The table that the query names, of which a relation may be a partition.
 */
#ifndef CASEOPT_TOP_PARENT_H
#define CASEOPT_TOP_PARENT_H

#include "optimizer/pathnode.h"

static inline RelOptInfo *
table_of_query(PlannerInfo *root, RelOptInfo *rel)
{
	return IS_OTHER_REL(rel) ? find_base_rel(root, bms_singleton_member(rel->top_parent_relids))
							 : rel;
}

#endif /* CASEOPT_TOP_PARENT_H */
