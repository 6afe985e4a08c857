/*
 * keys.h
 *		The constants that a series of CASE arms compares one value with.
 */
#ifndef CASEOPT_LOOKUP_KEYS_H
#define CASEOPT_LOOKUP_KEYS_H

/* How equality is decided. */
typedef enum LookupMethod
{
	LOOKUP_INTEGER,		 /* the same signed integer: also dates, times, enums and OIDs */
	LOOKUP_BYTES,		 /* the same bytes: bytea, uuid, text in a deterministic collation */
	LOOKUP_PADDED_BYTES, /* the same but for trailing blanks: char(n) */
	LOOKUP_FUNCTIONS	 /* by calling the type's hash and equality functions */
} LookupMethod;

/* What is the same for all the keys. */
typedef struct LookupOperand
{
	LookupMethod method;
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
