/*
 * opaque.h
 *		The type caseopt.opaque, in which a plan carries data to caseopt's functions.
 */
#ifndef CASEOPT_OPAQUE_H
#define CASEOPT_OPAQUE_H

#include "nodes/primnodes.h"

/* The data must hold no pointers: plans are copied, and sent to parallel workers. */
extern Const *opaque_make(const char *label, const void *data, Size size);

/* Points into the value, at an address that is aligned for any type. */
extern const void *opaque_data(Datum value);

#endif /* CASEOPT_OPAQUE_H */
