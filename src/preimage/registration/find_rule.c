/*
 * find_rule.c
 *		The rule for a function, whether it is built in or registered.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "utils/lsyscache.h"

#include "preimage/preimage.h"
#include "preimage/registration/bisect.h"
#include "preimage/registration/cache.h"
#include "preimage/registration/find_rule.h"
#include "preimage/rules/rules.h"

/* A scan can outlive the registration that it was planned with, so each question looks again. */
static Datum
ask_support_function(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Registration registration;

	if (!registration_find(request->function, &registration) || !OidIsValid(registration.support))
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	return OidFunctionCall1(registration.support, PointerGetDatum(request));
}

static bool
registered_rule(Oid function, PreimageRule *rule)
{
	Registration registration;

	if (!registration_find(function, &registration))
		return false;

	if (OidIsValid(registration.support))
		*rule = (PreimageRule){.support = ask_support_function,
							   .argument = RULE_ANY_ARGUMENT,
							   .flags = RULE_READS_KNOWN};
	else
		*rule = (PreimageRule){.support = bisect_preimage,
							   .argument = registration.argument - 1,
							   .flags = RULE_PLAN_TIME_ONLY | RULE_RISES};

	rule->function = function;
	rule->flags |= RULE_REGISTERED | RULE_GIVES_NULL;
	if (!func_strict(function))
		rule->flags |= RULE_NOT_STRICT;
	if (func_volatile(function) != PROVOLATILE_IMMUTABLE)
		rule->flags |= RULE_FOLLOWS_SETTINGS;
	return true;
}

bool
find_rule(Oid function, PreimageRule *rule)
{
	const PreimageRule *builtin = builtin_rule(function);

	if (builtin == NULL)
		return registered_rule(function, rule);
	*rule = *builtin;
	return true;
}
