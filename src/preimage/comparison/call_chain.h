/*
 * call_chain.h
 *		A comparison taken apart: what the files behind comparison.h share.
 */
#ifndef CASEOPT_CALL_CHAIN_H
#define CASEOPT_CALL_CHAIN_H

#include "access/stratnum.h"

#include "preimage/comparison/comparison.h"
#include "preimage/rule.h"
#include "preimage/set.h"

/* Past this many values, an IN list gives only their hull. */
#define MAX_LISTED_VALUES 2500

/* Past this many ranges that are more than one value, the narrowest gaps are filled. */
#define MAX_INTERVALS 256

/* Each level walks all that is below it, so a limit keeps the work linear. */
#define MAX_NESTED_CALLS 32

/* One call on the way from the operator down to the column. */
typedef struct Link
{
	PreimageRule rule; /* its flags include those of this call */
	List *args;		   /* NIL for the cast that a cross-type operator implies */
	int argument;
	Oid collation;
	const ValueOrder *input;
	const ValueOrder *output;
} Link;

typedef enum ComparisonForm
{
	FORM_SCALAR,
	FORM_ANY,
	FORM_ALL,
	FORM_PATTERN,  /* LIKE, ILIKE or ^@; the strategy is equality */
	FORM_NULL_SAFE /* IS [NOT] DISTINCT FROM */
} ComparisonForm;

typedef struct CallChain
{
	ComparisonForm form;
	StrategyNumber strategy; /* as if the operand were on the left */
	bool negated;			 /* <> or IS DISTINCT FROM; the strategy is then equality */
	Oid matcher;			 /* the function of a pattern's operator */
	Oid collation;			 /* the operator's */
	Expr *comparand;
	const ValueOrder *comparand_order; /* of its elements, under ANY and ALL */
	const ValueOrder *order;		   /* the wider side's, in which the two are compared */
	const ValueOrder *column_order;
	List *calls; /* Links, outermost first */
	int flags;	 /* of all the calls together */
} CallChain;

/* parse.c: does the expression use a column of this range table entry? */
extern bool uses_relation(Node *node, Index relid);

/* parse_sum.c: makes one link of a sum of several fields of one time, if it is monotonic. */
extern bool parse_sum(Expr *call, Index relid, Link *link);

/* pattern.c: the strings that can match a pattern.  May clear *exact. */
extern IntervalSet *pattern_set(const CallChain *chain, Datum pattern, bool *exact);

/* Is the comparand a constant pattern that fixes no first character? */
extern bool pattern_starts_freely(const CallChain *chain);

/* Or one that asks for more than its fixed start? */
extern bool pattern_goes_on(const CallChain *chain);

/* comparand.c: the operand's values that pass the comparison.  May clear *exact. */
extern IntervalSet *comparand_set(const CallChain *chain, bool *exact);

/*
 * ask.c: the values of the column that the calls send into a set, right at
 * least within "known" if that is not NULL.  May clear *exact.  Returns NULL,
 * and sets *declined, if a rule has no answer.
 */
extern IntervalSet *ask_rules(const List *calls, IntervalSet *outputs, const IntervalSet *known,
							  bool *exact, Oid *declined);

/* ask.c: what the rule of one call claims.  *keeps_null says whether NULL gives NULL. */
extern PreimageOrder ask_order(const Link *link, OrderNotes *notes, bool *keeps_null);

/* conjunction.c: a set that holds every value which passes them all, or NULL if none is found. */
extern const IntervalSet *conjunction_set(List *comparisons);

/* column_test.c: the test that the column is in the set, or NULL if it cannot be written. */
extern Expr *column_test(Var *var, const IntervalSet *set);

#endif /* CASEOPT_CALL_CHAIN_H */
