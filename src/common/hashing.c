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
fields_follow_collations(Oid type)
{
	TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

	for (int i = 0; i < fields->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(fields, i);

		if (!field->attisdropped && !hash_follows_collation(field->atttypid, field->attcollation))
			return false;
	}
	return true;
}

bool
hash_follows_collation(Oid type, Oid collation)
{
	check_stack_depth();

	type = getBaseType(type);
	if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID)
		return true;
	if (OidIsValid(collation) && !collation_is_bytewise(collation))
		return false;

	/* The parts of a container may have collations of their own. */
	if (type_is_array(type))
		return hash_follows_collation(get_element_type(type), collation);
	if (type_is_multirange(type))
		type = get_multirange_range(type);
	if (type_is_range(type))
		return hash_follows_collation(get_range_subtype(type), get_range_collation(type));
	return !type_is_rowtype(type) || (type != RECORDOID && fields_follow_collations(type));
}
