/*
 * opaque.h
 *		The type caseopt.opaque, in which a plan carries data to caseopt's functions.
 */
#ifndef CASEOPT_OPAQUE_H
#define CASEOPT_OPAQUE_H

#include "nodes/primnodes.h"

/*
 * Copies the data, which must hold no pointers: plans are copied, and sent to
 * parallel workers.  EXPLAIN shows the caption in its place.
 */
extern Const *opaque_make(const char *caption, const void *data, Size size);

/* Points into the value, at an address that is aligned for any type. */
extern const void *opaque_data(Datum value);

#endif /* CASEOPT_OPAQUE_H */
