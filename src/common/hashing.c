/*
 * hashing.c
 *		Whether a type's hash function can stand in for its comparisons.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/function_traits.h"
#include "common/hashing.h"

static bool
fields_follow_equality(Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

	for (int i = 0; i < fields->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		if (!field->attisdropped && !hash_follows_equality(field->atttypid, field->attcollation))
			return false;
	}
	return true;
}

/* A range compares its bounds by its own operator class, but hashes them by the default one. */
static bool
bounds_follow_equality(Oid type)
{
	const TypeCacheEntry *range = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
	Oid subtype = range->rngelemtype->type_id;

	return range->rng_cmp_proc_finfo.fn_oid ==
			   lookup_type_cache(subtype, TYPECACHE_CMP_PROC)->cmp_proc &&
		   hash_follows_equality(subtype, range->rng_collation);
}

bool
hash_follows_equality(Oid type, Oid collation)
{
	check_stack_depth();

	type = getBaseType(type);
	if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID)
		return true;
	if (collation_is_nondeterministic(collation))
		return false;

	/* The parts of a container may have collations of their own. */
	if (type_is_array(type))
		return hash_follows_equality(get_element_type(type), collation);
	if (type_is_multirange(type))
		type = get_multirange_range(type);
	if (type_is_range(type))
		return bounds_follow_equality(type);
	return !type_is_rowtype(type) || (type != RECORDOID && fields_follow_equality(type));
}
