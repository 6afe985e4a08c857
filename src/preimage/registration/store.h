/*
 * store.h
 *		The table caseopt.registration.
 */
#ifndef CASEOPT_STORE_H
#define CASEOPT_STORE_H

#include "storage/itemptr.h"

#include "preimage/registration/identity.h"

typedef struct StoredRule
{
	FunctionName function;
	FunctionName support; /* both NULL for a monotonic function */
	int argument;		  /* of a monotonic function, from 1 */
	bytea *digest;
	bool by_extension; /* made by an extension's script, which a restore runs again */
	ItemPointerData tid;
} StoredRule;

/*
 * Reads every row, lapsed or not, whatever the current user's privileges.
 * Returns false, and no rows, rather than wait for a lock: a pending DROP
 * EXTENSION must not hold up the planning of every query.
 */
extern bool store_try_read(List **rules);

/* Keeps other writers out until the transaction ends, and then reads. */
extern List *store_read_for_update(void);

/* After store_read_for_update().  Each has all connections look at the table again. */
extern void store_insert(const StoredRule *rule);
extern void store_delete(StoredRule *rule);

#endif /* CASEOPT_STORE_H */
