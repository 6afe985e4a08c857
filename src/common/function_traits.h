/*
 * function_traits.h
 *		What the server's source shows about when a built-in function raises.
 */
#ifndef CASEOPT_FUNCTION_TRAITS_H
#define CASEOPT_FUNCTION_TRAITS_H

#include "nodes/primnodes.h"

/* Running out of memory or stack is not reckoned with. */
typedef enum Raising
{
	RAISES_NEVER,
	RAISES_WITHOUT_COLLATION,
	RAISES_UNLESS_BYTEWISE, /* see collation_is_bytewise() */
	RAISES_FOR_PATTERN,		/* likewise, and if its pattern ends in the escape character */
	RAISES_FOR_DIVISOR,		/* an integer one of 0 or -1 */
	RAISES_IF_HUGE,			/* if its result would have more than 131,072 digits */
	RAISES_SOMETIMES		/* or nothing is known of it */
} Raising;

/* Reads no catalog.  A function with any other answer than the last is strict and not volatile. */
extern Raising function_raising(Oid function);

/* Could this call raise?  "last" is its last argument, or NULL if that is no known value. */
extern bool function_may_raise(Oid function, Oid collation, const Const *last);

/* Does the collation make strings equal only if their bytes are?  InvalidOid does not. */
extern bool collation_is_bytewise(Oid collation);

/* Does it make strings equal whose bytes differ?  InvalidOid does not do that either. */
static inline bool
collation_is_nondeterministic(Oid collation)
{
	return OidIsValid(collation) && !collation_is_bytewise(collation);
}

#endif /* CASEOPT_FUNCTION_TRAITS_H */
