/*
 * identity.h
 *		Naming a function in a way that survives a dump and an upgrade.
 */
#ifndef CASEOPT_IDENTITY_H
#define CASEOPT_IDENTITY_H

#include "nodes/pg_list.h"

typedef struct FunctionName
{
	char *name;		 /* bare, to find it by */
	char *signature; /* with the schema and the argument types */
} FunctionName;

/* Palloc'd, and the same under any search_path.  The function must exist. */
extern FunctionName identity_name(Oid function);

/* The OIDs of all the functions that have this bare name. */
extern List *identity_namesakes(const char *name);

/* The function that has this name now, or InvalidOid.  Needs no privilege on its schema. */
extern Oid identity_resolve(FunctionName name);

/* A hash of what the function does, and of what its support function does if it has one. */
extern bytea *identity_digest(Oid function, Oid support);

#endif /* CASEOPT_IDENTITY_H */
