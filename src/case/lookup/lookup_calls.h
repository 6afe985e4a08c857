/*
 * lookup_calls.h
 *		The function calls through which the interpreter makes a lookup.
 *
 * A match leaves its arm behind for the other two calls, so nothing else may
 * be evaluated between a match and the last call that asks about it.
 */
#ifndef CASEOPT_LOOKUP_CALLS_H
#define CASEOPT_LOOKUP_CALLS_H

#include "nodes/primnodes.h"

#include "case/lookup/lookup_keys.h"

/* A run whose keys or constant results take more bytes than this is left alone. */
#define LOOKUP_MAX_BYTES ((Size) 128 * 1024 * 1024)

/* Is the operand one of the keys?  Returns NULL if they are too large. */
extern Expr *lookup_call_match(const LookupKeys *keys, Expr *operand);

/* Is the arm that matched less than this one? */
extern Expr *lookup_call_before(int arm);

/*
 * The result of the arm that matched, from a list of Consts for the arms from
 * "first_arm" on.  Returns NULL if they are too large.
 */
extern Expr *lookup_call_result(List *constants, int first_arm, const CaseExpr *expr);

#endif /* CASEOPT_LOOKUP_CALLS_H */
