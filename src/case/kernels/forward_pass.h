/*
 * forward_pass.h
 *		The step that evaluates a CASE.
 */
#ifndef CASEOPT_FORWARD_PASS_H
#define CASEOPT_FORWARD_PASS_H

#include "case/vector/step.h"

/* One WHEN, or a run of them that a lookup decides at once. */
typedef struct Branch
{
	int narms;
	Step *condition;  /* in FORM_MASK: does one of the arms take the row? */
	Step *arm_number; /* of a run: which one?  NULL for a single WHEN. */
	Step *result;
} Branch;

typedef struct Conditional
{
	Step *operand; /* of a simple CASE, or NULL */
	List *branches;
	Step *otherwise;

	/* These are set by step_conditional(). */
	int narms; /* without the ELSE */
	int narms_looked_up;

	/* If the program counts arms: the arm of each row in "claimed", for this batch. */
	int32 *arm_of_row;
	Mask claimed;
	uint64 early_exits;
} Conditional;

/* The step's state is the Conditional of the first equal expression. */
extern Step *step_conditional(Program *program, Conditional *conditional, Form form, Expr *origin);

/* For each row, the result whose number is in "arm_number".  They all have one form. */
extern Step *step_choose(Step *arm_number, List *results);

/* The same for results that are all constant.  The step keeps the arrays. */
extern Step *step_choose_constant(Step *arm_number, Form form, const int64 *values,
								  const bool *nulls, Node *origin);

#endif /* CASEOPT_FORWARD_PASS_H */
