/*
 * registry.c
 *		Which rule answers for which SQL function.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "preimage/registry.h"
#include "preimage/rules/rules.h"
#include "registration/rule.h"

static const PreimageRule *const families[] = {
	arithmetic_rules,  date_trunc_rules, duration_rules,	 extract_rules,
	number_cast_rules, prefix_rules,	 rounding_rules,	 time_arithmetic_rules,
	time_cast_rules,   to_char_rules,	 width_bucket_rules,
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

		for (size_t i = 0; i < lengthof(families); i++)
			for (const PreimageRule *rule = families[i]; rule->support != NULL; rule++)
				needed++;
		sorted = MemoryContextAlloc(TopMemoryContext, needed * sizeof(PreimageRule));
		for (size_t i = 0; i < lengthof(families); i++)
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

	if (found != NULL)
		*rule = *found;
	else if (registered_rule(function, rule))
		rule->flags |= RULE_REGISTERED | RULE_GIVES_NULL;
	else
		return false;
	return true;
}
