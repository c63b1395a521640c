"""Planning under uncertainty: a POMDP, and four ways to find a policy for it."""

from simulator.dialog.searching import Search
from simulator.planning.belief import Belief, Guess, in_order
from simulator.planning.planners import PLANNERS
from simulator.planning.policies import VectorPolicy
from simulator.planning.problem import Expired, Floats, Indices, Problem, UnsolvableError, never
from simulator.planning.solving import solve
from simulator.planning.summary import BANDS, CHOICES, Choice, Step, SummaryPolicy, Tally
