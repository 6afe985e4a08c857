/*
 * join_keys.c
 *		Hashing and comparing the keys of a join, by the batch.
 *
 * Integers of any width, dates and strings are compared as words and bytes.
 * Whatever else goes through the operator and its hash functions, so -0, NaN,
 * 1.00, a real beside a double and a collation that ignores case all match as
 * they do in the stock join.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "case/join/join_keys.h"
#include "case/vector/string_word.h"

JoinKeys *
join_keys_create(List *clauses)
{
	JoinKeys *keys = palloc0(offsetof(JoinKeys, keys) + list_length(clauses) * sizeof(JoinKey));
	ListCell *lc;

	keys->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "caseopt join keys", ALLOCSET_SMALL_SIZES);
	foreach(lc, clauses)
	{
		OpExpr *clause = lfirst_node(OpExpr, lc);
		JoinKey *key = &keys->keys[keys->count++];
		Oid outer_hash;
		Oid inner_hash;

		if (!get_op_hash_functions(clause->opno, &outer_hash, &inner_hash))
			elog(ERROR, "could not find hash function for hash operator %u", clause->opno);
		fmgr_info(outer_hash, &key->hash[SIDE_OUTER]);
		fmgr_info(inner_hash, &key->hash[SIDE_INNER]);
		fmgr_info(clause->opfuncid, &key->equal);
		fmgr_info_set_expr((Node *) clause, &key->equal);
		key->collation = clause->inputcollid;
		key->typlen = get_typlen(exprType(linitial(clause->args)));
		key->key_class = key_class_of(clause->opfuncid, key->collation);
	}
	return keys;
}

static inline bool
is_compared_as_bytes(const JoinKey *key)
{
	return key->key_class == KEY_BYTES || key->key_class == KEY_PADDED;
}

/* Returns false for a toasted value. */
static inline bool
key_bytes(const JoinKey *key, int64 value, Bytes *bytes)
{
	if (key->typlen == -1)
		return string_bytes(value, key->key_class == KEY_PADDED, bytes);
	*bytes = (Bytes){DatumGetPointer((Datum) value), key->typlen};
	return true;
}

static pg_noinline int64
code_by_call(JoinKeys *keys, JoinKey *key, JoinSide side, int64 value)
{
	MemoryContext caller = MemoryContextSwitchTo(keys->scratch);
	int64 code;

	if (is_compared_as_bytes(key))
		code =
			string_code(string_bytes_detoasted(value, key->key_class == KEY_PADDED), WHOLE_STRING);
	else
		code = DatumGetUInt32(FunctionCall1Coll(&key->hash[side], key->collation, (Datum) value));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(keys->scratch);
	return code;
}

/* Mixing one word into a constant loses nothing, so the hash of one exact code is exact. */
void
join_keys_hash(JoinKeys *keys, JoinSide side, const int64 *const *values, const Mask *rows,
			   uint64 *hashes, Mask *inexact)
{
	*inexact = keys->count > 1 ? *rows : NO_ROWS;
	memset(hashes, 0, BATCH_ROWS * sizeof(uint64));
	for (int i = 0; i < keys->count; i++)
	{
		JoinKey *key = &keys->keys[i];
		const int64 *words = values[i];

		if (key->key_class == KEY_WORD)
		{
			foreach_row(row, *rows)
			{
				hashes[row] = mix_words(words[row], hashes[row]);
			}
		}
		else if (is_compared_as_bytes(key))
		{
			foreach_row(row, *rows)
			{
				Bytes bytes;
				int64 code = likely(key_bytes(key, words[row], &bytes))
								 ? string_code(bytes, WHOLE_STRING)
								 : code_by_call(keys, key, side, words[row]);

				hashes[row] = mix_words(code, hashes[row]);
				mask_add_if(inexact, row, code < 0);
			}
		}
		else
		{
			foreach_row(row, *rows)
			{
				hashes[row] = mix_words(code_by_call(keys, key, side, words[row]), hashes[row]);
			}
			*inexact = *rows;
		}
	}
}

static pg_noinline bool
equal_by_call(JoinKeys *keys, JoinKey *key, int64 outer, int64 inner)
{
	MemoryContext caller = MemoryContextSwitchTo(keys->scratch);
	bool equal =
		DatumGetBool(FunctionCall2Coll(&key->equal, key->collation, (Datum) outer, (Datum) inner));

	MemoryContextSwitchTo(caller);
	MemoryContextReset(keys->scratch);
	return equal;
}

bool
join_keys_equal(JoinKeys *keys, const int64 *const *outer, size_t outer_row,
				const int64 *const *inner, size_t inner_row)
{
	for (int i = 0; i < keys->count; i++)
	{
		JoinKey *key = &keys->keys[i];
		int64 left = outer[i][outer_row];
		int64 right = inner[i][inner_row];
		bool equal;
		Bytes a;
		Bytes b;

		if (key->key_class == KEY_WORD)
			equal = left == right;
		else if (is_compared_as_bytes(key) && key_bytes(key, left, &a) && key_bytes(key, right, &b))
			equal = same_bytes(a, b);
		else
			equal = equal_by_call(keys, key, left, right);
		if (!equal)
			return false;
	}
	return true;
}
