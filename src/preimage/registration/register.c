/*
 * register.c
 *		The SQL functions that add and remove registrations.
 *
 * A wrong rule makes other people's queries lose rows.  Whether a rule is
 * right cannot be checked, so these check who vouches for it: a superuser for
 * C code, and the owner, who decides its results anyway, for a function.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "common/compat.h"
#include "preimage/order.h"
#include "preimage/registration/bisect.h"
#include "preimage/registration/store.h"
#include "preimage/rules/rules.h"

PG_FUNCTION_INFO_V1(caseopt_register_preimage);
PG_FUNCTION_INFO_V1(caseopt_register_monotonic);
PG_FUNCTION_INFO_V1(caseopt_unregister);

/* The functions are not strict, or a NULL from to_regprocedure() would pass for success. */
static void
begin_command(FunctionCallInfo fcinfo, const char *command)
{
	PreventCommandIfReadOnly(command);
	for (int i = 0; i < PG_NARGS(); i++)
		if (PG_ARGISNULL(i))
			ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
							errmsg("argument %d of %s must not be null", i + 1, command),
							errhint("Name a function with its argument types, as in %s.",
									"'fiscal_year(date)'")));
}

static Form_pg_proc
fetch_function(Oid function)
{
	HeapTuple tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));

	if (!HeapTupleIsValid(tuple))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FUNCTION),
						errmsg("function with OID %u does not exist", function),
						errhint("Name a function with its argument types, as in %s.",
								"'fiscal_year(date)'")));
	return (Form_pg_proc) GETSTRUCT(tuple);
}

static void
check_owner(const FormData_pg_proc *proc)
{
	if (!owns_function(proc->oid))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("must be owner of function %s", format_procedure(proc->oid)),
						errhint("A rule applies to everyone who calls the function, "
								"so ask its owner or a superuser.")));
}

static void
check_not_builtin(const FormData_pg_proc *proc)
{
	int count;
	const PreimageRule *rules = builtin_rules(&count);

	for (int i = 0; i < count; i++)
		if (rules[i].function == proc->oid)
			ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
							errmsg("function %s has a built-in rule", format_procedure(proc->oid)),
							errhint("Built-in rules cannot be replaced or removed. "
									"Setting caseopt.enable_preimage to off disables all rules.")));
}

static bool
is_pseudo_type(Oid type)
{
	return get_typtype(type) == TYPTYPE_PSEUDO;
}

/* The type of a polymorphic argument or result is known only in a query. */
static bool
may_be_ordered(Oid type)
{
	return IsPolymorphicType(type) || order_of_type(type) != NULL;
}

/* What holds for a rule of either kind. */
static void
check_function(const FormData_pg_proc *proc)
{
	check_not_builtin(proc);
	if (proc->prokind != PROKIND_FUNCTION || proc->proretset || proc->pronargs == 0)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("%s cannot have a rule", format_procedure(proc->oid)),
						errhint("A rule is for a plain function that takes an argument "
								"and returns one value.")));
	if (proc->provolatile == PROVOLATILE_VOLATILE)
		ereport(ERROR, (errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
						errmsg("function %s is volatile", format_procedure(proc->oid)),
						errhint("If its result depends on its arguments alone, "
								"declare it IMMUTABLE.")));
	if (!may_be_ordered(proc->prorettype))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("function %s returns type %s, which has no usable order",
							   format_procedure(proc->oid), format_type_be(proc->prorettype)),
						errhint("The type needs a default btree operator class, "
								"and only text and varchar may have a collation.")));
}

static void
check_ordered_argument(const FormData_pg_proc *proc)
{
	for (int i = 0; i < proc->pronargs; i++)
		if (may_be_ordered(proc->proargtypes.values[i]))
			return;
	ereport(ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("no argument of function %s has a usable order", format_procedure(proc->oid)),
			 errhint("The type needs a default btree operator class, "
					 "and only text and varchar may have a collation.")));
}

static void
check_support(const FormData_pg_proc *proc)
{
	if (proc->prolang != ClanguageId || proc->prokind != PROKIND_FUNCTION || proc->proretset ||
		proc->prorettype != INTERNALOID || proc->pronargs != 1 ||
		proc->proargtypes.values[0] != INTERNALOID)
		ereport(ERROR, (errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
						errmsg("%s is not a support function", format_procedure(proc->oid)),
						errhint("Declare it as f(internal) RETURNS internal LANGUAGE C. "
								"For a rule without C, use caseopt.register_monotonic().")));
}

static void
check_monotonic(const FormData_pg_proc *proc, int argument)
{
	bool pseudo = is_pseudo_type(proc->prorettype);

	if (proc->provolatile != PROVOLATILE_IMMUTABLE)
		ereport(ERROR, (errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
						errmsg("function %s is not immutable", format_procedure(proc->oid)),
						errhint("If its result depends on its arguments alone, "
								"declare it IMMUTABLE.")));
	if (argument < 1 || argument > proc->pronargs)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("function %s has no argument %d", format_procedure(proc->oid), argument),
				 errhint("Arguments count from 1.")));

	for (int i = 0; i < proc->pronargs; i++)
		pseudo |= is_pseudo_type(proc->proargtypes.values[i]);
	if (pseudo)
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("function %s takes or returns a pseudo-type", format_procedure(proc->oid)),
				 errhint("Register a function for the one type that you need.")));

	if (!bisect_supports_type(proc->proargtypes.values[argument - 1]))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("cannot search the values of type %s in order",
							   format_type_be(proc->proargtypes.values[argument - 1])),
						errhint("The argument must be an integer, a float, a numeric, a date or "
								"a timestamp. Other ordered types need "
								"caseopt.register_preimage().")));
}

/* Also clears away the rows of functions that are gone.  Returns whether this one had any. */
static bool
remove_rules(Oid function)
{
	bool found = false;
	ListCell *lc;

	foreach(lc, store_read_for_update())
	{
		StoredRule *rule = lfirst(lc);
		Oid subject = identity_resolve(rule->function);

		if (subject == function && rule->support.name != NULL && !superuser())
			ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
							errmsg("must be superuser to remove the support function of %s",
								   format_procedure(function)),
							errhint("Ask a superuser to call caseopt.unregister().")));
		if (subject == function || !OidIsValid(subject))
			store_delete(rule);
		found |= subject == function;
	}
	return found;
}

static void
replace_rule(Oid function, Oid support, int argument)
{
	StoredRule rule = {.function = identity_name(function),
					   .argument = argument,
					   .digest = identity_digest(function, support),
					   .by_extension = creating_extension};

	if (OidIsValid(support))
		rule.support = identity_name(support);
	remove_rules(function);
	store_insert(&rule);
}

/* register_preimage(function regprocedure, support regprocedure) */
Datum
caseopt_register_preimage(PG_FUNCTION_ARGS)
{
	Form_pg_proc proc;

	begin_command(fcinfo, "caseopt.register_preimage()");
	if (!superuser())
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("must be superuser to register a support function"),
						errhint("caseopt.register_monotonic() can be granted to other roles.")));

	proc = fetch_function(PG_GETARG_OID(0));
	check_function(proc);
	check_ordered_argument(proc);
	check_support(fetch_function(PG_GETARG_OID(1)));
	replace_rule(proc->oid, PG_GETARG_OID(1), 0);
	PG_RETURN_VOID();
}

/* register_monotonic(function regprocedure, argument integer) */
Datum
caseopt_register_monotonic(PG_FUNCTION_ARGS)
{
	Form_pg_proc proc;

	begin_command(fcinfo, "caseopt.register_monotonic()");
	proc = fetch_function(PG_GETARG_OID(0));
	check_owner(proc);
	check_function(proc);
	check_monotonic(proc, PG_GETARG_INT32(1));
	replace_rule(proc->oid, InvalidOid, PG_GETARG_INT32(1));
	PG_RETURN_VOID();
}

/* unregister(function regprocedure) */
Datum
caseopt_unregister(PG_FUNCTION_ARGS)
{
	Form_pg_proc proc;

	begin_command(fcinfo, "caseopt.unregister()");
	proc = fetch_function(PG_GETARG_OID(0));
	check_owner(proc);
	if (remove_rules(proc->oid))
		PG_RETURN_VOID();

	check_not_builtin(proc);
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("function %s is not registered", format_procedure(proc->oid)),
					errhint("The view caseopt.rules lists the functions that are.")));
}
