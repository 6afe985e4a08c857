/*
 * lookup_calls.c
 *		The function calls through which the interpreter makes a lookup.
 *
 * Each call has a half that builds it while planning, and a half that runs.
 * What passes between them is a caseopt.opaque value, so it has offsets from
 * its own start where it would have pointers.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "nodes/makefuncs.h"
#include "utils/datum.h"

#include "case/lookup/lookup_calls.h"
#include "case/lookup/lookup_table.h"
#include "common/extension.h"
#include "common/opaque.h"

/* Followed by the equalities, the keys, and the values of those that are passed by reference. */
typedef struct PackedKeys
{
	LookupOperand operand;
	int nequalities;
	int count;
	Size equalities_offset;
	Size items_offset;
} PackedKeys;

/* Followed by the values, if they are passed by reference. */
typedef struct PackedResults
{
	int32 first_arm;
	bool typbyval;
	NullableDatum results[FLEXIBLE_ARRAY_MEMBER];
} PackedResults;

/*
 * The arm of the latest match.  The executor has no variable that a WHEN can
 * set and its THEN can read.  One for the whole backend is enough, since it
 * is dead before any result, and so any other lookup, is evaluated.
 */
static int32 matched_arm = LOOKUP_NO_ARM;

PG_FUNCTION_INFO_V1(caseopt_case_match);
PG_FUNCTION_INFO_V1(caseopt_case_before);
PG_FUNCTION_INFO_V1(caseopt_case_result);

/* Appends aligned data and sets *offset to its place.  Returns false if there is no room. */
static bool
pack(StringInfo buffer, const void *data, Size size, Size *offset)
{
	*offset = MAXALIGN(buffer->len);
	if (*offset + size > LOOKUP_MAX_BYTES)
		return false;

	appendStringInfoSpaces(buffer, (int) *offset - buffer->len);
	if (size > 0)
		appendBinaryStringInfo(buffer, data, (int) size);
	return true;
}

/* Appends what a Datum in the buffer points to, and leaves its offset in its place. */
static bool
pack_referent(StringInfo buffer, Size datum_offset, int typlen)
{
	Datum value = *(Datum *) (buffer->data + datum_offset);
	Size offset;

	if (!pack(buffer, DatumGetPointer(value), datumGetSize(value, false, typlen), &offset))
		return false;
	*(Datum *) (buffer->data + datum_offset) = UInt32GetDatum(offset);
	return true;
}

static Datum
unpack_datum(const void *packed, Datum value, bool typbyval)
{
	return typbyval ? value : PointerGetDatum((const char *) packed + DatumGetUInt32(value));
}

static Const *
finish_packing(StringInfo buffer, int count, const char *noun)
{
	Const *result = opaque_make(psprintf("%d %s%s", count, noun, count == 1 ? "" : "s"),
								buffer->data, buffer->len);

	pfree(buffer->data);
	return result;
}

static Expr *
make_call(const char *name, Oid type, Oid collation, Const *packed, void *argument)
{
	return (Expr *) makeFuncExpr(extension_function(name), type, list_make2(packed, argument),
								 collation, InvalidOid, COERCE_EXPLICIT_CALL);
}

Expr *
lookup_call_match(const LookupKeys *keys, Expr *operand)
{
	PackedKeys header = {
		.operand = keys->operand, .nequalities = keys->nequalities, .count = keys->count};
	StringInfoData buffer;

	initStringInfo(&buffer);
	appendStringInfoSpaces(&buffer, sizeof(PackedKeys));
	if (!pack(&buffer, keys->equalities, keys->nequalities * sizeof(LookupEquality),
			  &header.equalities_offset) ||
		!pack(&buffer, keys->items, keys->count * sizeof(LookupKey), &header.items_offset))
		return NULL;
	memcpy(buffer.data, &header, sizeof(PackedKeys));

	for (int i = 0; i < keys->count; i++)
	{
		const LookupEquality *equality = &keys->equalities[keys->items[i].equality];
		Size offset = header.items_offset + i * sizeof(LookupKey) + offsetof(LookupKey, value);

		if (!equality->key_typbyval && !pack_referent(&buffer, offset, equality->key_typlen))
			return NULL;
	}
	return make_call("case_match", BOOLOID, InvalidOid, finish_packing(&buffer, keys->count, "key"),
					 operand);
}

static pg_noinline LookupTable *
unpack_table(const char *packed, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	const PackedKeys *header = (const PackedKeys *) packed;
	const LookupKey *items = (const LookupKey *) (packed + header->items_offset);
	LookupKeys keys = {.operand = header->operand,
					   .nequalities = header->nequalities,
					   .equalities = (LookupEquality *) (packed + header->equalities_offset),
					   .count = header->count,
					   .items = palloc(header->count * sizeof(LookupKey))};
	LookupTable *table;

	for (int i = 0; i < keys.count; i++)
	{
		keys.items[i] = items[i];
		keys.items[i].value =
			unpack_datum(packed, items[i].value, keys.equalities[items[i].equality].key_typbyval);
	}
	table = lookup_table_build(&keys);
	pfree(keys.items);
	MemoryContextSwitchTo(caller);
	return table;
}

/* case_match(keys opaque, operand "any") */
Datum
caseopt_case_match(PG_FUNCTION_ARGS)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (unlikely(flinfo->fn_extra == NULL))
		flinfo->fn_extra = unpack_table(opaque_data(PG_GETARG_DATUM(0)), flinfo->fn_mcxt);

	matched_arm = lookup_probe(flinfo->fn_extra, PG_GETARG_DATUM(1));
	PG_RETURN_BOOL(matched_arm != LOOKUP_NO_ARM);
}

/* The opaque argument is empty.  It keeps SQL from asking about another statement's match. */
Expr *
lookup_call_before(int arm)
{
	return make_call(
		"case_before", BOOLOID, InvalidOid, opaque_make("arm", "", 0),
		makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(arm), false, true));
}

/* case_before(opaque, arm integer) */
Datum
caseopt_case_before(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(matched_arm < PG_GETARG_INT32(1));
}

Expr *
lookup_call_result(List *constants, int first_arm, const CaseExpr *expr)
{
	const Const *first = linitial(constants);
	PackedResults header = {.first_arm = first_arm, .typbyval = first->constbyval};
	int32 typmod = first->consttypmod;
	StringInfoData buffer;
	Expr *call;
	ListCell *lc;

	if (list_length(constants) * sizeof(NullableDatum) > LOOKUP_MAX_BYTES)
		return NULL;

	initStringInfo(&buffer);
	appendBinaryStringInfo(&buffer, (const char *) &header, offsetof(PackedResults, results));
	foreach(lc, constants)
	{
		const Const *constant = lfirst(lc);
		NullableDatum result = {constant->constvalue, constant->constisnull};

		appendBinaryStringInfo(&buffer, (const char *) &result, sizeof(result));
		if (constant->consttypmod != typmod)
			typmod = -1;
	}
	foreach(lc, constants)
	{
		const Const *constant = lfirst(lc);
		Size offset = offsetof(PackedResults, results) +
					  foreach_current_index(lc) * sizeof(NullableDatum) +
					  offsetof(NullableDatum, value);

		if (!header.typbyval && !constant->constisnull &&
			!pack_referent(&buffer, offset, constant->constlen))
			return NULL;
	}

	call = make_call("case_result", expr->casetype, expr->casecollid,
					 finish_packing(&buffer, list_length(constants), "constant"),
					 makeNullConst(expr->casetype, -1, expr->casecollid));

	/* The CASE has a typmod if all its results have the same, and a new column takes it. */
	if (typmod >= 0)
		call = (Expr *) makeRelabelType(call, expr->casetype, typmod, expr->casecollid,
										COERCE_IMPLICIT_CAST);
	return call;
}

/* case_result(constants opaque, type anyelement), which cannot be strict: the second is NULL. */
Datum
caseopt_case_result(PG_FUNCTION_ARGS)
{
	const PackedResults *packed;
	const NullableDatum *result;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	packed = opaque_data(PG_GETARG_DATUM(0));
	result = &packed->results[matched_arm - packed->first_arm];
	if (result->isnull)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(unpack_datum(packed, result->value, packed->typbyval));
}
