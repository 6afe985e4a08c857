/*
 * join_keys.h
 *		Hashing and comparing the keys of a join, by the batch.
 */
#ifndef CASEOPT_JOIN_KEYS_H
#define CASEOPT_JOIN_KEYS_H

#include "fmgr.h"
#include "nodes/pg_list.h"

#include "case/vector/column.h"
#include "case/vector/key_class.h"

typedef enum JoinSide
{
	SIDE_OUTER,
	SIDE_INNER
} JoinSide;

typedef struct JoinKey
{
	KeyClass key_class;
	int16 typlen; /* of the outer side */
	Oid collation;
	FmgrInfo equal;
	FmgrInfo hash[SIDE_INNER + 1];
} JoinKey;

typedef struct JoinKeys
{
	int count;
	MemoryContext scratch; /* for what one call of a function leaves */
	JoinKey keys[FLEXIBLE_ARRAY_MEMBER];
} JoinKeys;

/* Takes a Hash Join's hashclauses, whose operators must be strict. */
extern JoinKeys *join_keys_create(List *clauses);

/* Is there just one key, whose values are equal only if their words are? */
static inline bool
join_keys_are_one_word(const JoinKeys *keys)
{
	return keys->count == 1 && keys->keys[0].key_class == KEY_WORD;
}

/*
 * Hashes these rows, given an array of words for each key, none of them NULL.
 * Equal keys get equal hashes, whose upper bits are the best mixed.  The
 * converse holds too, except for the rows that are put in "inexact".
 */
extern void join_keys_hash(JoinKeys *keys, JoinSide side, const int64 *const *values,
						   const Mask *rows, uint64 *hashes, Mask *inexact);

extern bool join_keys_equal(JoinKeys *keys, const int64 *const *outer, size_t outer_row,
							const int64 *const *inner, size_t inner_row);

#endif /* CASEOPT_JOIN_KEYS_H */
