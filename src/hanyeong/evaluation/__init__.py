"""How good a translation is, and whether the test was fair."""
