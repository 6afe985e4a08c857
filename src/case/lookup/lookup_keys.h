/*
 * lookup_keys.h
 *		The constants that a series of CASE arms compares one value with.
 */
#ifndef CASEOPT_LOOKUP_KEYS_H
#define CASEOPT_LOOKUP_KEYS_H

#include "case/vector/key_class.h"

/* What is the same for all the keys. */
typedef struct LookupOperand
{
	KeyClass key_class; /* never KEY_NUMERIC */
	int16 typlen;
	Oid hash_function;
	Oid collation;
} LookupOperand;

/* One way to compare.  There are several if keys differ in type, or in the side they stand on. */
typedef struct LookupEquality
{
	Oid opno;
	Oid function;
	bool key_first; /* is the key the left argument? */
	Oid key_type;
	int16 key_typlen;
	bool key_typbyval;
	Oid key_hash_function;
} LookupEquality;

typedef struct LookupKey
{
	Datum value;	/* never NULL */
	int32 equality; /* index into equalities[] */
	int32 arm;		/* what a probe returns for this key; not negative */
} LookupKey;

typedef struct LookupKeys
{
	LookupOperand operand;
	int nequalities;
	LookupEquality *equalities;
	int count;
	LookupKey *items; /* in the order of the CASE: of equal keys, the first wins */
} LookupKeys;

#endif /* CASEOPT_LOOKUP_KEYS_H */
