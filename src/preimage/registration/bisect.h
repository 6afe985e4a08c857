/*
 * bisect.h
 *		The rule for any function that is declared monotonic.
 */
#ifndef CASEOPT_BISECT_H
#define CASEOPT_BISECT_H

#include "fmgr.h"

/* Can the values of this type be searched? */
extern bool bisect_supports_type(Oid type);

/* A rule as preimage.h describes, except that it starts subtransactions. */
extern Datum bisect_preimage(PG_FUNCTION_ARGS);

#endif /* CASEOPT_BISECT_H */
