/*
 * probe.h
 *		The rule for any function that is declared monotonic.
 */
#ifndef CASEOPT_PROBE_H
#define CASEOPT_PROBE_H

#include "fmgr.h"

/* Can the values of this type be searched? */
extern bool probe_supports_type(Oid type);

/* A rule as preimage.h describes, except that it starts subtransactions. */
extern Datum probe_preimage(PG_FUNCTION_ARGS);

#endif /* CASEOPT_PROBE_H */
