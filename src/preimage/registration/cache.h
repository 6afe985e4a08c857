/*
 * cache.h
 *		This connection's copy of the registrations that are in force.
 */
#ifndef CASEOPT_REGISTRATION_CACHE_H
#define CASEOPT_REGISTRATION_CACHE_H

#include "nodes/pg_list.h"

typedef struct Registration
{
	Oid function;
	Oid support;  /* InvalidOid for a monotonic function */
	int argument; /* of a monotonic function, from 1 */
} Registration;

/* A new list of the OIDs of the functions that may have a registration.  It is mostly empty. */
extern List *registration_candidates(void);

/* Returns false if the function has none, or if it has lapsed. */
extern bool registration_find(Oid function, Registration *registration);

#endif /* CASEOPT_REGISTRATION_CACHE_H */
