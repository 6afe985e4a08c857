/*
 * may_raise.h
 *		Whether an expression can raise an error.
 */
#ifndef CASEOPT_MAY_RAISE_H
#define CASEOPT_MAY_RAISE_H

#include "nodes/primnodes.h"

/* Is this a btree comparison or <>?  Those raise for no value, and are NULL only on NULL. */
extern bool operator_is_comparison(Oid opno, Oid collation);

/* Vouches for a whole subexpression, on grounds of the caller's own. */
typedef bool (*Trust)(Node *expr);

/*
 * Takes an expression, a list of them or NULL, planned or not.  Returns false
 * only if each part of it is proven not to raise, or else is trusted.
 * "trusted" may be NULL.
 */
extern bool expression_may_raise(Node *expr, Trust trusted);

#endif /* CASEOPT_MAY_RAISE_H */
