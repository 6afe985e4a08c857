/*
 * groups.h
 *		The hash table that gives each row of a batch its group's number.
 */
#ifndef CASEOPT_CASE_GROUPS_H
#define CASEOPT_CASE_GROUPS_H

#include "case/batch/source.h"

/* An expression's values for a batch, complete for the rows being aggregated. */
typedef struct Input
{
	const int64 *values;
	Mask nulls;
} Input;

typedef struct Groups Groups;

/*
 * A group has a value for each of the first "ncolumns" attributes, taken from
 * its first row.  The first of them, one for each operator, are the keys.
 * Values that are passed by reference are copied into "values".
 */
extern Groups *groups_create(TupleDesc desc, int ncolumns, List *operators, List *collations,
							 MemoryContext values);

/* The most that a group takes, beside what is in "values". */
extern Size groups_bytes_per_group(int ncolumns);

/* Makes room for this many groups in all, which must be no fewer than there are. */
extern void groups_reserve(Groups *groups, uint32 capacity);

/*
 * Sets group_of[] for these rows, and returns the number of groups.  They are
 * numbered from 0 in the order of their first rows.  If "merge" is false, each
 * row starts a group.  May leave garbage in the current memory context.
 */
extern uint32 groups_assign(Groups *groups, const Input *inputs, const Mask *rows, bool merge,
							uint32 *group_of);

extern void groups_fetch(const Groups *groups, uint32 group, Datum *values, bool *nulls);

/* Forgets the groups.  The caller resets "values". */
extern void groups_clear(Groups *groups);

#endif /* CASEOPT_CASE_GROUPS_H */
