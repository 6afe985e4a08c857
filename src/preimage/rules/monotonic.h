/*
 * monotonic.h
 *		The preimage of a monotonic function of a discrete type.
 */
#ifndef CASEOPT_MONOTONIC_H
#define CASEOPT_MONOTONIC_H

#include "preimage/order.h"

typedef struct Monotonic Monotonic;

struct Monotonic
{
	/*
	 * Computes the function, without raising.  Where the real one fails, it
	 * returns the nearest output that keeps the order, and may set *fails so
	 * that the query's test stays and reports the error.
	 */
	Datum (*call)(const Monotonic *self, Datum input, bool *fails);

	/* Optional: roughly the input for an output.  It affects only speed. */
	double (*inverse)(const Monotonic *self, double output);

	bool falls;
	const void *arg;

	/* Filled in by monotonic_preimage(). */
	PreimageRequest *request;
	const ValueOrder *input;
	const ValueOrder *output;
};

/* Answers the request by searching the input type, which must be discrete. */
extern PreimageAnswer monotonic_preimage(PreimageRequest *request, Monotonic function);

/* For call(): a whole number as the discrete output type, held within its finite values. */
extern Datum monotonic_clamp(const Monotonic *self, int64 result, bool *fails);

#endif /* CASEOPT_MONOTONIC_H */
