/*
 * table.c
 *		The groups of a CaseAgg and their totals, within a memory limit.
 *
 * A full table is emitted and emptied.  The Finalize Aggregate above merges
 * the states of a group that comes twice, and spills to disk if it must.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "case/agg/table.h"

/* More groups miss the CPU's caches anyway, and would make growing the table slow to cancel. */
#define MAX_GROUPS (1 << 19)

/* Of the memory limit, half is for arrays, a quarter for values, and the rest for overshoot. */
static Size
limit_on_values(void)
{
	return get_hash_memory_limit() / 4;
}

uint32
table_max_groups(int ncolumns, int naggregates)
{
	Size per_group = groups_bytes_per_group(ncolumns) + naggregates * sizeof(Total);

	return Max(Min(get_hash_memory_limit() / 2 / per_group, MAX_GROUPS), 1);
}

static void
reserve(AggTable *table, uint32 capacity)
{
	if (table->groups != NULL)
		groups_reserve(table->groups, capacity);
	for (int i = 0; i < table->naccumulators; i++)
	{
		Total **totals = &table->accumulators[i].totals;

		*totals = *totals != NULL ? repalloc(*totals, capacity * sizeof(Total))
								  : MemoryContextAlloc(table->context, capacity * sizeof(Total));
	}
	table->capacity = capacity;
}

AggTable *
table_create(Program *program, TupleDesc desc, int ncolumns, List *operators, List *collations,
			 List *aggrefs)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt groups", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	AggTable *table = palloc0(sizeof(AggTable));
	ListCell *lc;

	table->context = context;
	table->values = AllocSetContextCreate(context, "caseopt group values", ALLOCSET_SMALL_SIZES);
	table->accumulators = palloc(list_length(aggrefs) * sizeof(Accumulator));
	foreach(lc, aggrefs)
		accumulator_init(&table->accumulators[table->naccumulators++], lfirst(lc), program,
						 table->values);

	table->merges = true;
	table->max_groups = 1;
	table->max_rows = BATCH_ROWS;
	if (operators != NIL)
	{
		table->groups = groups_create(desc, ncolumns, operators, collations, table->values);
		table->max_groups = table_max_groups(ncolumns, table->naccumulators);
		table->max_rows = (int) Min((table->max_groups + 3) / 4, BATCH_ROWS);
	}
	reserve(table, Min(table->max_groups, 2 * BATCH_ROWS));

	MemoryContextSwitchTo(caller);
	return table;
}

const uint32 *
table_add_rows(AggTable *table, const Input *columns, const Mask *rows)
{
	uint32 before = table->ngroups;

	if (table->groups == NULL)
		table->ngroups = 1;
	else
	{
		if (table->ngroups + table->max_rows > table->capacity)
			reserve(table, Min(2 * table->capacity, table->max_groups));
		table->ngroups =
			groups_assign(table->groups, columns, rows, table->merges, table->group_of);
		table->rows += mask_count(rows);
	}

	if (table->ngroups > before)
		for (int i = 0; i < table->naccumulators; i++)
			memset(&table->accumulators[i].totals[before], 0,
				   (table->ngroups - before) * sizeof(Total));
	return table->groups != NULL ? table->group_of : NULL;
}

bool
table_is_full(const AggTable *table)
{
	return table->groups != NULL && table->ngroups > 0 &&
		   (!table->merges || table->ngroups + table->max_rows > table->max_groups ||
			table->values->mem_allocated > limit_on_values());
}

/*
 * From here on each row is passed on alone if merging did not pay, or if
 * floats are added: their subtotals would not add up to the same bits.
 */
void
table_flush(AggTable *table)
{
	if (table->rows < 2 * (int64) table->ngroups)
		table->merges = false;
	for (int i = 0; i < table->naccumulators; i++)
	{
		if (table->accumulators[i].kind->flags & AGG_ADDS_FLOATS)
			table->merges = false;
		table->accumulators[i].settled_groups = 0;
	}

	groups_clear(table->groups);
	MemoryContextReset(table->values);
	table->ngroups = 0;
	table->rows = 0;
}
