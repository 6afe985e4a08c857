"""What the generator can write. A new shape of query is one more template in one of these modules.

A script's results must not depend on its plan, unless the rule needs the trait "exact". Under that
trait both sides read the same rows in the same order, so a rule may raise errors, add floats or
cut off unordered rows.
"""

from soak.grammar import Grammar
from soak.rules import expressions, filters, joins, orders, reports, scripts, sources, typmods

GRAMMAR = Grammar()
for module in (expressions, filters, sources, reports, joins, typmods, scripts, orders):
    module.define(GRAMMAR)
