/*
 * order.h
 *		How the values of a type are ordered.
 */
#ifndef CASEOPT_ORDER_H
#define CASEOPT_ORDER_H

#include "preimage/preimage.h"

/* The kinds up to ORDER_TIMESTAMP are discrete: each value has an int64 ordinal. */
typedef enum OrderKind
{
	ORDER_INTEGER,
	ORDER_FLOAT,
	ORDER_DATE,
	ORDER_TIMESTAMP,
	ORDER_NUMERIC,
	ORDER_TEXT,
	ORDER_OTHER
} OrderKind;

typedef struct ValueOrder
{
	Oid type; /* never a domain, and text for varchar */
	OrderKind kind;

	/* The ordinals of a discrete type.  A float's count through its bit patterns. */
	int64 min;
	int64 max;

	/* The finite dates or timestamps that the input function accepts; else min and max. */
	int64 min_valid;
	int64 max_valid;

	FmgrInfo *compare; /* for ORDER_OTHER */
	Oid collation;	   /* for ORDER_TEXT; InvalidOid for the order of bytes */
} ValueOrder;

typedef bool (*OrdinalTest)(int64 ordinal, void *arg);

/*
 * NULL if the type has no default btree operator class, or is collatable and
 * not text.  An ORDER_OTHER is palloc'd anew; the rest are static.
 */
extern const ValueOrder *order_of_type(Oid type);

/* Text under a deterministic collation.  It is palloc'd, and only for RULE_ANY_COLLATION. */
extern const ValueOrder *order_of_collation(Oid collation);

extern int order_compare(const ValueOrder *order, Datum a, Datum b);
extern int order_compare_cuts(const ValueOrder *order, PreimageCut a, PreimageCut b);

/* Of the cuts that mark one place, always the same one. */
extern PreimageCut order_canonical_cut(const ValueOrder *order, PreimageCut cut);

/* The other side of the same value, or the other end: where a falling function takes a cut. */
static inline PreimageCut
order_mirror_cut(PreimageCut cut)
{
	return (PreimageCut){cut.value, (PreimageSide) (PREIMAGE_LAST - cut.side)};
}

/* The nearest double to a number, to the ordinal of a time, or to the length of an interval. */
extern double order_approximate(const ValueOrder *order, Datum value);

/* Infinity, -Infinity or NaN, as a float or a numeric. */
extern Datum order_nonfinite(const ValueOrder *order, double value);

/* The first text after all that start with the prefix, or the last cut. */
extern PreimageCut order_after_prefix(const text *prefix);

/* The rest is for discrete types. */

static inline bool
order_is_discrete(const ValueOrder *order)
{
	return order->kind <= ORDER_TIMESTAMP;
}

static inline bool
order_is_time(const ValueOrder *order)
{
	return order->kind == ORDER_DATE || order->kind == ORDER_TIMESTAMP;
}

extern int64 order_ordinal(const ValueOrder *order, Datum value);
extern Datum order_value(const ValueOrder *order, int64 ordinal);

/* The inverse of order_approximate(), held within the type. */
extern int64 order_ordinal_near(const ValueOrder *order, double approximation);

/* The first and last ordinals of an interval that is canonical and not empty. */
extern void order_ordinals(const ValueOrder *order, PreimageInterval interval, int64 *first,
						   int64 *last);

/*
 * Finds the first ordinal from low to high that passes a test which is false
 * up to some point and true from there on.  Returns false if none does.  The
 * cost is logarithmic in the distance from the guess, if there is one.
 */
extern bool ordinal_search(int64 low, int64 high, const int64 *guess, OrdinalTest test, void *arg,
						   int64 *result);

#endif /* CASEOPT_ORDER_H */
