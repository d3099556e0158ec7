"""The guard: deterministic checks that stand between a drafted letter and a merchant."""
