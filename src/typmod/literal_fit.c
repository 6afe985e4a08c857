/*
 * literal_fit.c
 *		Whether a literal already has a typmod's form.
 *
 * The test is to run the type's own cast and compare, which works for any
 * type.  Casts can raise, so in general that takes a subtransaction.  The
 * literals of everyday queries are measured instead.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "common/guarded.h"
#include "common/numeric_layout.h"
#include "typmod/cast.h"
#include "typmod/literal_fit.h"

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

pg_attribute_hot bool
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

static bool
numeric_plainly_fits(Datum value, int32 typmod, Fit *fit)
{
	int scale = numeric_scale_of(typmod);
	int whole_digits = 0;
	ShortNumeric number;

	if (!short_numeric_read(PointerGetDatum(PG_DETOAST_DATUM_PACKED(value)), &number) ||
		number.scale > scale)
		return false;

	if (number.ndigits > 0 && number.weight >= 0)
	{
		int first = short_numeric_word(&number, 1);

		whole_digits = NUMERIC_BASE_DECIMALS * number.weight + 1 + (first >= 10) + (first >= 100) +
					   (first >= 1000);
	}

	*fit = number.scale == scale ? FIT_EXACT : FIT_PADDED;
	return whole_digits <= numeric_precision_of(typmod) - scale;
}

static int
spare_characters(Datum value, int32 typmod)
{
	const text *string = DatumGetTextPP(value);

	return typmod - VARHDRSZ - pg_mbstrlen_with_len(VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
}

/* Returns false if only the cast can tell. */
static bool
measure_fit(Node *literal, int32 typmod, Fit *fit)
{
	const Const *value = plain_value(literal);
	int spare;

	switch (value != NULL ? value->consttype : InvalidOid)
	{
		case NUMERICOID:
			return numeric_plainly_fits(value->constvalue, typmod, fit);
		case VARCHAROID:
			*fit = spare_characters(value->constvalue, typmod) >= 0 ? FIT_EXACT : FIT_NONE;
			return true;
		case BPCHAROID:
			spare = spare_characters(value->constvalue, typmod);
			*fit = spare == 0 ? FIT_EXACT : FIT_PADDED;
			return spare >= 0;
		default:
			return false;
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

pg_attribute_hot Fit
literals_fit(List *literals, int32 typmod)
{
	Trial trial = {NIL, typmod, FIT_EXACT};
	ListCell *lc;

	foreach(lc, literals)
	{
		Fit fit;

		if (measure_fit(lfirst(lc), typmod, &fit))
			trial.fit = Min(trial.fit, fit);
		else
			trial.literals = lappend(trial.literals, lfirst(lc));
	}

	if (trial.literals != NIL && guarded_call(run_trial, &trial) != GUARDED_RETURNED)
		return FIT_NONE;
	return trial.fit;
}
