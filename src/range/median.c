/*
 * median.c
 *		A typical value of a column, for estimating the bucket around it.
 */
#include "postgres.h"

#include "catalog/pg_statistic.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "range/median.h"

Node *
median_of(PlannerInfo *root, Node *column)
{
	VariableStatData data;
	AttStatsSlot slot;
	Const *value = NULL;

	/* Statistics hold values from rows that the user may not be allowed to see. */
	examine_variable(root, column, 0, &data);
	if (HeapTupleIsValid(data.statsTuple) && data.acl_ok &&
		(get_attstatsslot(&slot, data.statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES) ||
		 get_attstatsslot(&slot, data.statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						  ATTSTATSSLOT_VALUES)))
	{
		value = makeNullConst(exprType(column), exprTypmod(column), exprCollation(column));
		value->constisnull = false;
		value->constvalue =
			datumCopy(slot.values[slot.nvalues / 2], value->constbyval, value->constlen);
		free_attstatsslot(&slot);
	}
	ReleaseVariableStats(data);
	return (Node *) value;
}

Var *
column_of_top_parent(PlannerInfo *root, Var *column)
{
	const AppendRelInfo *link;

	column = copyObject(column);
	while (root->append_rel_array != NULL &&
		   (link = root->append_rel_array[column->varno]) != NULL &&
		   OidIsValid(link->parent_reloid) && link->parent_colnos[column->varattno - 1] > 0)
	{
		column->varattno = link->parent_colnos[column->varattno - 1];
		column->varno = link->parent_relid;
	}
	return column;
}
