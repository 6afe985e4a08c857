/*
 * statement_table.h
 *		The counters of each statement, in shared memory of a fixed size.
 */
#ifndef CASEOPT_TRACK_STATEMENT_TABLE_H
#define CASEOPT_TRACK_STATEMENT_TABLE_H

#include "track/plan_note.h"

/* This is compared as bytes, so it must have no padding. */
typedef struct StatementKey
{
	Oid user;
	Oid database;
	uint64 query_id;
} StatementKey;

typedef struct CallTotals
{
	int64 calls;
	double time; /* in milliseconds */
} CallTotals;

typedef struct MissingIndex
{
	IndexNeed need;
	CallTotals at_stake;
} MissingIndex;

typedef struct StatementCounters
{
	StatementKey key;
	CallTotals stock;
	CallTotals caseopt;
	FeatureSet features; /* of all calls */
	Reason reason;		 /* of the latest call */
	Oid function;
	int nmissing;
	MissingIndex missing[MAX_NEEDS];
} StatementCounters;

extern void statement_table_init(void);

/* Counts one call.  It allocates nothing and raises no error. */
extern void statement_table_add(const StatementKey *key, const PlanNote *note, double time);

/* Returns a palloc'd copy of every entry.  Without shared memory, it raises an error. */
extern StatementCounters *statement_table_copy(int *count);

#endif /* CASEOPT_TRACK_STATEMENT_TABLE_H */
