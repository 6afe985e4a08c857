/*
 * field.h
 *		What CaseAgg has computed for the rows of a batch: keys, filters and arguments.
 */
#ifndef CASEOPT_CASE_FIELD_H
#define CASEOPT_CASE_FIELD_H

#include "miscadmin.h"
#include "utils/memutils.h"

#include "case/vector/step.h"

/* An expression's values.  One in FORM_MASK has none, and is NULL wherever it is not true. */
typedef struct Field
{
	Form form;
	int16 typlen;
	bool typbyval;
	const struct Field *filter; /* of an argument, which has no value where that is NULL */

	/* Complete for the rows that are being aggregated. */
	const int64 *values;
	Mask nulls;
} Field;

/*
 * Grouping and accumulating run in a memory context that is theirs to reset.
 * They call this after a function that may have detoasted a large value.
 */
static inline void
discard_garbage(void)
{
	CHECK_FOR_INTERRUPTS();
	if (CurrentMemoryContext->mem_allocated > ALLOCSET_DEFAULT_INITSIZE)
		MemoryContextReset(CurrentMemoryContext);
}

#endif /* CASEOPT_CASE_FIELD_H */
