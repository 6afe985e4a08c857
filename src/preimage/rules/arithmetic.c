/*
 * arithmetic.c
 *		Rules for + - * / with one side known, for div(), and for negation.
 *
 *		i / 10 = 0		i >= -9 AND i < 10, as integer division truncates
 *		100 - i > 5		i < 95
 *		n / 3 >= 2		n >= 6, less a little, and the test stays
 *
 * The last is a numeric.  How many digits its quotient gets depends on how
 * the dividend was written, so equal values can divide differently and no
 * exact range exists.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "preimage/rules/monotonic.h"
#include "preimage/rules/numeric_solve.h"
#include "preimage/rules/rules.h"

typedef enum Operation
{
	ADD,
	SUBTRACT,	   /* x - operand */
	SUBTRACT_FROM, /* operand - x */
	MULTIPLY,
	DIVIDE
} Operation;

typedef struct Arithmetic
{
	Operation operation;
	double real;   /* the operand, exactly for a float and else roughly */
	int64 integer; /* exactly, for an integer or a date */
	Datum decimal; /* exactly, for a numeric */
} Arithmetic;

static Datum
call_integer(const Monotonic *self, Datum input, bool *fails)
{
	const Arithmetic *call = self->arg;
	int64 x = order_ordinal(self->input, input);
	int64 operand = call->integer;
	int64 result = 0;
	bool overflow = false;
	bool negative = x < 0; /* which way it overflows, if it does */

	switch (call->operation)
	{
		case ADD:
			overflow = pg_add_s64_overflow(x, operand, &result);
			break;
		case SUBTRACT:
			overflow = pg_sub_s64_overflow(x, operand, &result);
			break;
		case SUBTRACT_FROM:
			overflow = pg_sub_s64_overflow(operand, x, &result);
			negative = operand < 0;
			break;
		case MULTIPLY:
			overflow = pg_mul_s64_overflow(x, operand, &result);
			negative = (x < 0) != (operand < 0);
			break;
		case DIVIDE:
			overflow = x == PG_INT64_MIN && operand == -1;
			negative = false;
			result = overflow ? 0 : x / operand;
			break;
	}
	if (overflow)
	{
		*fails = true;
		result = negative ? PG_INT64_MIN : PG_INT64_MAX;
	}
	return monotonic_clamp(self, result, fails);
}

/* An infinite date absorbs a number of days, and cannot be subtracted from another date. */
static Datum
call_on_date(const Monotonic *self, Datum input, bool *fails)
{
	int64 day = order_ordinal(self->input, input);

	if (day != self->input->min && day != self->input->max)
		return call_integer(self, input, fails);
	if (self->output->kind == ORDER_DATE)
		return input;
	return monotonic_clamp(self, (day < 0) != self->falls ? PG_INT64_MIN : PG_INT64_MAX, fails);
}

/* A double holds over twice a float4's digits, so rounding its result again changes nothing. */
static Datum
call_float(const Monotonic *self, Datum input, bool *fails)
{
	const Arithmetic *call = self->arg;
	double result = order_approximate(self->input, input);

	switch (call->operation)
	{
		case ADD:
			result += call->real;
			break;
		case SUBTRACT:
			result -= call->real;
			break;
		case SUBTRACT_FROM:
			result = call->real - result;
			break;
		case MULTIPLY:
			result *= call->real;
			break;
		case DIVIDE:
			result /= call->real;
			break;
	}
	return self->output->type == FLOAT4OID ? Float4GetDatum((float4) result)
										   : Float8GetDatum(result);
}

static double
invert(const Monotonic *self, double output)
{
	const Arithmetic *call = self->arg;

	switch (call->operation)
	{
		case ADD:
			return output - call->real;
		case SUBTRACT:
			return output + call->real;
		case SUBTRACT_FROM:
			return call->real - output;
		case MULTIPLY:
			return output / call->real;
		case DIVIDE:
			return output * call->real;
	}
	pg_unreachable();
}

/* A product is exact unless it has too many decimals, and a whole factor adds none. */
static bool
solve_product(PreimageCut *cut, int outward, Datum factor)
{
	Datum quotient = decimal_divide(cut->value, factor);
	bool divides = decimal_compare(decimal_multiply(quotient, factor), cut->value) == 0;
	bool exact = divides && decimal_min_scale(factor) == 0;

	if (exact || (divides && decimal_is_open_end(*cut, outward)))
		cut->value = quotient;
	else
		cut->value = decimal_divide(decimal_nudge(cut->value, outward), factor);
	return exact;
}

static bool
solve_decimal(PreimageCut *cut, int outward, const void *arg)
{
	const Arithmetic *call = arg;

	switch (call->operation)
	{
		case ADD:
			cut->value = decimal_subtract(cut->value, call->decimal);
			return true;
		case SUBTRACT:
			cut->value = decimal_add(cut->value, call->decimal);
			return true;
		case SUBTRACT_FROM:
			cut->value = decimal_subtract(call->decimal, cut->value);
			return true;
		case MULTIPLY:
			return solve_product(cut, outward, call->decimal);
		case DIVIDE:
			if (!decimal_is_open_end(*cut, outward))
				cut->value = decimal_nudge(cut->value, outward);
			cut->value = decimal_multiply(cut->value, call->decimal);
			return false;
	}
	pg_unreachable();
}

/* Returns false unless the operand is finite. */
static bool
read_operand(Oid type, Datum operand, Arithmetic *call)
{
	const ValueOrder *order = order_of_type(type);

	call->real = order_approximate(order, operand);
	call->decimal = operand;
	if (order->kind == ORDER_NUMERIC)
		return decimal_is_moderate(operand);
	if (order->kind == ORDER_FLOAT)
		return isfinite(call->real);
	call->integer = order_ordinal(order, operand);
	return order->kind == ORDER_INTEGER ||
		   (call->integer != order->min && call->integer != order->max);
}

/* Floats round, and so does a numeric product of too many decimals. */
static bool
is_lossless(OrderKind kind, Operation operation)
{
	return kind != ORDER_FLOAT && operation != DIVIDE &&
		   (kind != ORDER_NUMERIC || operation != MULTIPLY);
}

/*
 * A numeric quotient is rounded to 16 digits or more, depending on the dividend.
 * At one scale, that cannot swap dividends of fewer digits.  Nor can it swap any
 * under a power of ten, where the number of digits changes at exact quotients.
 */
static bool
quotients_keep_order(const PreimageRequest *request, const Arithmetic *call)
{
	int digits = request->wants_order ? request->notes->input_digits : 0;

	if (digits < NUMERIC_MIN_SIG_DIGITS - 1)
		return digits > 0;
	for (int64 power = 1; power <= PG_INT64_MAX / 10; power *= 10)
		if (decimal_compare(call->decimal, decimal_from_integer(power)) == 0)
			return true;
	return false;
}

static PreimageAnswer
arithmetic_preimage(PreimageRequest *request, Operation operation)
{
	OrderKind kind = order_of_type(request->input_type)->kind;
	bool scales = operation == MULTIPLY || operation == DIVIDE;
	int other = 1 - request->argument;
	Arithmetic call = {.operation = operation};
	Monotonic function = {.call = call_integer, .inverse = invert, .arg = &call};

	/* Negation is subtraction from zero. */
	if (request->nargs == 1)
		call.decimal = decimal_from_integer(0);
	else if (!read_operand(request->argtypes[other], request->args[other], &call) ||
			 (scales && call.real == 0))
		return PREIMAGE_DECLINED;
	function.falls = operation == SUBTRACT_FROM || (scales && call.real < 0);
	if (kind != ORDER_NUMERIC || operation != DIVIDE || quotients_keep_order(request, &call))
		claim_order(request, function.falls, is_lossless(kind, operation));

	if (kind == ORDER_NUMERIC)
		return decimal_preimage(request, (DecimalFunction){solve_decimal, &call, function.falls});
	if (kind != ORDER_INTEGER)
		function.call = kind == ORDER_FLOAT ? call_float : call_on_date;
	return monotonic_preimage(request, function);
}

static Datum
add_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(arithmetic_preimage(PG_GETARG_PREIMAGE_REQUEST(), ADD));
}

static Datum
subtract_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();

	PG_RETURN_PREIMAGE(
		arithmetic_preimage(request, request->argument == 0 ? SUBTRACT : SUBTRACT_FROM));
}

static Datum
negate_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(arithmetic_preimage(PG_GETARG_PREIMAGE_REQUEST(), SUBTRACT_FROM));
}

static Datum
multiply_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(arithmetic_preimage(PG_GETARG_PREIMAGE_REQUEST(), MULTIPLY));
}

static Datum
divide_rule(PG_FUNCTION_ARGS)
{
	PG_RETURN_PREIMAGE(arithmetic_preimage(PG_GETARG_PREIMAGE_REQUEST(), DIVIDE));
}

/* Unlike a numeric quotient, its whole part is computed exactly. */
static bool
solve_whole_quotient(PreimageCut *cut, int outward, const void *divisor)
{
	*cut = decimal_before_rounding(*cut, ROUND_TOWARD_ZERO, 0);
	cut->value = decimal_multiply(cut->value, *(const Datum *) divisor);
	return true;
}

static Datum
div_rule(PG_FUNCTION_ARGS)
{
	PreimageRequest *request = PG_GETARG_PREIMAGE_REQUEST();
	Datum divisor = request->args[1];

	if (!decimal_is_moderate(divisor) || decimal_sign(divisor) == 0)
		PG_RETURN_PREIMAGE(PREIMAGE_DECLINED);
	claim_order(request, decimal_sign(divisor) < 0, false);
	PG_RETURN_PREIMAGE(decimal_preimage(
		request, (DecimalFunction){solve_whole_quotient, &divisor, decimal_sign(divisor) < 0}));
}

char
arithmetic_symbol(Oid function)
{
	const PreimageRule *rule = builtin_rule(function);
	PGFunction support = rule != NULL ? rule->support : NULL;

	if (support == subtract_rule || support == negate_rule)
		return '-';
	if (support == add_rule)
		return '+';
	return support == multiply_rule ? '*' : 0;
}

static int
scaling_flags(List *args, int argument)
{
	const Const *factor = constant_argument(args, 1 - argument);

	if (factor == NULL)
		return 0;
	return order_approximate(order_of_type(factor->consttype), factor->constvalue) < 0 ? RULE_FALLS
																					   : RULE_RISES;
}

#define ADD_RULE(oid) RULE(oid, add_rule, RULE_ANY_ARGUMENT, RULE_RISES)
#define SUBTRACT_RULE(oid) \
	RULE(oid, subtract_rule, RULE_ANY_ARGUMENT, 0, .call_flags = subtraction_flags)
#define MULTIPLY_RULE(oid) \
	RULE(oid, multiply_rule, RULE_ANY_ARGUMENT, 0, .call_flags = scaling_flags)
#define DIVIDE_RULE(oid) RULE(oid, divide_rule, 0, 0, .call_flags = scaling_flags)
#define NEGATE_RULE(oid) RULE(oid, negate_rule, 0, RULE_FALLS)

#define OPERATOR_RULES(types) \
	ADD_RULE(F_##types##PL), SUBTRACT_RULE(F_##types##MI), MULTIPLY_RULE(F_##types##MUL), \
		DIVIDE_RULE(F_##types##DIV)

/* clang-format off */
const PreimageRule arithmetic_rules[] = {
	OPERATOR_RULES(INT2), OPERATOR_RULES(INT24), OPERATOR_RULES(INT28), NEGATE_RULE(F_INT2UM),
	OPERATOR_RULES(INT4), OPERATOR_RULES(INT42), OPERATOR_RULES(INT48), NEGATE_RULE(F_INT4UM),
	OPERATOR_RULES(INT8), OPERATOR_RULES(INT82), OPERATOR_RULES(INT84), NEGATE_RULE(F_INT8UM),
	OPERATOR_RULES(FLOAT4), OPERATOR_RULES(FLOAT48), NEGATE_RULE(F_FLOAT4UM),
	OPERATOR_RULES(FLOAT8), OPERATOR_RULES(FLOAT84), NEGATE_RULE(F_FLOAT8UM),
	ADD_RULE(F_NUMERIC_ADD), SUBTRACT_RULE(F_NUMERIC_SUB), NEGATE_RULE(F_NUMERIC_UMINUS),
	MULTIPLY_RULE(F_NUMERIC_MUL), DIVIDE_RULE(F_NUMERIC_DIV),
	RULE(F_DIV, div_rule, 0, 0, .call_flags = scaling_flags),
	ADD_RULE(F_DATE_PLI), SUBTRACT_RULE(F_DATE_MII), SUBTRACT_RULE(F_DATE_MI),
	{0},
};
/* clang-format on */
