"""Planning under uncertainty: a POMDP, and four ways to find a policy for it."""
