"""The action plan: findings as causes, in order, each with its fix."""
