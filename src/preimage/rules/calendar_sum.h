/*
 * calendar_sum.h
 *		A sum of multiples of the fields of one date or timestamp.
 */
#ifndef CASEOPT_CALENDAR_SUM_H
#define CASEOPT_CALENDAR_SUM_H

#include "preimage/rule.h"

#define MAX_SUM_TERMS 16

/* Up to this, whole numbers pass unchanged through a float8, and from there to a numeric. */
#define MAX_SUM_MAGNITUDE 1e15

typedef struct SumTerm
{
	int field;	   /* a DTK_ code, or SUM_ADDEND */
	double weight; /* a whole number other than zero */
} SumTerm;

/* The term is a value that does not come from the column. */
#define SUM_ADDEND (-1)

typedef struct CalendarSum
{
	double overflow; /* some partial result fails past this magnitude */
	int nterms;
	SumTerm terms[MAX_SUM_TERMS];
} CalendarSum;

/* Reads a factor or an addend.  Returns false unless it is a whole number of moderate size. */
extern bool calendar_sum_number(Oid type, Datum number, double *value);

/*
 * Turns the sum into a call that has a rule, and returns its arguments: the
 * time, the sum as a constant, and the addends in the order of their terms.
 * Returns NIL unless the sum is monotonic.
 */
extern List *calendar_sum_call(const CalendarSum *sum, Expr *time, List *addends,
							   PreimageRule *rule);

#endif /* CASEOPT_CALENDAR_SUM_H */
