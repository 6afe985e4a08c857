/*
 * builtin.c
 *		The built-in rules of all families, by function.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "preimage/rules/rules.h"

static const PreimageRule *const families[] = {
	age_rules,		arithmetic_rules,	date_trunc_rules,	   duration_rules,
	extract_rules,	letter_case_rules,	number_cast_rules,	   prefix_rules,
	rounding_rules, text_cast_rules,	time_arithmetic_rules, time_cast_rules,
	to_char_rules,	width_bucket_rules,
};

static int
compare_rules(const void *a, const void *b)
{
	Oid left = ((const PreimageRule *) a)->function;
	Oid right = ((const PreimageRule *) b)->function;

	return (left > right) - (left < right);
}

const PreimageRule *
builtin_rules(int *count)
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

const PreimageRule *
builtin_rule(Oid function)
{
	PreimageRule key = {.function = function};
	int count;
	const PreimageRule *rules = builtin_rules(&count);

	return bsearch(&key, rules, count, sizeof(PreimageRule), compare_rules);
}

bool
family_has(const PreimageRule *family, Oid function)
{
	while (family->support != NULL && family->function != function)
		family++;
	return family->support != NULL;
}
