/*
 * agg_table.c
 *		The groups of a CaseAgg and their totals, within a memory limit.
 *
 * When the table is full, the groups that it has go on to the end, and the
 * rows of all others wait on disk.  So each group gets its rows in their
 * order, and comes out once.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "case/agg/agg_table.h"

/* What the table takes before it has a group, apart from a batch of each key and field. */
#define FIXED_BYTES 16384

/* The groups get as much as each aggregate with DISTINCT. */
static Size
share_of_memory(const AggTableSpec *spec)
{
	Size limit = get_hash_memory_limit();
	Size fixed =
		FIXED_BYTES + (list_length(spec->operators) + spec->nfields) * sizeof(int64[BATCH_ROWS]);
	int shares = spec->operators != NIL ? 1 : 0;
	ListCell *lc;

	foreach(lc, spec->aggrefs)
		shares += lfirst_node(Aggref, lc)->aggdistinct != NIL ? 1 : 0;
	return (limit - Min(fixed, limit / 2)) / Max(shares, 1);
}

static void
create_groups(AggTable *table, const AggTableSpec *spec, Size limit)
{
	table->groups =
		groups_create(&(GroupsSpec){.columns = spec->fields,
									.ncolumns = spec->ncolumns,
									.operators = spec->operators,
									.collations = spec->collations,
									.values = table->values->ecxt_per_tuple_memory,
									.limit = limit - limit / SPILL_SHARE,
									.extra_per_group = table->naggregates * sizeof(Total)});
	table->spill = spill_create(spec->fields, spec->nfields, spec->program, limit / SPILL_SHARE);
}

/* Gives the groups that are new their totals. */
static void
extend_totals(AggTable *table)
{
	uint32 ngroups = table->groups != NULL ? groups_count(table->groups) : 1;
	uint32 capacity = table->groups != NULL ? groups_capacity(table->groups) : 1;

	if (ngroups == table->ngroups)
		return;
	for (int i = 0; i < table->naggregates; i++)
	{
		Total **totals = &table->aggregates[i].accumulator.totals;

		if (*totals == NULL)
			*totals = MemoryContextAllocHuge(table->context, capacity * sizeof(Total));
		else if (capacity > table->capacity)
			*totals = repalloc_huge(*totals, capacity * sizeof(Total));
		memset(&(*totals)[table->ngroups], 0, (ngroups - table->ngroups) * sizeof(Total));
	}
	table->ngroups = ngroups;
	table->capacity = capacity;
}

AggTable *
agg_table_create(const AggTableSpec *spec)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt groups", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	AggTable *table = palloc0(sizeof(AggTable));
	const Field *filter = spec->fields + spec->ncolumns;
	Size limit = share_of_memory(spec);
	ListCell *lc;

	table->context = context;
	table->watches_last_row = spec->watches_last_row;
	table->values = makeNode(ExprContext);
	table->values->ecxt_per_query_memory = context;
	table->values->ecxt_per_tuple_memory =
		AllocSetContextCreate(context, "caseopt group values", ALLOCSET_SMALL_SIZES);

	table->aggregates = palloc0(list_length(spec->aggrefs) * sizeof(Aggregate));
	foreach(lc, spec->aggrefs)
	{
		Aggref *aggref = lfirst(lc);
		Aggregate *aggregate = &table->aggregates[table->naggregates++];

		accumulator_init(&aggregate->accumulator, aggref, spec->program, table->values);
		if (aggref->aggdistinct != NIL)
			aggregate->distinct =
				distinct_create(&aggregate->accumulator, spec->operators != NIL, limit);
		table->has_transitions |= aggregate->accumulator.by_rows != NULL;
		aggregate->filter = filter;
		filter += 1 + list_length(aggref->args);
	}
	if (spec->operators != NIL)
		create_groups(table, spec, limit);

	MemoryContextSwitchTo(caller);
	return table;
}

/* Takes the rows that have just been given their groups. */
static bool
ends_in_new_group(const AggTable *table, const Mask *rows)
{
	uint32 next = table->ngroups;
	bool is_new = false;

	if (groups_count(table->groups) == next)
		return false;
	foreach_row(row, *rows)
	{
		is_new = table->group_of[row] == next;
		next += is_new;
	}
	return is_new;
}

void
agg_table_find_groups(AggTable *table, Mask *rows, Mask *missed)
{
	if (table->groups != NULL)
	{
		groups_assign(table->groups, rows, missed, table->group_of);
		if (table->watches_last_row && !mask_is_empty(rows))
			table->ends_in_new_group = ends_in_new_group(table, rows);
	}
	else
		*missed = NO_ROWS;
	extend_totals(table);
}

static inline void
call_transition(AggTable *table, Aggregate *aggregate, size_t row)
{
	Accumulator *accumulator = &aggregate->accumulator;

	if (!mask_has(&aggregate->filter->nulls, row))
		transition_advance(accumulator, &accumulator->totals[table->group_of[row]],
						   aggregate->filter + 1, row);
}

void
agg_table_advance(AggTable *table, int number, const Mask *rows)
{
	Aggregate *aggregate = &table->aggregates[number];
	Accumulator *accumulator = &aggregate->accumulator;
	Addends addends = {.rows = *rows & ~aggregate->filter->nulls,
					   .groups = table->groups != NULL ? table->group_of : NULL};

	if (accumulator->by_rows != NULL)
	{
		foreach_row(row, *rows)
		{
			call_transition(table, aggregate, row);
		}
		return;
	}

	if (accumulator->aggref->args != NIL)
	{
		addends.values = aggregate->filter[1].values;
		addends.rows &= ~aggregate->filter[1].nulls;
	}
	if (mask_is_empty(&addends.rows))
		return;
	if (aggregate->distinct != NULL)
		distinct_advance(aggregate->distinct, &addends, table->ngroups);
	else
		accumulator_advance(accumulator, &addends, table->ngroups);
}

void
agg_table_set_aside(AggTable *table, const Mask *missed)
{
	if (mask_is_empty(missed))
		return;
	spill_write(table->spill, missed, table->group_of);
	table->has_spilled = true;
}

/* Transition functions go row by row, so that the first to raise is the one that would anyway. */
void
agg_table_add_rows(AggTable *table, const Mask *rows)
{
	Mask found = *rows;
	Mask missed;

	agg_table_find_groups(table, &found, &missed);
	agg_table_set_aside(table, &missed);
	for (int i = 0; i < table->naggregates; i++)
		if (table->aggregates[i].accumulator.by_rows == NULL)
			agg_table_advance(table, i, &found);

	if (!table->has_transitions)
		return;
	foreach_row(row, found)
	{
		for (int i = 0; i < table->naggregates; i++)
			if (table->aggregates[i].accumulator.by_rows != NULL)
				call_transition(table, &table->aggregates[i], row);
	}
}

void
agg_table_finish(AggTable *table)
{
	extend_totals(table);
	for (int i = 0; i < table->naggregates; i++)
		if (table->aggregates[i].distinct != NULL)
			distinct_finish(table->aggregates[i].distinct, table->ngroups);
}

static void
forget_groups(AggTable *table)
{
	for (int i = 0; i < table->naggregates; i++)
	{
		table->aggregates[i].accumulator.settled_groups = 0;
		if (table->aggregates[i].distinct != NULL)
			distinct_reset(table->aggregates[i].distinct);
	}
	if (table->groups != NULL)
		groups_clear(table->groups);
	ReScanExprContext(table->values);
	table->ngroups = 0;
}

bool
agg_table_flush(AggTable *table)
{
	Mask rows;

	if (!table->has_spilled || !spill_next_partition(table->spill))
		return false;

	forget_groups(table);
	while (spill_read(table->spill, &rows))
		agg_table_add_rows(table, &rows);
	agg_table_finish(table);
	return true;
}

uint64
agg_table_take_disk_bytes(AggTable *table)
{
	uint64 bytes = table->spill != NULL ? spill_take_bytes(table->spill) : 0;

	for (int i = 0; i < table->naggregates; i++)
		if (table->aggregates[i].distinct != NULL)
			bytes += distinct_take_disk_bytes(table->aggregates[i].distinct);
	return bytes;
}

void
agg_table_reset(AggTable *table)
{
	forget_groups(table);
	if (table->has_spilled)
		spill_reset(table->spill);
	table->has_spilled = false;
}
