/*
 * steps.h
 *		A comparison taken apart: what the files behind comparison.h share.
 */
#ifndef CASEOPT_STEPS_H
#define CASEOPT_STEPS_H

#include "access/stratnum.h"

#include "preimage/comparison.h"
#include "preimage/registry.h"
#include "preimage/set.h"

/* Past this many values, an IN list gives only their hull. */
#define MAX_LISTED_VALUES 100

/* Past this many intervals, so does a rule's answer. */
#define MAX_INTERVALS 256

/* One call on the way from the operator down to the column. */
typedef struct Step
{
	PreimageRule rule; /* its flags include those of this call */
	List *args;		   /* NIL for the cast that a cross-type operator implies */
	int argument;
	Oid collation;
	const ValueOrder *input;
	const ValueOrder *output;
} Step;

typedef enum ComparisonForm
{
	FORM_SCALAR,
	FORM_ANY,
	FORM_ALL,
	FORM_NULL_SAFE /* IS [NOT] DISTINCT FROM */
} ComparisonForm;

typedef struct ComparisonSteps
{
	ComparisonForm form;
	StrategyNumber strategy; /* as if the operand were on the left */
	bool negated;			 /* <> or IS DISTINCT FROM; the strategy is then equality */
	Expr *comparand;
	const ValueOrder *comparand_order; /* of its elements, under ANY and ALL */
	const ValueOrder *order;		   /* the wider side's, in which the two are compared */
	const ValueOrder *column_order;
	List *calls; /* Steps, outermost first */
	int flags;	 /* of all the calls together */
} ComparisonSteps;

/* comparand.c: the operand's values that pass the comparison.  May clear *exact. */
extern IntervalSet *comparand_set(const ComparisonSteps *steps, bool *exact);

/*
 * ask.c: the values of the column that the calls send into a set, right at
 * least within "known" if that is not NULL.  May clear *exact.  Returns NULL,
 * and sets *declined, if a rule has no answer.
 */
extern IntervalSet *ask_rules(const List *calls, IntervalSet *outputs, const IntervalSet *known,
							  bool *exact, Oid *declined);

/* conjunction.c: a set that holds every value which passes them all, or NULL if none is found. */
extern const IntervalSet *conjunction_set(List *comparisons);

/* column_test.c: the test that the column is in the set, or NULL if it cannot be written. */
extern Expr *column_test(Var *var, const IntervalSet *set);

#endif /* CASEOPT_STEPS_H */
