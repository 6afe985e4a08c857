/*
 * table.h
 *		The groups of a CaseAgg and their totals, within a memory limit.
 */
#ifndef CASEOPT_CASE_TABLE_H
#define CASEOPT_CASE_TABLE_H

#include "case/agg/aggregates.h"

typedef struct AggTable
{
	MemoryContext context;
	MemoryContext values; /* for what groups and totals point to */
	Groups *groups;		  /* NULL without keys */
	int naccumulators;
	Accumulator *accumulators;

	uint32 ngroups;
	uint32 capacity;
	uint32 max_groups;
	int max_rows; /* to add at once */
	int64 rows;	  /* added since the table was last empty */
	bool merges;  /* if not, each row is a group */

	uint32 group_of[BATCH_ROWS];
} AggTable;

/* How many groups fit into memory. */
extern uint32 table_max_groups(int ncolumns, int naggregates);

/* The table is in a memory context of its own; see groups_create() for the arguments. */
extern AggTable *table_create(Program *program, TupleDesc desc, int ncolumns, List *operators,
							  List *collations, List *aggrefs);

/* Finds or adds the groups of at most max_rows rows.  Returns each row's, or NULL without keys. */
extern const uint32 *table_add_rows(AggTable *table, const Input *columns, const Mask *rows);

/* Must the groups be emitted before more rows are added? */
extern bool table_is_full(const AggTable *table);

/* Empties a table that was full. */
extern void table_flush(AggTable *table);

#endif /* CASEOPT_CASE_TABLE_H */
