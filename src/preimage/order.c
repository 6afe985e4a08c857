/*
 * order.c
 *		How the values of a type are ordered.
 *
 * Numbering the values of integers, floats, dates and timestamps lets one
 * piece of code step to a neighbour or bisect, whichever the type.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "preimage/order.h"

/* The bits of Infinity.  NaN takes the next ordinal. */
#define FLOAT4_INFINITY INT64CONST(0x7F800000)
#define FLOAT8_INFINITY INT64CONST(0x7FF0000000000000)

#define LAST_CODE_POINT 0x10FFFF
#define FIRST_SURROGATE 0xD800
#define LAST_SURROGATE 0xDFFF

#define NUMBER_ORDER(type, kind, min, max) \
	{ \
		type, kind, min, max, min, max, NULL, InvalidOid \
	}

static const ValueOrder builtin_orders[] = {
	NUMBER_ORDER(INT4OID, ORDER_INTEGER, PG_INT32_MIN, PG_INT32_MAX),
	NUMBER_ORDER(INT8OID, ORDER_INTEGER, PG_INT64_MIN, PG_INT64_MAX),
	NUMBER_ORDER(INT2OID, ORDER_INTEGER, PG_INT16_MIN, PG_INT16_MAX),
	NUMBER_ORDER(FLOAT8OID, ORDER_FLOAT, -FLOAT8_INFINITY, FLOAT8_INFINITY + 1),
	NUMBER_ORDER(FLOAT4OID, ORDER_FLOAT, -FLOAT4_INFINITY, FLOAT4_INFINITY + 1),
	{TIMESTAMPTZOID, ORDER_TIMESTAMP, DT_NOBEGIN, DT_NOEND, MIN_TIMESTAMP, END_TIMESTAMP - 1, NULL,
	 InvalidOid},
	{TIMESTAMPOID, ORDER_TIMESTAMP, DT_NOBEGIN, DT_NOEND, MIN_TIMESTAMP, END_TIMESTAMP - 1, NULL,
	 InvalidOid},
	{DATEOID, ORDER_DATE, DATEVAL_NOBEGIN, DATEVAL_NOEND,
	 DATETIME_MIN_JULIAN - POSTGRES_EPOCH_JDATE, DATE_END_JULIAN - POSTGRES_EPOCH_JDATE - 1, NULL,
	 InvalidOid},
	{.type = NUMERICOID, .kind = ORDER_NUMERIC},
	{.type = TEXTOID, .kind = ORDER_TEXT},
};

const ValueOrder *
order_of_type(Oid type)
{
	TypeCacheEntry *entry;
	ValueOrder *order;

	if (type == VARCHAROID)
		type = TEXTOID;
	for (size_t i = 0; i < lengthof(builtin_orders); i++)
	{
		if (builtin_orders[i].type == type)
			return &builtin_orders[i];
	}

	entry = lookup_type_cache(type, TYPECACHE_CMP_PROC);
	if (entry->typtype == TYPTYPE_DOMAIN)
		return order_of_type(getBaseType(type));
	if (!OidIsValid(entry->cmp_proc) || OidIsValid(entry->typcollation) ||
		entry->typtype == TYPTYPE_PSEUDO)
		return NULL;

	order = palloc0(sizeof(ValueOrder));
	order->type = type;
	order->kind = ORDER_OTHER;
	order->compare = palloc(sizeof(FmgrInfo));
	fmgr_info(entry->cmp_proc, order->compare);
	return order;
}

const ValueOrder *
order_of_collation(Oid collation)
{
	ValueOrder *order = palloc(sizeof(ValueOrder));

	*order = (ValueOrder){.type = TEXTOID, .kind = ORDER_TEXT, .collation = collation};
	return order;
}

static int64
float_ordinal(const ValueOrder *order, double value)
{
	int64 bits;

	if (isnan(value))
		return order->max;
	if (order->type == FLOAT4OID)
	{
		float4 magnitude = (float4) fabs(value);
		int32 narrow;

		memcpy(&narrow, &magnitude, sizeof(narrow));
		bits = narrow;
	}
	else
	{
		float8 magnitude = fabs(value);

		memcpy(&bits, &magnitude, sizeof(bits));
	}
	return value < 0 ? -bits : bits;
}

static Datum
float_value(const ValueOrder *order, int64 ordinal)
{
	int64 bits = ordinal < 0 ? -ordinal : ordinal;
	float8 wide;

	if (ordinal == order->max)
		return order_nonfinite(order, get_float8_nan());
	if (order->type == FLOAT4OID)
	{
		int32 narrow_bits = (int32) bits;
		float4 narrow;

		memcpy(&narrow, &narrow_bits, sizeof(narrow));
		return Float4GetDatum(ordinal < 0 ? -narrow : narrow);
	}
	memcpy(&wide, &bits, sizeof(wide));
	return Float8GetDatum(ordinal < 0 ? -wide : wide);
}

int64
order_ordinal(const ValueOrder *order, Datum value)
{
	Assert(order_is_discrete(order));
	switch (order->type)
	{
		case INT2OID:
			return DatumGetInt16(value);
		case INT4OID:
		case DATEOID:
			return DatumGetInt32(value);
		case FLOAT4OID:
			return float_ordinal(order, DatumGetFloat4(value));
		case FLOAT8OID:
			return float_ordinal(order, DatumGetFloat8(value));
		default:
			return DatumGetInt64(value);
	}
}

Datum
order_value(const ValueOrder *order, int64 ordinal)
{
	Assert(order_is_discrete(order) && ordinal >= order->min && ordinal <= order->max);
	switch (order->type)
	{
		case INT2OID:
			return Int16GetDatum((int16) ordinal);
		case INT4OID:
		case DATEOID:
			return Int32GetDatum((int32) ordinal);
		case FLOAT4OID:
		case FLOAT8OID:
			return float_value(order, ordinal);
		default:
			return Int64GetDatum(ordinal);
	}
}

void
order_ordinals(const ValueOrder *order, PreimageInterval interval, int64 *first, int64 *last)
{
	Assert(interval.from.side != PREIMAGE_AFTER && interval.to.side != PREIMAGE_AFTER);
	*first = interval.from.side == PREIMAGE_FIRST ? order->min
												  : order_ordinal(order, interval.from.value);
	*last = interval.to.side == PREIMAGE_LAST ? order->max
											  : order_ordinal(order, interval.to.value) - 1;
}

double
order_approximate(const ValueOrder *order, Datum value)
{
	switch (order->type)
	{
		case FLOAT4OID:
			return DatumGetFloat4(value);
		case FLOAT8OID:
			return DatumGetFloat8(value);
		case NUMERICOID:
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));
		case INTERVALOID:
		{
			const Interval *interval = DatumGetIntervalP(value);

			return ((double) interval->month * DAYS_PER_MONTH + interval->day) * USECS_PER_DAY +
				   (double) interval->time;
		}
		default:
			return (double) order_ordinal(order, value);
	}
}

int64
order_ordinal_near(const ValueOrder *order, double approximation)
{
	if (order->kind == ORDER_FLOAT)
		return float_ordinal(order, approximation);
	if (isnan(approximation) || approximation >= (double) order->max)
		return order->max;
	return approximation <= (double) order->min ? order->min : (int64) approximation;
}

Datum
order_nonfinite(const ValueOrder *order, double value)
{
	if (order->type == FLOAT4OID)
		return Float4GetDatum((float4) value);
	if (order->type == FLOAT8OID)
		return Float8GetDatum(value);
	return DirectFunctionCall1(float8_numeric, Float8GetDatum(value));
}

int
order_compare(const ValueOrder *order, Datum a, Datum b)
{
	int64 left;
	int64 right;

	switch (order->kind)
	{
		case ORDER_NUMERIC:
			return DatumGetInt32(DirectFunctionCall2(numeric_cmp, a, b));
		case ORDER_TEXT:
			return DatumGetInt32(DirectFunctionCall2Coll(
				bttextcmp, OidIsValid(order->collation) ? order->collation : C_COLLATION_OID, a,
				b));
		case ORDER_OTHER:
			return DatumGetInt32(FunctionCall2(order->compare, a, b));
		default:
			left = order_ordinal(order, a);
			right = order_ordinal(order, b);
			return (left > right) - (left < right);
	}
}

int
order_compare_cuts(const ValueOrder *order, PreimageCut a, PreimageCut b)
{
	int result = 0;

	if (preimage_has_value(a) && preimage_has_value(b))
		result = order_compare(order, a.value, b.value);
	return result != 0 ? result : (int) a.side - (int) b.side;
}

static PreimageCut
canonical_numeric_cut(const ValueOrder *order, PreimageCut cut)
{
	Numeric value = DatumGetNumeric(cut.value);

	if (numeric_is_nan(value))
		return cut.side == PREIMAGE_AFTER ? preimage_last() : cut;
	if (!numeric_is_inf(value))
		return cut;
	if (order_approximate(order, cut.value) < 0)
		return cut.side == PREIMAGE_BEFORE ? preimage_first() : cut;
	return cut.side == PREIMAGE_AFTER ? preimage_before(order_nonfinite(order, get_float8_nan()))
									  : cut;
}

PreimageCut
order_canonical_cut(const ValueOrder *order, PreimageCut cut)
{
	int64 ordinal;

	if (!preimage_has_value(cut))
		return cut;
	if (order->kind == ORDER_NUMERIC)
		return canonical_numeric_cut(order, cut);
	if (!order_is_discrete(order))
		return cut;

	ordinal = order_ordinal(order, cut.value);
	if (cut.side == PREIMAGE_BEFORE)
		return ordinal == order->min ? preimage_first() : cut;
	return ordinal == order->max ? preimage_last()
								 : preimage_before(order_value(order, ordinal + 1));
}

/*
 * Steps the last character, or drops it if it has no successor.  Outside UTF8
 * this steps a byte, which can give a string that is not validly encoded.
 */
PreimageCut
order_after_prefix(const text *prefix)
{
	int length = VARSIZE_ANY_EXHDR(prefix);
	unsigned char *bytes = palloc(length + MAX_MULTIBYTE_CHAR_LEN);

	memcpy(bytes, VARDATA_ANY(prefix), length);
	while (length-- > 0)
	{
		if (GetDatabaseEncoding() == PG_UTF8)
		{
			pg_wchar next;

			while (length > 0 && (bytes[length] & 0xC0) == 0x80)
				length--;
			next = utf8_to_unicode(bytes + length) + 1;
			if (next > LAST_CODE_POINT)
				continue;
			unicode_to_utf8(next == FIRST_SURROGATE ? LAST_SURROGATE + 1 : next, bytes + length);
			length += pg_utf_mblen(bytes + length);
		}
		else if (bytes[length] == PG_UINT8_MAX)
			continue;
		else
			bytes[length++]++;
		return preimage_before(PointerGetDatum(cstring_to_text_with_len((char *) bytes, length)));
	}
	return preimage_last();
}

bool
ordinal_search(int64 low, int64 high, const int64 *guess, OrdinalTest test, void *arg,
			   int64 *result)
{
	/* Trials move away from the guess in doubling strides, until bisecting is shorter. */
	uint64 stride = guess != NULL ? 1 : PG_UINT64_MAX;
	int64 trial = guess != NULL ? Min(Max(*guess, low), high)
								: low + (int64) (((uint64) high - (uint64) low) / 2);
	bool found = false;

	for (;;)
	{
		bool passes = test(trial, arg);
		uint64 step;

		if (passes)
		{
			found = true;
			*result = trial;
		}
		if (trial == (passes ? low : high))
			return found;
		if (passes)
			high = trial - 1;
		else
			low = trial + 1;

		step = Min(stride - 1, ((uint64) high - (uint64) low) / 2);
		trial = passes ? high - (int64) step : low + (int64) step;
		if (stride <= PG_INT64_MAX)
			stride *= 2;
	}
}
