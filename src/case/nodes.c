#include "postgres.h"

#include "case/nodes.h"

void
case_nodes_init(void)
{
}

void
case_nodes_insert(PlannedStmt *stmt, int cursor_options)
{
}
