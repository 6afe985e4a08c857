/*
 * distinct.c
 *		Giving an aggregate with DISTINCT each value of a group once.
 *
 * The rows are grouped again, by the value and the number of their group.  A
 * row counts if it is the first of such a pair.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "nodes/nodeFuncs.h"

#include "case/agg/distinct.h"
#include "case/agg/groups.h"
#include "case/agg/spill.h"
#include "case/vector/decimal_word.h"

enum
{
	VALUE,
	GROUP_NUMBER
};

struct Distinct
{
	Accumulator *accumulator;
	bool has_groups;
	Field fields[2];
	MemoryContext values;
	Groups *pairs;
	Spill *spill;

	int64 numbers[BATCH_ROWS];
	uint32 pair_of[BATCH_ROWS];
};

Distinct *
distinct_create(Accumulator *accumulator, bool has_groups, Size limit)
{
	Distinct *distinct = palloc0(sizeof(Distinct));
	const Aggref *aggref = accumulator->aggref;
	GroupsSpec spec = {
		.columns = distinct->fields,
		.ncolumns = 1,
		.operators = list_make1_oid(linitial_node(SortGroupClause, aggref->aggdistinct)->eqop),
		.collations = list_make1_oid(exprCollation((Node *) aggregate_argument(aggref))),
		.values = AllocSetContextCreate(CurrentMemoryContext, "caseopt distinct values",
										ALLOCSET_SMALL_SIZES),
		.limit = limit - limit / SPILL_SHARE};

	if (has_groups)
	{
		spec.ncolumns++;
		spec.operators = lappend_oid(spec.operators, Int4EqualOperator);
		spec.collations = lappend_oid(spec.collations, InvalidOid);
	}
	distinct->accumulator = accumulator;
	distinct->has_groups = has_groups;
	distinct->fields[VALUE] = (Field){
		.form = FORM_DATUM, .typlen = accumulator->typlen, .typbyval = accumulator->typbyval};
	distinct->fields[GROUP_NUMBER] =
		(Field){.form = FORM_DATUM, .typlen = sizeof(int32), .typbyval = true};
	distinct->values = spec.values;
	distinct->pairs = groups_create(&spec);
	distinct->spill =
		spill_create(distinct->fields, spec.ncolumns, accumulator->program, limit / SPILL_SHARE);
	return distinct;
}

static void
add_new_pairs(Distinct *distinct, Mask *rows, uint32 ngroups)
{
	Accumulator *accumulator = distinct->accumulator;
	uint32 next_pair = groups_count(distinct->pairs);
	uint32 group_of[BATCH_ROWS];
	int64 decimals[BATCH_ROWS];
	Addends addends = {NO_ROWS, distinct->fields[VALUE].values,
					   distinct->has_groups ? group_of : NULL};
	Mask missed;

	groups_assign(distinct->pairs, rows, &missed, distinct->pair_of);
	spill_write(distinct->spill, &missed, distinct->pair_of);
	if (groups_count(distinct->pairs) == next_pair)
		return;

	foreach_row(row, *rows)
	{
		if (distinct->pair_of[row] != next_pair)
			continue;
		next_pair++;
		mask_add(&addends.rows, row);
		if (distinct->has_groups)
			group_of[row] = (uint32) distinct->fields[GROUP_NUMBER].values[row];
	}
	if (accumulator->kind->form == FORM_DECIMAL)
	{
		decimals_from_numerics(accumulator->program, vector_of(addends.values), &addends.rows,
							   decimals);
		addends.values = decimals;
	}
	accumulator_advance(accumulator, &addends, ngroups);
}

void
distinct_advance(Distinct *distinct, const Addends *addends, uint32 ngroups)
{
	Mask rows = addends->rows;

	distinct->fields[VALUE].values = addends->values;
	distinct->fields[GROUP_NUMBER].values = distinct->numbers;
	if (distinct->has_groups)
		foreach_row(row, rows)
		{
			distinct->numbers[row] = addends->groups[row];
		}
	add_new_pairs(distinct, &rows, ngroups);
}

static void
forget_pairs(Distinct *distinct)
{
	groups_clear(distinct->pairs);
	MemoryContextReset(distinct->values);
}

void
distinct_finish(Distinct *distinct, uint32 ngroups)
{
	Mask rows;

	while (spill_next_partition(distinct->spill))
	{
		forget_pairs(distinct);
		while (spill_read(distinct->spill, &rows))
			add_new_pairs(distinct, &rows, ngroups);
	}
}

uint64
distinct_take_disk_bytes(Distinct *distinct)
{
	return spill_take_bytes(distinct->spill);
}

void
distinct_reset(Distinct *distinct)
{
	forget_pairs(distinct);
	spill_reset(distinct->spill);
}
