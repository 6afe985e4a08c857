/*
 * harmless.h
 *		Which expressions can be evaluated out of turn without raising an error.
 */
#ifndef CASEOPT_HARMLESS_H
#define CASEOPT_HARMLESS_H

#include "nodes/primnodes.h"

/* Can it be evaluated for any row, at any time, with no risk of an error? */
extern bool expression_is_harmless(Expr *expr);

/* The same for a test whose operand would come ready-made from an index on that expression. */
extern bool test_is_harmless_in_index(Expr *test);

#endif /* CASEOPT_HARMLESS_H */
