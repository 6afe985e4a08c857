/*
 * memo.h
 *		Remembering a step's results for the inputs that recur during a scan.
 */
#ifndef CASEOPT_MEMO_H
#define CASEOPT_MEMO_H

#include "case/vector/step.h"

/* A computation whose result depends on one input alone, for as long as a scan lasts. */
typedef struct Memoized
{
	void (*compute)(Step *step, size_t row); /* does for one row what a kernel does */
	int input;								 /* the step's argument */
	bool input_is_varlena;					 /* or else it is passed by value */
	bool result_is_varlena;					 /* likewise */
} Memoized;

/* The body of a kernel.  It takes the step's scan_state for itself. */
extern void memo_run(Step *step, const Mask *rows, const Memoized *memoized);

#endif /* CASEOPT_MEMO_H */
