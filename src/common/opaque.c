/*
 * opaque.c
 *		The type caseopt.opaque, in which a plan carries data to caseopt's functions.
 *
 * Those functions are executable by everyone and trust this data.  That is
 * safe because SQL has no way to make a value of the type.
 */
#include "postgres.h"

#include "fmgr.h"
#include "nodes/makefuncs.h"

#include "common/compat.h"
#include "common/extension.h"
#include "common/opaque.h"

typedef struct Opaque
{
	int32 vl_len_;
	uint32 data_offset;
	char caption[FLEXIBLE_ARRAY_MEMBER];
} Opaque;

PG_FUNCTION_INFO_V1(caseopt_opaque_in);
PG_FUNCTION_INFO_V1(caseopt_opaque_out);

Const *
opaque_make(const char *caption, const void *data, Size size)
{
	Size caption_size = strlen(caption) + 1;
	Size offset = MAXALIGN(offsetof(Opaque, caption) + caption_size);
	Opaque *value = palloc0(offset + size);

	SET_VARSIZE(value, offset + size);
	value->data_offset = offset;
	memcpy(value->caption, caption, caption_size);
	memcpy((char *) value + offset, data, size);
	return makeConst(extension_type("opaque"), -1, InvalidOid, -1, PointerGetDatum(value), false,
					 false);
}

const void *
opaque_data(Datum value)
{
	const Opaque *opaque = (const Opaque *) DatumGetPointer(value);

	return (const char *) opaque + opaque->data_offset;
}

Datum
caseopt_opaque_in(PG_FUNCTION_ARGS)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot accept a value of type %s", "caseopt.opaque"),
					errhint("Only the planner makes these values. Run the original query.")));
	PG_RETURN_VOID();
}

Datum
caseopt_opaque_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(pstrdup(((const Opaque *) PG_GETARG_POINTER(0))->caption));
}
