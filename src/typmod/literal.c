/*
 * literal.c
 *		Whether a literal already has a typmod's form.
 *
 * The test is to run the type's own cast and compare, which works for any
 * type.  Casts can raise, so in general that takes a subtransaction.  The
 * literals of everyday queries are cast directly, where that cannot fail.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "guarded.h"
#include "typmod/cast.h"
#include "typmod/literal.h"

typedef struct Trial
{
	List *literals;
	int32 typmod;
	Fit fit;
} Trial;

static bool
are_literals(List *exprs)
{
	ListCell *lc;

	foreach(lc, exprs)
	{
		if (!is_literal(lfirst(lc)))
			return false;
	}
	return true;
}

bool
is_literal(Node *expr)
{
	check_stack_depth();

	switch (nodeTag(expr))
	{
		case T_Const:
			return true;
		case T_RelabelType:
			return is_literal((Node *) ((RelabelType *) expr)->arg);
		case T_ArrayCoerceExpr:
			return is_literal((Node *) ((ArrayCoerceExpr *) expr)->arg);
		case T_ArrayExpr:
			return are_literals(((ArrayExpr *) expr)->elements);
		case T_FuncExpr:
			return is_cast_call((FuncExpr *) expr) && are_literals(((FuncExpr *) expr)->args);
		default:
			return false;
	}
}

/* For other types, equal values can differ in ways that are not padding. */
static bool
type_pads(Oid type)
{
	return type == NUMERICOID || type == NUMERICARRAYOID || type == BPCHAROID ||
		   type == BPCHARARRAYOID;
}

static Fit
compare_with_cast(const Const *value, Datum cast)
{
	TypeCacheEntry *type;

	if (datum_image_eq(value->constvalue, cast, value->constbyval, value->constlen))
		return FIT_EXACT;
	if (!type_pads(value->consttype))
		return FIT_NONE;

	type = lookup_type_cache(value->consttype, TYPECACHE_EQ_OPR_FINFO);
	return DatumGetBool(
			   FunctionCall2Coll(&type->eq_opr_finfo, C_COLLATION_OID, value->constvalue, cast))
			   ? FIT_PADDED
			   : FIT_NONE;
}

/* The literal's value, if it is a constant or an integer that the parser converts to numeric. */
static Const *
plain_value(Node *literal)
{
	if (IsA(literal, FuncExpr) && ((FuncExpr *) literal)->funcid == F_NUMERIC_INT4)
	{
		Const *integer = linitial(((FuncExpr *) literal)->args);

		if (IsA(integer, Const) && !integer->constisnull)
			return makeConst(NUMERICOID, -1, InvalidOid, -1,
							 DirectFunctionCall1(int4_numeric, integer->constvalue), false, false);
	}
	return IsA(literal, Const) && !((Const *) literal)->constisnull ? (Const *) literal : NULL;
}

/* Whether the number has a digit to spare before the point, which rounding may need. */
static bool
numeric_has_room(Datum value, int32 typmod)
{
	int precision = (typmod - VARHDRSZ) >> 16;
	int scale = (((typmod - VARHDRSZ) & 0x7FF) ^ 0x400) - 0x400; /* 11 bits, signed */
	char *digits = DatumGetCString(DirectFunctionCall1(numeric_out, value));

	return !numeric_is_inf(DatumGetNumeric(value)) &&
		   (int) strcspn(digits, ".") < precision - scale;
}

/* The cast function, if its explicit form cannot raise on this value. */
static PGFunction
safe_cast(const Const *value, int32 typmod)
{
	switch (value->consttype)
	{
		case NUMERICOID:
			return numeric_has_room(value->constvalue, typmod) ? numeric : NULL;
		case VARCHAROID:
			return varchar;
		case BPCHAROID:
			return bpchar;
		default:
			return NULL;
	}
}

static Fit
evaluate_fit(Node *literal, int32 typmod)
{
	Const *value = (Const *) eval_const_expressions(NULL, literal);
	Const *cast;

	if (!IsA(value, Const))
		return FIT_NONE;
	if (value->constisnull)
		return FIT_EXACT;

	/* The cast gets a copy, because PostGIS's writes the SRID into its argument. */
	cast = (Const *) eval_const_expressions(
		NULL, cast_expression((Node *) copyObject(value), value->consttype, typmod));
	if (!IsA(cast, Const) || cast->constisnull)
		return FIT_NONE;
	return compare_with_cast(value, cast->constvalue);
}

static void
run_trial(void *arg)
{
	Trial *trial = arg;
	ListCell *lc;

	foreach(lc, trial->literals)
	{
		Fit fit = evaluate_fit(lfirst(lc), trial->typmod);

		trial->fit = Min(trial->fit, fit);
	}
}

Fit
literals_fit(List *literals, int32 typmod)
{
	Trial trial = {NIL, typmod, FIT_EXACT};
	ListCell *lc;

	foreach(lc, literals)
	{
		Const *value = plain_value(lfirst(lc));
		PGFunction cast = value != NULL ? safe_cast(value, typmod) : NULL;
		Fit fit;

		if (cast == NULL)
		{
			trial.literals = lappend(trial.literals, lfirst(lc));
			continue;
		}

		fit = compare_with_cast(value,
								DirectFunctionCall3(cast, value->constvalue, Int32GetDatum(typmod),
													BoolGetDatum(true)));
		if (fit == FIT_NONE)
			return FIT_NONE;
		trial.fit = Min(trial.fit, fit);
	}

	if (trial.literals != NIL && guarded_call(run_trial, &trial) != GUARDED_RETURNED)
		return FIT_NONE;
	return trial.fit;
}
