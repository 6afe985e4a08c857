/*
 * groups.h
 *		The hash table that gives each row of a batch its group's number.
 */
#ifndef CASEOPT_CASE_GROUPS_H
#define CASEOPT_CASE_GROUPS_H

#include "miscadmin.h"
#include "utils/memutils.h"

#include "case/batch/source.h"

/* An expression's values for a batch, complete for the rows being aggregated. */
typedef struct Input
{
	const int64 *values;
	Mask nulls;
} Input;

/*
 * Grouping and accumulating run in a memory context that is theirs to reset.
 * They call this after a function that may have detoasted a large value.
 */
static inline void
discard_garbage(void)
{
	CHECK_FOR_INTERRUPTS();
	if (CurrentMemoryContext->mem_allocated > ALLOCSET_DEFAULT_INITSIZE)
		MemoryContextReset(CurrentMemoryContext);
}

typedef struct Groups Groups;

/*
 * A group has a value for each of the first "ncolumns" attributes, taken from
 * its first row.  The first of them, one for each operator, are the keys.
 * Values that are passed by reference are copied into "values".
 */
extern Groups *groups_create(TupleDesc desc, int ncolumns, List *operators, List *collations,
							 MemoryContext values);

/* Are keys that are equal under this operator also the same, byte for byte? */
extern bool groups_key_is_exact(Oid opno, Oid collation);

/* The most that a group takes, beside what is in "values". */
extern Size groups_bytes_per_group(int ncolumns);

/* Makes room for this many groups in all, which must be no fewer than there are. */
extern void groups_reserve(Groups *groups, uint32 capacity);

/*
 * Sets group_of[] for these rows, and returns the number of groups.  They are
 * numbered from 0 in the order of their first rows.  If "merge" is false, each
 * row starts a group.
 */
extern uint32 groups_assign(Groups *groups, const Input *inputs, const Mask *rows, bool merge,
							uint32 *group_of);

extern void groups_fetch(const Groups *groups, uint32 group, Datum *values, bool *nulls);

/* Forgets the groups.  The caller resets "values". */
extern void groups_clear(Groups *groups);

#endif /* CASEOPT_CASE_GROUPS_H */
