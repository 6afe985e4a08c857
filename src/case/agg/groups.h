/*
 * groups.h
 *		The hash table that gives each row of a batch its group's number.
 */
#ifndef CASEOPT_CASE_GROUPS_H
#define CASEOPT_CASE_GROUPS_H

#include "case/agg/field.h"

typedef struct GroupsSpec
{
	/* A group has each column's value in its first row.  The first columns are the keys. */
	const Field *columns;
	int ncolumns;
	List *operators; /* one for each key */
	List *collations;

	MemoryContext values; /* for those that are passed by reference */
	Size limit;			  /* for the table and "values" together */
	Size extra_per_group; /* what the caller keeps for each, which counts too */
} GroupsSpec;

typedef struct Groups Groups;

/* The table lives in the current memory context, and keeps the spec's pointers. */
extern Groups *groups_create(const GroupsSpec *spec);

/*
 * Sets group_of[] for these rows, by the columns' present values.  Groups are
 * numbered from 0 in the order of their first rows.  Once one has not fitted,
 * none is added any more: the rows of those move from "rows" to "missed", and
 * get a hash of their keys for a number.
 */
extern void groups_assign(Groups *groups, Mask *rows, Mask *missed, uint32 *group_of);

extern uint32 groups_count(const Groups *groups);

/* How many there can be until groups_assign() is next called. */
extern uint32 groups_capacity(const Groups *groups);

/* The values stay the table's, until it is cleared. */
extern void groups_fetch(const Groups *groups, uint32 group, Datum *values, bool *nulls);

/* Forgets the groups.  The caller resets "values". */
extern void groups_clear(Groups *groups);

#endif /* CASEOPT_CASE_GROUPS_H */
