"""Batched tests of conditional independence. `answers` says what each offers, and `choose` picks one."""
