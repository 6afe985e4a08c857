/*
 * join_table.h
 *		The rows of a Hash Join's table as columns, with an index that is probed by the batch.
 *
 * The rows are called entries, and are numbered from 1.  Entry 0 stands for no
 * match.
 */
#ifndef CASEOPT_JOIN_TABLE_H
#define CASEOPT_JOIN_TABLE_H

#include "nodes/execnodes.h"

#include "case/vector/column.h"

typedef struct JoinTable JoinTable;

/*
 * Takes a join whose table is in memory, and points into that.  The result has
 * a memory context of its own, under the current one.  Returns NULL if it would
 * take more than a hash table may.  "probes" is how many rows are expected.
 */
extern JoinTable *join_table_create(HashJoinState *join, double probes);
extern void join_table_free(JoinTable *table);
extern Size join_table_bytes(const JoinTable *table);

/* Might a row match more than one entry? */
extern bool join_table_has_duplicates(const JoinTable *table);

/*
 * Takes an array of words for each key, in which "rows" are not NULL.  Sets
 * the first matching entry of every row of the batch, and "found" to those
 * that have one.
 */
extern void join_table_find(JoinTable *table, const int64 *const *keys, const Mask *rows,
							uint32 *entries, Mask *found);

/* The match after "entry" for a row of the last batch, whose keys must still be there. */
extern uint32 join_table_find_next(JoinTable *table, size_t row, uint32 entry);

/* Loads a column that the join's target list or filters refer to, for rows that have an entry. */
extern void join_table_load(const JoinTable *table, AttrNumber attno, const uint32 *entries,
							const Mask *rows, Column *column);

/* The same for one entry, which may be 0. */
extern Datum join_table_value(const JoinTable *table, AttrNumber attno, uint32 entry, bool *isnull);

#endif /* CASEOPT_JOIN_TABLE_H */
