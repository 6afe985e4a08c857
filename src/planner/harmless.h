/*
 * harmless.h
 *		Which expressions can be evaluated out of turn without raising an error.
 */
#ifndef CASEOPT_HARMLESS_H
#define CASEOPT_HARMLESS_H

#include "nodes/primnodes.h"

/* The arguments of an operator, a function or a test; NIL for anything else. */
extern List *expression_operands(Expr *expr);

/* Is this a btree comparison or <>?  Those raise for no value, and are NULL only on NULL. */
extern bool operator_is_comparison(Oid opno, Oid collation);

/* Is it a constant, or the likes of now() - interval '1 day'?  Those are never NULL either. */
extern bool expression_is_clock(Node *node);

/* Can it be evaluated for any row, at any time, with no risk of an error? */
extern bool expression_is_harmless(Expr *expr);

#endif /* CASEOPT_HARMLESS_H */
