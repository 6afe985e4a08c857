/*
 * query_ids.c
 *		Query ids, and the setting that lists those to leave alone.
 */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/plancache.h"
#include "utils/varlena.h"

#include "common/compat.h"
#include "common/extension.h"
#include "common/query_ids.h"

const SkipList *skip_list = NULL;

static char *skip_queries = NULL;

void
query_ids_enable(void)
{
	bool had_ids = IsQueryIdEnabled();

	EnableQueryId();

	/* What is prepared already has no id, and only parsing it again gives it one. */
	if (!had_ids && IsQueryIdEnabled())
		ResetPlanCache();
}

static int
compare_ids(const void *a, const void *b)
{
	uint64 left = *(const uint64 *) a;
	uint64 right = *(const uint64 *) b;

	return (left > right) - (left < right);
}

bool
skip_list_contains(uint64 query_id)
{
	return bsearch(&query_id, skip_list->ids, skip_list->count, sizeof(uint64), compare_ids);
}

/* Zero is what every statement without an id has. */
static bool
parse_id(const char *word, uint64 *id)
{
	char *end;

	errno = 0;
	*id = (uint64) strtoll(word, &end, 10);
	if (errno == 0 && *end == '\0' && *id != 0)
		return true;
	GUC_check_errdetail("\"%s\" is not a query id.", word);
	return false;
}

static bool
check_skip_queries(char **newval, void **extra, GucSource source)
{
	List *words;
	SkipList *list;
	size_t size;
	ListCell *lc;

	GUC_check_errhint("List values of queryid from caseopt.statements, separated by commas.");
	if (!SplitGUCList(pstrdup(*newval), ',', &words))
		return false;
	if (words == NIL)
		return true;

	size = sizeof(SkipList) + list_length(words) * sizeof(uint64);
	list = palloc0(size);
	foreach(lc, words)
		if (!parse_id(lfirst(lc), &list->ids[list->count++]))
			return false;
	qsort(list->ids, list->count, sizeof(uint64), compare_ids);

	*extra = guc_allocate_extra(size);
	if (*extra == NULL)
		return false;
	memcpy(*extra, list, size);
	return true;
}

static void
assign_skip_queries(const char *newval, void *extra)
{
	skip_list = extra;
	if (skip_list != NULL)
		query_ids_enable();
	extension_invalidate_plans();
}

void
skip_queries_define(void)
{
	DefineCustomStringVariable("caseopt.skip_queries",
							   "Lists the query ids of statements that caseopt leaves alone.", NULL,
							   &skip_queries, "", PGC_USERSET, GUC_LIST_INPUT | GUC_EXPLAIN,
							   check_skip_queries, assign_skip_queries, NULL);
}
