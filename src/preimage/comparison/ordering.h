/*
 * ordering.h
 *		Whether a function of a column follows the order of the column.
 */
#ifndef CASEOPT_ORDERING_H
#define CASEOPT_ORDERING_H

#include "nodes/primnodes.h"

#include "common/reason.h"
#include "preimage/preimage.h"

/* In the types' default orders, with text in byte order, and under the present settings. */
typedef struct Ordering
{
	Expr *expression;
	Var *column;
	bool falls;
	bool strictly;
	bool follows_settings;
	bool keeps_null;  /* a NULL column gives NULL */
	bool strays_null; /* other values may give NULL too, anywhere in the order */
	bool searches;	  /* finding where a result ends takes dozens of calls */

	/* If not NULL, the rows that pass this lie together, but are in no order among themselves. */
	Expr *doubtful;

	struct CallChain *chain; /* private */
} Ordering;

/*
 * Asks the rules of the calls around a column of range table entry "relid".
 * Returns NULL, and sets *why_not, unless each claims an order.
 */
extern Ordering *ordering_of(Expr *expression, Index relid, Verdict *why_not);

/* Is the expression sure to have a value whenever its columns do? */
extern bool gives_no_null(Expr *expression);

/*
 * Going up or down from a value of the column, which has this result: the cut
 * up to which no other result comes.  It lies beyond the value.
 */
extern PreimageCut ordering_end_of_bucket(const Ordering *ordering, Datum value, Datum result,
										  bool upwards);

/* A test on the column for the rows with this result and maybe more, or NULL. */
extern Expr *ordering_bucket_test(const Ordering *ordering, Datum result);

#endif /* CASEOPT_ORDERING_H */
