/*
 * cache.c
 *		This connection's copy of the registrations that are in force.
 *
 * The table is read again after any change to pg_proc, which is also how a
 * change to the table is announced.  That finds only the functions that have
 * a registered name.  Whether a row really is for one of them is settled when
 * a query first calls it, so that no other query waits or fails on its account.
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "common/extension.h"
#include "preimage/registration/cache.h"
#include "preimage/registration/store.h"

typedef struct Standing
{
	Registration registration;
	bool in_force;
} Standing;

static MemoryContext cache_context = NULL;
static List *stored_rules = NIL;
static List *candidates = NIL;
static List *standings = NIL;

/* The cache is current while these are equal, even if an invalidation arrives during a load. */
static uint64 invalidations_seen = 1;
static uint64 invalidations_loaded = 0;

/*
 * The pg_proc hash values of the functions that plans may rest on.  A plan
 * does not depend on a support function by itself, nor on a function whose
 * call a range has replaced.
 */
static List *hashes_in_use = NIL;

static void
forget_registrations(Datum arg, int cacheid, uint32 hashvalue)
{
	invalidations_seen++;
	if (cacheid == PROCOID && list_member_int(hashes_in_use, (int) hashvalue))
	{
		hashes_in_use = list_delete_int(hashes_in_use, (int) hashvalue);
		extension_invalidate_plans();
	}
}

static void
watch_function(Oid function)
{
	uint32 hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(function));
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	hashes_in_use = list_append_unique_int(hashes_in_use, (int) hash);
	MemoryContextSwitchTo(caller);
}

static void
load_registrations(void)
{
	uint64 invalidations = invalidations_seen;
	bool was_read;
	MemoryContext caller;
	ListCell *lc;

	if (invalidations_loaded == invalidations)
		return;

	if (cache_context == NULL)
	{
		cache_context =
			AllocSetContextCreate(TopMemoryContext, "caseopt registrations", ALLOCSET_SMALL_SIZES);
		CacheRegisterSyscacheCallback(PROCOID, forget_registrations, (Datum) 0);
		CacheRegisterSyscacheCallback(NAMESPACEOID, forget_registrations, (Datum) 0);
	}
	stored_rules = candidates = standings = NIL;
	MemoryContextReset(cache_context);

	caller = MemoryContextSwitchTo(cache_context);
	was_read = store_try_read(&stored_rules);
	foreach(lc, stored_rules)
		candidates = list_concat_unique_oid(
			candidates, identity_namesakes(((StoredRule *) lfirst(lc))->function.name));
	MemoryContextSwitchTo(caller);
	if (was_read)
		invalidations_loaded = invalidations;
}

static bool
still_holds(const StoredRule *rule, Registration *registration)
{
	registration->argument = rule->argument;
	registration->support = InvalidOid;
	if (rule->support.name != NULL)
	{
		registration->support = identity_resolve(rule->support);
		if (!OidIsValid(registration->support))
			return false;
	}
	return datumIsEqual(
		PointerGetDatum(rule->digest),
		PointerGetDatum(identity_digest(registration->function, registration->support)), false, -1);
}

/* A restore can bring a user's row beside the one that an extension's script makes.  It wins. */
static Standing
judge(Oid function)
{
	char *signature = identity_name(function).signature;
	Standing standing = {.registration.function = function};
	ListCell *lc;

	foreach(lc, stored_rules)
	{
		const StoredRule *rule = lfirst(lc);
		Registration registration = {.function = function};

		if (strcmp(rule->function.signature, signature) == 0 &&
			!(standing.in_force && rule->by_extension) && still_holds(rule, &registration))
			standing = (Standing){registration, true};
	}
	return standing;
}

static const Standing *
standing_of(Oid function)
{
	Standing *standing;
	MemoryContext caller;
	ListCell *lc;

	foreach(lc, standings)
		if (((Standing *) lfirst(lc))->registration.function == function)
			return lfirst(lc);

	standing = MemoryContextAlloc(cache_context, sizeof(Standing));
	*standing = judge(function);
	if (standing->in_force)
	{
		watch_function(function);
		if (OidIsValid(standing->registration.support))
			watch_function(standing->registration.support);
	}

	caller = MemoryContextSwitchTo(cache_context);
	standings = lappend(standings, standing);
	MemoryContextSwitchTo(caller);
	return standing;
}

List *
registration_candidates(void)
{
	load_registrations();
	return list_copy(candidates);
}

bool
registration_find(Oid function, Registration *registration)
{
	const Standing *standing;

	load_registrations();
	if (!list_member_oid(candidates, function))
		return false;

	standing = standing_of(function);
	*registration = standing->registration;
	return standing->in_force;
}
