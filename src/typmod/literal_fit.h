/*
 * literal_fit.h
 *		Whether a literal already has a typmod's form.
 */
#ifndef CASEOPT_TYPMOD_LITERAL_FIT_H
#define CASEOPT_TYPMOD_LITERAL_FIT_H

#include "nodes/pg_list.h"

/* From worst to best. */
typedef enum Fit
{
	FIT_NONE,
	FIT_PADDED, /* the cast gives an equal value, such as 0.00 for 0 */
	FIT_EXACT	/* the cast changes no byte */
} Fit;

/* A constant, possibly cast or in an ARRAY[]. */
extern bool is_literal(Node *expr);

/* The worst fit among literals of one type.  A cast that fails is FIT_NONE, not an error. */
extern Fit literals_fit(List *literals, int32 typmod);

#endif /* CASEOPT_TYPMOD_LITERAL_FIT_H */
