/*
 * describe_switch.c
 *		Whether this connection's results are described with typmods.
 *
 * The server analyzes a prepared statement again after almost any DDL, and
 * fails it if a typmod has changed.  So the answer is fixed by a connection's
 * first statement.  Only its own CREATE or DROP EXTENSION can change it, and
 * only while it has nothing prepared.
 */
#include "postgres.h"

#include "access/xact.h"

#include "common/extension.h"
#include "common/settings.h"
#include "typmod/describe_switch.h"
#include "typmod/prepared_typmods.h"

static enum
{
	DECISION_OPEN,
	DECISION_PROVISIONAL, /* CREATE or DROP EXTENSION may yet be rolled back */
	DECISION_FIXED
} decision = DECISION_OPEN;

static bool requested = false;
static bool describing = false;

pg_attribute_hot bool
describes_typmods(void)
{
	return describing;
}

pg_attribute_hot void
describe_decide(void)
{
	bool wanted;

	if (decision == DECISION_FIXED || !IsTransactionState())
		return;

	if (decision == DECISION_OPEN)
		requested = caseopt_describe_typmod;
	wanted = requested && extension_exists();
	if (wanted != describing && prepared_statements() == NIL)
		describing = wanted;
	decision = IsTransactionBlock() ? DECISION_PROVISIONAL : DECISION_FIXED;
}

void
describe_reopen(void)
{
	decision = DECISION_OPEN;
}
