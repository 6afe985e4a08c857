/*
 * rule.c
 *		A registration as a rule, in the form that the built-in ones have.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "utils/lsyscache.h"

#include "preimage/preimage.h"
#include "registration/cache.h"
#include "registration/probe.h"
#include "registration/rule.h"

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

bool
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
		*rule = (PreimageRule){.support = probe_preimage,
							   .argument = registration.argument - 1,
							   .flags = RULE_PLAN_TIME_ONLY | RULE_RISES};

	rule->function = function;
	if (!func_strict(function))
		rule->flags |= RULE_NOT_STRICT;
	if (func_volatile(function) != PROVOLATILE_IMMUTABLE)
		rule->flags |= RULE_FOLLOWS_SETTINGS;
	return true;
}
