"""Asks a provider's binary what it plans. See docs/providers.md."""
