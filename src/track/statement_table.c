/*
 * statement_table.c
 *		The counters of each statement, in shared memory of a fixed size.
 *
 * Adding or removing an entry takes the table's lock exclusively.  Its counters
 * can be read or changed under the shared lock and the entry's own spinlock.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "storage/spin.h"
#include "utils/acl.h"
#include "utils/hsearch.h"

#include "common/compat.h"
#include "common/settings.h"
#include "inspect/login_settings.h"
#include "track/statement_table.h"

#define LOCK_TRANCHE "caseopt"

/* Evicting takes a sort, so it makes room for many entries at once. */
#define EVICTED_SHARE 0.1

/* At each eviction, earlier calls come to count this much, so that old favorites go in the end. */
#define USAGE_DECAY 0.99

PG_FUNCTION_INFO_V1(caseopt_reset);

typedef struct Entry
{
	StatementCounters counters; /* starts with the key */
	double usage;
	slock_t mutex;
} Entry;

static HTAB *entries = NULL;
static LWLock *table_lock = NULL;
static Entry **by_usage = NULL; /* room to sort in, under the exclusive lock */

static void (*prev_shmem_request)(void) = NULL;
static shmem_startup_hook_type prev_shmem_startup = NULL;

static Size
sort_space(void)
{
	return mul_size(caseopt_max_statements, sizeof(Entry *));
}

static void
request_memory(void)
{
	if (prev_shmem_request)
		prev_shmem_request();
	RequestAddinShmemSpace(
		add_size(hash_estimate_size(caseopt_max_statements, sizeof(Entry)), sort_space()));
	RequestNamedLWLockTranche(LOCK_TRANCHE, 1);
}

/* A query id is a hash already. */
static pg_attribute_hot uint32
hash_statement(const void *key, Size size)
{
	const StatementKey *statement = key;

	return (uint32) statement->query_id + statement->user + statement->database * 31;
}

static void
attach_memory(void)
{
	HASHCTL layout = {
		.keysize = sizeof(StatementKey), .entrysize = sizeof(Entry), .hash = hash_statement};
	bool found;

	if (prev_shmem_startup)
		prev_shmem_startup();

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	table_lock = &GetNamedLWLockTranche(LOCK_TRANCHE)->lock;
	by_usage = ShmemInitStruct("caseopt eviction", sort_space(), &found);
	entries = create_shared_hash("caseopt statements", caseopt_max_statements, &layout,
								 HASH_ELEM | HASH_FUNCTION | HASH_FIXED_SIZE);
	LWLockRelease(AddinShmemInitLock);
}

void
statement_table_init(void)
{
	if (caseopt_max_statements == 0)
		return;

	install_shmem_request_hook(request_memory, prev_shmem_request);
	prev_shmem_startup = shmem_startup_hook;
	shmem_startup_hook = attach_memory;
}

/* The command repeats the preload list, which not every role may read. */
static void
require_table(void)
{
	if (entries != NULL)
		return;

	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("caseopt is not in shared_preload_libraries, so it has no counters"),
					errdetail("The server must be restarted after the library is added."),
					has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_SETTINGS)
						? errhint("%s", shared_preload_command())
						: errhint("Ask a superuser to add caseopt to shared_preload_libraries.")));
}

static int
compare_usage(const void *a, const void *b)
{
	double left = (*(Entry *const *) a)->usage;
	double right = (*(Entry *const *) b)->usage;

	return (left > right) - (left < right);
}

static void
evict_least_used(void)
{
	HASH_SEQ_STATUS scan;
	Entry *entry;
	int count = 0;

	hash_seq_init(&scan, entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
	{
		entry->usage *= USAGE_DECAY;
		by_usage[count++] = entry;
	}

	qsort(by_usage, count, sizeof(Entry *), compare_usage);
	for (int i = 0; i < count * EVICTED_SHARE; i++)
		hash_search(entries, &by_usage[i]->counters.key, HASH_REMOVE, NULL);
}

/* Another backend may have entered it while this one waited for the exclusive lock. */
static Entry *
enter_statement(const StatementKey *key)
{
	Entry *entry = hash_search(entries, key, HASH_FIND, NULL);

	if (entry != NULL)
		return entry;
	if (hash_get_num_entries(entries) >= caseopt_max_statements)
		evict_least_used();

	entry = hash_search(entries, key, HASH_ENTER, NULL);
	*entry = (Entry){.counters.key = *key};
	SpinLockInit(&entry->mutex);
	return entry;
}

static inline void
add_call(CallTotals *totals, double time)
{
	totals->calls++;
	totals->time += time;
}

static void
count_need(StatementCounters *counters, const IndexNeed *need, double time)
{
	MissingIndex *missing = counters->missing;
	const MissingIndex *end = missing + counters->nmissing;

	while (missing < end && !needs_share_column(&missing->need, need))
		missing++;

	if (need->is_met)
	{
		if (missing < end)
			*missing = counters->missing[--counters->nmissing];
		return;
	}

	if (missing == end)
	{
		if (counters->nmissing == MAX_NEEDS)
			return;
		counters->missing[counters->nmissing++] = (MissingIndex){0};
	}
	missing->need = *need;
	add_call(&missing->at_stake, time);
}

pg_attribute_hot void
statement_table_add(const StatementKey *key, const PlanNote *note, double time)
{
	StatementCounters *counters;
	Entry *entry;

	LWLockAcquire(table_lock, LW_SHARED);
	entry = hash_search(entries, key, HASH_FIND, NULL);
	if (entry == NULL)
	{
		LWLockRelease(table_lock);
		LWLockAcquire(table_lock, LW_EXCLUSIVE);
		entry = enter_statement(key);
	}
	counters = &entry->counters;

	SpinLockAcquire(&entry->mutex);
	entry->usage++;
	add_call(note->is_stock ? &counters->stock : &counters->caseopt, time);
	for (size_t i = 0; i < lengthof(note->features.words); i++)
		counters->features.words[i] |= note->features.words[i];
	counters->reason = note->reason;
	counters->function = note->function;
	for (int i = 0; i < note->nneeds; i++)
		count_need(counters, &note->needs[i], time);
	SpinLockRelease(&entry->mutex);

	LWLockRelease(table_lock);
}

StatementCounters *
statement_table_copy(int *count)
{
	StatementCounters *copy;
	HASH_SEQ_STATUS scan;
	Entry *entry;

	require_table();
	LWLockAcquire(table_lock, LW_SHARED);
	copy = palloc(hash_get_num_entries(entries) * sizeof(StatementCounters));
	*count = 0;
	hash_seq_init(&scan, entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
	{
		SpinLockAcquire(&entry->mutex);
		copy[(*count)++] = entry->counters;
		SpinLockRelease(&entry->mutex);
	}
	LWLockRelease(table_lock);
	return copy;
}

Datum
caseopt_reset(PG_FUNCTION_ARGS)
{
	HASH_SEQ_STATUS scan;
	Entry *entry;

	require_table();
	LWLockAcquire(table_lock, LW_EXCLUSIVE);
	hash_seq_init(&scan, entries);
	while ((entry = hash_seq_search(&scan)) != NULL)
		hash_search(entries, &entry->counters.key, HASH_REMOVE, NULL);
	LWLockRelease(table_lock);
	PG_RETURN_VOID();
}
