/*
 * registry.c
 *		Which rule answers for which SQL function.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "preimage/registry.h"
#include "preimage/rules/rules.h"

static const PreimageRule *const families[] = {
	rounding_rules,
	date_trunc_rules,
	time_cast_rules,
	number_cast_rules,
};

static int
compare_rules(const void *a, const void *b)
{
	Oid left = ((const PreimageRule *) a)->function;
	Oid right = ((const PreimageRule *) b)->function;

	return (left > right) - (left < right);
}

const PreimageRule *
registry_builtin_rules(int *count)
{
	static PreimageRule *sorted = NULL;
	static int total = 0;

	if (sorted == NULL)
	{
		int needed = 0;

		for (int i = 0; i < lengthof(families); i++)
			for (const PreimageRule *rule = families[i]; rule->support != NULL; rule++)
				needed++;
		sorted = MemoryContextAlloc(TopMemoryContext, needed * sizeof(PreimageRule));
		for (int i = 0; i < lengthof(families); i++)
			for (const PreimageRule *rule = families[i]; rule->support != NULL; rule++)
				sorted[total++] = *rule;
		qsort(sorted, total, sizeof(PreimageRule), compare_rules);
	}
	*count = total;
	return sorted;
}

bool
registry_lookup(Oid function, PreimageRule *rule)
{
	PreimageRule key = {.function = function};
	int count;
	const PreimageRule *rules = registry_builtin_rules(&count);
	const PreimageRule *found = bsearch(&key, rules, count, sizeof(PreimageRule), compare_rules);

	if (found == NULL)
		return false;
	*rule = *found;
	return true;
}
