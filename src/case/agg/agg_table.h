/*
 * agg_table.h
 *		The groups of a CaseAgg and their totals, within a memory limit.
 *
 * Rows are added from an array of Fields.  It has the groups' columns, and then
 * for each aggregate its filter and its arguments.
 *
 * Whatever adds rows needs a current memory context that it may reset.
 */
#ifndef CASEOPT_AGG_TABLE_H
#define CASEOPT_AGG_TABLE_H

#include "case/agg/distinct.h"
#include "case/agg/groups.h"
#include "case/agg/spill.h"

typedef struct AggTableSpec
{
	Program *program;
	Field *fields;
	int nfields;
	int ncolumns;
	List *operators; /* as in a GroupsSpec.  Without keys there is one group, even of no rows. */
	List *collations;
	List *aggrefs;
	bool watches_last_row; /* is ends_in_new_group wanted? */
} AggTableSpec;

typedef struct Aggregate
{
	Accumulator accumulator;
	const Field *filter; /* followed by the arguments */
	Distinct *distinct;	 /* or NULL */
} Aggregate;

typedef struct AggTable
{
	MemoryContext context;
	ExprContext *values; /* for what groups and totals point to */
	Groups *groups;		 /* NULL without keys */
	Spill *spill;		 /* likewise */
	int naggregates;
	Aggregate *aggregates;
	bool has_transitions; /* is there an aggregate without a kernel?  That one can raise. */

	uint32 ngroups;
	uint32 capacity; /* of the totals */
	uint32 group_of[BATCH_ROWS];
	bool watches_last_row;
	bool ends_in_new_group; /* was the latest row the first of its group? */
	bool has_spilled;		/* a row of a group that did not fit */
} AggTable;

extern AggTable *agg_table_create(const AggTableSpec *spec);

extern void agg_table_add_rows(AggTable *table, const Mask *rows);

/*
 * The same in steps, for a caller that computes arguments in between.  The
 * first moves the rows whose groups do not fit to "missed", the second adds the
 * others to one aggregate, and the last is for the missed ones.
 */
extern void agg_table_find_groups(AggTable *table, Mask *rows, Mask *missed);
extern void agg_table_advance(AggTable *table, int number, const Mask *rows);
extern void agg_table_set_aside(AggTable *table, const Mask *missed);

/* After the last row, completes the groups that fitted.  It ends the program's batch. */
extern void agg_table_finish(AggTable *table);

/* Replaces them by some of those that did not, or returns false if there are no more. */
extern bool agg_table_flush(AggTable *table);

/* How much has been written to disk since the last call. */
extern uint64 agg_table_take_disk_bytes(AggTable *table);

/* Empties the table.  That must be done in the end, unless there is an error. */
extern void agg_table_reset(AggTable *table);

#endif /* CASEOPT_AGG_TABLE_H */
